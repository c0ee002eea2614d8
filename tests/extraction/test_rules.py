from datetime import UTC, datetime

import pytest

from brain_pipeline.domains.general import GENERAL
from brain_pipeline.extraction.recipes import Result
from brain_pipeline.extraction.rows import RowMaker
from brain_pipeline.schema.documents import Chunk, Document
from brain_pipeline.schema.facts import EdgeFact, Facts, NodeFact, Ref
from brain_pipeline.sources.chunking import chunk_blocks
from brain_pipeline.sources.parsers import SourceFile, markdown


def extract(text, title="note", facts=None):
    pieces = chunk_blocks(markdown.parse(SourceFile("a.md", text.encode(), "en")).blocks)
    chunks = [Chunk(str(n), p.locator, p.text, str(n), p.sentences, p.marks) for n, p in enumerate(pieces)]
    document = Document("n/a.md", "a.md", "file", "markdown", title, "en", [], [], {}, None, chunks)
    results = {"0": Result(facts, "model", None, "run", "2026-01-01T00:00:00Z")} if facts else {}
    return RowMaker(GENERAL, "run", datetime.now(UTC)).extract(([document], results))


def names(text, **options):
    rows = extract(text, **options).extractions
    return {r["full_name"]: r["node_type"] for r in rows if r.get("standing") == "name" and r.get("node_key")}


def relations(text):
    return {(r["node_key"], r["edge_type"], r["to_key"]) for r in extract(text).extractions if r["kind"] == "edge"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yesterday Marta Okonedo's lamp broke.", {"Marta Okonedo": "Person"}),
        ("Zorblat Quenneville hid it.", {"Zorblat Quenneville": "Person"}),
        ("We met Ada Brennick of Quillon Works.", {"Ada Brennick": "Person", "Quillon Works": "Organization"}),
        ("She left the University of Leeds on Monday.", {"University of Leeds": "Organization"}),
        ("Ask Dr. Okonedo about New York.", {"Okonedo": "Person", "New York": "Place"}),
        ("Today I reread the Orchard Plan.", {"Orchard Plan": "Concept"}),
        ("It was by Ludwig van Beethoven in March.", {"Ludwig van Beethoven": "Person"}),
        ("He is an American who speaks French.", {}),
        ("Run `New Widget Factory` at https://example.org/Big/Page now.", {}),
        (
            "## Getting Things Started\n\n- Open Recent Files\n- Quick Fix Menu\n\n| Full Name |\n|-|\n| Grand Total |",
            {},
        ),
    ],
)
def test_names(text, expected):
    assert names(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada Brennick founded Quillon Works.", ("ada-brennick", "FOUNDED", "quillon-works")),
        ("Quillon Works was founded in 1990 by Ada Brennick.", ("ada-brennick", "FOUNDED", "quillon-works")),
        ("Ada Brennick was born on 3 May 1950 in Tessaly.", ("ada-brennick", "BORN_IN", "tessaly")),
        ("Ada Brennick works at Quillon Works.", ("ada-brennick", "WORKS_FOR", "quillon-works")),
        ("Grey Dawn is a 1951 French film directed by Ivo Brandvold.", ("ivo-brandvold", "CREATED", "grey-dawn")),
        ("Tessaly is a small village in Norway.", ("tessaly", "LOCATED_IN", "norway")),
    ],
)
def test_relations(text, expected):
    assert relations(text) == {expected}


@pytest.mark.parametrize(
    "text",
    [
        "Ada Brennick never founded Quillon Works.",
        "The son of Ada Brennick founded Quillon Works.",
        "We asked whether Ada Brennick founded Quillon Works.",
        "Ada Brennick married Ivo Brandvold's sister.",
    ],
)
def test_what_a_sentence_does_not_assert_is_no_relation(text):
    assert relations(text) == set()


def test_short_forms_join_the_one_name_that_fits():
    text = "We met Ada M. Brennick and Ivo Holt and Eva Holt. Then Brennick and Holt left, and Ada Brennick sang."
    keys = {row["name"]: row["node_key"] for row in extract(text).extractions if row.get("node_key")}
    assert keys["Brennick"] == keys["Ada M. Brennick"] == "ada-brennick"
    assert keys["Holt"] == "holt"


def test_a_models_torn_spans_are_mended_or_dropped_and_a_definition_outvotes_it():
    text = 'Grey Dawn is a film with al Ivo Holt of Tony" Nelson.'
    spans = ["Grey Dawn", "al", "Ivo Holt of", 'Tony" Nelson']
    found = [NodeFact(s, "Person", (text.index(s), text.index(s) + len(s)), type_confidence=0.99) for s in spans]
    assert names(text, facts=Facts(found)) == {"Grey Dawn": "Work", "Ivo Holt": "Person"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Attendees: [[Lena Marsh]] [[Omar Haddad]]", {"Lena Marsh", "Omar Haddad"}),
        ("We saw Ursula von der Leyen and Marc ter Stegen.", {"Ursula von der Leyen", "Marc ter Stegen"}),
        ("We saw Kim Jong-un, Kim Jong-il and an Oslo-born cook.", {"Kim Jong-un", "Kim Jong-il", "Oslo"}),
        (
            "He said--Hugo Marchetti...Nora Pellinger, @Tom Hardwick.",
            {"Hugo Marchetti", "Nora Pellinger", "Tom Hardwick"},
        ),
        ("It was Bo Lindqvist/Ana Ruizo.", {"Bo Lindqvist", "Ana Ruizo"}),
        ("We saw Mary Friday and April North.", {"Mary Friday", "April North"}),
        ("Open Society Foundations gave. Visit Quillon Works soon.", {"Open Society Foundations", "Quillon Works"}),
        ("We chose plan B. Marta Velloso disagreed.", {"Marta Velloso"}),
        ("TODO Call Olga Brandt\n\nReminder Karl Roth", {"Olga Brandt", "Karl Roth"}),
        ("It is in the Bank\u00a0of\u00a0Spain.", {"Bank of Spain"}),
        ("We read of John Quincy Adams and his father John Adams.", {"John Quincy Adams", "John Adams"}),
        ("## Meeting with Zora Quillfeather\n\n| who |\n|-|\n| Ivo Holt |", {"Zora Quillfeather", "Ivo Holt"}),
    ],
)
def test_a_name_of_several_words_is_found_whole_wherever_it_stands(text, expected):
    assert set(names(text)) == expected


def test_a_title_names_whom_a_meeting_was_with():
    assert names("We talked.", title="Call with Yusuf Demirel") == {"Yusuf Demirel": "Person"}


def test_what_the_domain_does_not_allow_is_rejected_and_the_rest_stands():
    facts = Facts(
        [NodeFact("ada", "Person", (0, 3), properties={"born": "soon", "died": 1990}), NodeFact("x", "Ship", (4, 5))],
        [EdgeFact("FOUNDED", Ref("ada"), Ref("Nobody"), (0, 5))],
    )
    extracted = extract("ada x", facts=Facts.from_json(facts.to_json()))
    assert {row["reason"] for row in extracted.rejects} == {"wrong_property_type", "unknown_type", "unknown_endpoint"}
    [ada] = [row for row in extracted.extractions if row["model_id"] == "model"]
    assert ada["properties"] == '{"died": "1990"}'
