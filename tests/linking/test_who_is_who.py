"""One node for each person and thing, those present, and speakers. These link in memory, which is quick."""

import random
from datetime import UTC, date, datetime

import polars as pl
import pytest

from brain_pipeline.domains.general import GENERAL
from brain_pipeline.extraction.recipes import Result
from brain_pipeline.extraction.rows import RowMaker
from brain_pipeline.linking.context import LIBRARY_SOURCES
from brain_pipeline.linking.link import link
from brain_pipeline.schema.documents import Block, Chunk, Document, Parsed
from brain_pipeline.schema.facts import EdgeFact, Facts, NodeFact, Ref
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES
from brain_pipeline.schema.tables.extraction import EXTRACTIONS, REJECTS
from brain_pipeline.sources.chunking import chunk_blocks
from brain_pipeline.sources.dated_headings import with_days
from brain_pipeline.sources.parsers import SourceFile, markdown

PRESENT = "## Present\n\n- Zoë Larkspur @zlark (chair)\n- Tobit Hale <tobit@example.org>\n\n## Notes\n\n"


class Graph:
    """`model` gives the type that a names model would, wherever those words stand."""

    def __init__(self, *texts, language="en", model=None, edges=(), seed=None):
        documents = [self._document(str(number), text, language) for number, text in enumerate(texts)]
        self.chunks = {chunk.chunk_id: chunk for document in documents for chunk in document.chunks}
        results = {key: self._read(chunk.text, model, edges) for key, chunk in self.chunks.items()} if model else {}
        if seed is not None:
            random.Random(seed).shuffle(documents)
        rows = RowMaker(GENERAL, "run", datetime(2026, 1, 1, tzinfo=UTC)).extract((documents, results))
        source = {"origin": "file", "status": "ok", "format": "markdown", "properties": "{}", "aliases": []}
        sources = [
            source | {"source_id": d.source_id, "title": d.title, "canonical_id": rows.node_ids[d.source_id]}
            for d in documents
        ]
        chunks = [
            {"source_id": d.source_id, "chunk_id": c.chunk_id, "ordinal": n, "text": c.text, "stated_on": c.stated_on}
            | {name: [span._asdict() for span in getattr(c, name)] for name in ("sentences", "marks")}
            for d in documents
            for n, c in enumerate(d.chunks)
        ]
        corpus = {"sources": SOURCES.frame(sources), "chunks": CHUNKS.frame(chunks), "rejects": REJECTS.frame()}
        self.tables = link(corpus | {"extractions": EXTRACTIONS.frame(rows.extractions)}, GENERAL, None, language)
        self.nodes = self.tables["nodes"].filter(~pl.col("node_type").is_in(["Document", "Topic"]))
        self.names = dict(self.nodes.select("canonical_id", "name").iter_rows())

    @staticmethod
    def _document(name, text, language):
        parsed = text if isinstance(text, Parsed) else markdown.parse(SourceFile("a.md", text.encode(), language))
        chunks = [
            Chunk(f"{name}#{n}", p.locator, p.text, f"{name}#{n}", p.sentences, p.marks, p.day)
            for n, p in enumerate(chunk_blocks(with_days(parsed, "a.md", language).blocks))
        ]
        title = parsed.title or "note"
        return Document(f"n/{name}", name, "file", "markdown", title, language, [], [], parsed.properties, None, chunks)

    @staticmethod
    def _read(text, model, edges):
        spans = [(name, at) for name in model for at in range(len(text)) if text.startswith(name, at)]
        nodes = [NodeFact(name, model[name], (at, at + len(name)), type_confidence=0.95) for name, at in spans]
        return Result(Facts(nodes, list(edges)), "model", None, "run", "2026-01-01T00:00:00Z")

    def of_type(self, node_type):
        return set(self.nodes.filter(node_type=node_type)["name"])

    def spans(self, role):
        rows = self.tables["mentions"].filter(role=role).select("canonical_id", "chunk_id", "char_start", "char_end")
        return {(self.chunks[c].text[start:end], self.names[i]) for i, c, start, end in rows.rows() if i in self.names}

    def meant(self, written):
        return {name for text, name in self.spans("name") if text == written}

    def edges(self, edge_type):
        return self.tables["edges"].filter(edge_type=edge_type)

    def attended(self):
        return {self.names[each] for each in self.edges("ATTENDED")["from_node"]}


@pytest.mark.parametrize(
    "text",
    [
        "## Attendees\n\n1. Nora Quill (Harbour Trust)\n2. ivo brandvold - joined late\n\n## Regrets\n\n- Eva Holt",
        "Present: Nora Quill (chair), and Ivo Brandvold.\nApologies: Eva Holt\n\n- Marta Okonedo wrote in.",
        "**Attendance (add yourself):**\n\n- Nora Quill, Quillon Works\n- Ivo Brandvold\n\nAgenda:\n\n- Eva Holt",
        "### Roll call\n\n- [x] Nora Quill\n- [ ] Eva Holt\n- [x] Ivo Brandvold",
        "## Attendees\n\n| Name | Firm | Here |\n|-|-|-|\n| Nora Quill | Sable | X |\n| Eva Holt | Sable | |\n"
        "| Ivo Brandvold | | x |",
        "## Participants\n\n| Name | Absent |\n|-|-|\n| Nora Quill | |\n| Eva Holt | x |\n| Ivo Brandvold | |",
        "## Present\n\n**Members**\n\nNora Quill\n\n**Guests**\n\nIvo Brandvold\n\n**Absent**\n\nEva Holt",
        "## Present\n\n- Nora Quill\n- Eva Holt (apologies)\n- ~~Tom Weller~~\n- Ivo Brandvold\n- Nobody else came",
        "## Present\n\n- Nora Quill\n- Regrets: Eva Holt\n- Ivo Brandvold\n- Tom, Marta unable to attend",
        "- Harbour Trust Attendees:\n  - Nora Quill & Ivo Brandvold\n- Agenda\n  - Eva Holt",
        "| Name | Status |\n|-|-|\n| Nora Quill | Present |\n| Eva Holt | N/A |\n| Ivo Brandvold | Present |",
        "# Minutes\n\n**Board members**\n\n- [x] Nora Quill\n- [ ] Eva Holt\n- [x] Ivo Brandvold",
        "Anwesend: Nora Quill und Ivo Brandvold\n\nEntschuldigt: Eva Holt",
        "---\nattendees: ['[[Nora Quill]]', Ivo Brandvold]\n---\nWe spoke of Eva Holt.",
    ],
)
def test_those_present_attended_and_nobody_else(text):
    assert {name.title() for name in Graph(text).attended()} == {"Nora Quill", "Ivo Brandvold"}


def test_what_only_looks_like_such_a_list_is_none():
    texts = ("## Participants\n\n- Norway\n- Harbour Committee", "## Present day\n\n- Nora Quill", "Attendance: all")
    dues = "## Members\n\n| Name | Paid |\n|-|-|\n| Nora Quill | yes |"
    assert not Graph(*texts, dues, "# Minutes\n\nMembers:\n\n- Nora Quill").attended()


def test_every_list_counts_and_a_handle_or_an_address_means_its_owner():
    meetings = [f"{PRESENT}- Zoe: we ship {number}." for number in range(6)]
    graph = Graph(*meetings, "@zlark answered tobit@example.org, and so did thale.")
    counts = dict(graph.nodes.select("name", "source_count").iter_rows())
    assert counts == {"Zoë Larkspur": 7, "Tobit Hale": 7}
    assert graph.edges("ATTENDED").height == 12


def test_speakers_are_people_and_other_labels_are_not():
    lines = "- Zoe: one\n- Tobit, two\n- [TH] three\n- Zoë\n  - four\n- Goal: five\n- Quarto: six\n- (zlark) seven"
    graph = Graph(PRESENT + lines, "We use Quarto.", "They use Quarto.")
    assert graph.spans("speaker") == {
        *(("Zoe: one", "Zoë Larkspur"), ("Zoë\n  - four", "Zoë Larkspur"), ("(zlark) seven", "Zoë Larkspur")),
        *(("Tobit, two", "Tobit Hale"), ("[TH] three", "Tobit Hale")),
    }


def test_the_author_of_a_message_is_a_person_and_a_role_is_not():
    day = date(2026, 3, 2)
    said = [("Quenby Zorn", "hello"), ("quen", "hi"), ("Assistant", "yes"), ("+44 20 7946 0000", "who?")]
    graph = Graph(Parsed([Block.of_message(*message, day) for message in said]))
    assert ("Quenby Zorn: hello", "Quenby Zorn") in graph.spans("speaker")
    assert {text.partition(":")[0] for text, _ in graph.spans("speaker")} == {"Quenby Zorn", "quen"}


YEAR = (
    "## 2 March 2026\n\nPresent: Nora Quill, Ivo Brandvold\n\n- Nora: first\n\n"
    "## 9 March 2026\n\nPresent: Nora Vane, Ivo\n\n- Nora: second\n\n"
    "## 16 March 2026\n\nPresent: Nora Quill, Nora Vane\n\n- Nora: third\n- Nora V: fourth\n"
)


def test_a_first_name_means_who_was_present_that_day_and_nobody_if_two_were():
    graph = Graph(YEAR)
    said = {("Nora: first", "Nora Quill"), ("Nora: second", "Nora Vane"), ("Nora V: fourth", "Nora Vane")}
    assert graph.spans("speaker") == said
    assert graph.of_type("Person") == {"Nora Quill", "Nora Vane", "Ivo Brandvold"}
    cited = graph.tables["evidence"].filter(pl.col("subject_id").str.starts_with("person:ivo-brandvold > ATTENDED"))
    assert sorted(graph.chunks[each].stated_on.day for each in cited["chunk_id"]) == [2, 9]


def test_the_only_nora_is_meant_until_there_is_a_second():
    notes = ("We thanked Nora Quill.", "- Nora will send the lease.")
    assert Graph(*notes).meant("Nora") == {"Nora Quill"}
    assert not Graph(*notes, "We thanked Nora Vane.").meant("Nora")


def test_articles_do_not_share_first_names():
    graph = Graph("# Nora Quill\n\nNora Quill is a poet.", "# Grey Dawn\n\nGrey Dawn is a film. In it, Nora said no.")
    assert graph.meant("Nora") == {"Nora"}


ABSTRACT = "# Salt in the wells of the harbour\n\nSalt was measured. In the spring, Nora found more of it."


@pytest.mark.parametrize(
    ("text", "others", "is_the_poet"),
    [
        (ABSTRACT, LIBRARY_SOURCES, False),
        ("# Wells\n\nSalt was measured. In the spring, Nora found more of it.", LIBRARY_SOURCES, False),
        (ABSTRACT, 5, True),
        (f"{ABSTRACT} Yesterday I was there.", LIBRARY_SOURCES, True),
        (f"{ABSTRACT} She called me.", LIBRARY_SOURCES, True),
        (f"{ABSTRACT}\n\n- Buy a pump", LIBRARY_SOURCES, True),
        (f"Present: Tobit Hale\n\n{ABSTRACT}", LIBRARY_SOURCES, True),
        (
            "## 2026-03-02\n\nSalt was measured.\n\n## 2026-03-09\n\nIn the spring, Nora found more of it.",
            LIBRARY_SOURCES,
            True,
        ),
    ],
)
def test_the_excerpts_in_a_library_do_not_share_first_names_and_the_notes_beside_them_do(text, others, is_the_poet):
    library = [f"# A study of the tides, part {number}\n\nThe water rose." for number in range(others)]
    graph = Graph("# Nora Quill\n\nNora Quill is a poet.", text, *library)
    assert ("Nora Quill" in graph.meant("Nora")) == is_the_poet


@pytest.mark.parametrize(
    ("spellings", "people"),
    [
        (
            ["Daniel Okonedo", "Dan Okonedo", "Daniel A. Okonedo", "D. A. Okonedo", "Daniel Okonedo", "Daniel Okondeo"],
            1,
        ),
        (["Michael Quill", "Mike Quill", "Quill Michael"], 1),
        (["Kit Hale @chale", "Tobit Hale @chale"], 1),
        (["Paul Quill", "Paula Quill", "Paul Quill"], 2),
        (["Christopher Lee", "Christine Lee", "Chris Lee"], 3),
        (["Dan Okonedo, Daniel Okonedo"], 2),
        (["Ada B. Quill", "Ada C. Quill"], 2),
        (["Aldous Penhale Jr.", "Aldous Penhale Sr."], 2),
    ],
)
def test_which_names_on_lists_are_one_person(spellings, people):
    assert len(Graph(*(f"Present: {each}" for each in spellings)).of_type("Person")) == people


def test_a_title_finds_its_bearer_and_a_wife_is_not_her_husband():
    graph = Graph(
        "Mr. Osric Dunnage keeps the inn. Mrs. Dunnage is his wife, and Mr. Dunnage is proud.",
        "Edith Brisco paints. Mrs. Brisco sells, and Mr. Brisco frames.",
        "Dr. Emeric Vantongeren came.",
        "We wrote to E. Vantongeren, and Professor Vantongeren replied.",
    )
    assert graph.of_type("Person") == {
        "Osric Dunnage",
        "Mrs. Dunnage",
        "Edith Brisco",
        "Mr. Brisco",
        "Emeric Vantongeren",
    }
    assert graph.meant("Mr. Dunnage") == {"Osric Dunnage"}


def test_a_models_edge_follows_its_mended_name():
    text = "Osric Dunnage rests. Mrs. Dunnage set up Larch Dairy."
    edge = EdgeFact(
        "FOUNDED",
        Ref("Dunnage", "Person"),
        Ref("Larch Dairy", "Organization"),
        (21, len(text)),
        ends=((26, 33), (41, 52)),
    )
    model = {"Osric Dunnage": "Person", "Dunnage": "Person", "Larch Dairy": "Organization"}
    assert Graph(text, model=model, edges=[edge]).edges("FOUNDED")["from_node"].to_list() == ["person:mrs-dunnage"]


@pytest.mark.parametrize(
    ("language", "spellings", "expected"),
    [
        ("en", ["the United States", "the U.S. office"], {"United States"}),
        ("en", ["Node.js", "Node.js", "NodeJS"], {"Node.js"}),
        ("en", ["the Harbour Steering Council", "the HSC"], {"Harbour Steering Council"}),
        ("en", ["the Smart Folder", "the Smart Folder", "Smart Folders"], {"Smart Folder"}),
        ("en", ["the Orbis Tab", "the Orbis Tab+"], {"Orbis Tab", "Orbis Tab+"}),
        ("en", ["John William", "John Williams"], {"John William", "John Williams"}),
        ("de", ["Jörg Kühnert", "Joerg Kuehnert", "Jörg Kühnerts"], {"Jörg Kühnert"}),
        ("de", ["die Deutsche Bahn", "der Deutschen Bahn"], {"Deutsche Bahn"}),
        ("ru", ["Иван Петров", "Ивана Петрова", "Иваном Петровым"], {"Иван Петров"}),
        ("ru", ["Анна Петрова", "Анне Петровой", "Анну Петрову", "Иван Петров"], {"Анна Петрова", "Иван Петров"}),
    ],
)
def test_which_spellings_are_one_thing(language, spellings, expected):
    graph = Graph(*(f"We saw {each} on day {n}." for n, each in enumerate(spellings)), language=language)
    assert set(graph.names.values()) == expected
    assert graph.nodes["source_count"].sum() == len(spellings)


def test_german_nouns_are_no_names():
    notes = ("Gestern gab der Meister Kunden Rabatt.", "Das Fahrrad von Joerg Kuehnert steht dort. Jörg Kühnert kam.")
    assert set(Graph(*notes, language="de").names) == {"person:jorg-kuhnert"}


def test_a_known_name_is_found_where_the_model_missed_it_but_not_in_paths_or_plain_words():
    model = {"Sigmore": "Organization", "Red Gate": "Organization"}
    notes = ("We met at Sigmore and at Red Gate.", "- ask sigmore\n- a red gate\n- see org/sigmore and `sigmore`")
    assert {text for text, _ in Graph(*notes, model=model).spans("name")} == {"Sigmore", "sigmore", "Red Gate"}
    assert Graph(*notes, model=model).tables["mentions"].filter(source_id="n/1", role="name").height == 1


def test_usage_outvotes_the_model_and_capitals_of_habit_make_no_node():
    model = {"Jenkins": "Person", "Zorblat": "Organization", "Quillon": "Organization", "Okonedo": "Person"}
    model |= {"Draft Statement": "Organization", "Survey": "Organization"}
    lines = "- it runs in Jenkins\n- we use Zorblat 2\n- someone from Quillon\n- Okonedo said no\n- Draft Statement\n"
    graph = Graph(lines + "- send the Survey\n- a survey, the survey, one more survey", model=model)
    assert set(graph.names) == {"concept:jenkins", "concept:zorblat", "organization:quillon", "person:okonedo"}


def test_the_order_of_the_sources_changes_nothing():
    notes = (YEAR, PRESENT + "- Zoe, use Node.js", "Present: Ivo Brandvolt, Dan Okonedo", "Present: Daniel Okonedo")
    first, *others = (
        {name: sorted(map(str, frame.rows())) for name, frame in Graph(*notes, seed=seed).tables.items()}
        for seed in range(3)
    )
    assert others == [first, first]
