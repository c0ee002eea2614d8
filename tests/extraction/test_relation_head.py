import numpy as np
import pytest

from brain_pipeline.extraction.relations import HEAD_MODEL
from brain_pipeline.models.heads import load_head
from brain_pipeline.models.hub import PINNED_REVISIONS
from brain_pipeline.models.names import FoundName, TaggedText
from brain_pipeline.models.relations import head as relation_head
from brain_pipeline.models.relations.pairs import MAX_NAMES_APART, pairs_in


def tagged(text):
    """Each word is a token, and each capitalised one a name."""
    starts = [0, *(at + 1 for at, letter in enumerate(text) if letter.isspace())]
    offsets = [(start, start + len(text[start:].split()[0].rstrip(".,:"))) for start in starts if text[start].strip()]
    names = [FoundName(start, end, "PER", 1, 1) for start, end in offsets if text[start].isupper()]
    return TaggedText(names, offsets, np.zeros((len(offsets), 4), np.float32))


def pairs_of(text, subject=""):
    pairs = pairs_in(text, tagged(text), subject)
    words = [text[name.start : name.end] for name in pairs.names]
    return [(words[first], words[second]) for first, second in zip(pairs.first, pairs.second, strict=True)]


def test_a_name_pairs_within_its_line_and_with_the_subject():
    assert pairs_of("Ada Brennick\n\nat Quillon with Tom\nin Leeds", "Ada Brennick\n\n") == [
        ("Ada Brennick", "Quillon"),
        ("Ada Brennick", "Tom"),
        ("Quillon", "Tom"),
        ("Ada Brennick", "Leeds"),
    ]


def test_a_long_list_of_names_gives_pairs_in_proportion_to_its_length():
    assert len(pairs_of(", ".join(f"N{number}" for number in range(100)))) <= 100 * (MAX_NAMES_APART + 1)


@pytest.mark.parametrize(
    ("line", "is_related"),
    [
        ("- Ada, Acme has not yet replied", False),
        ("  - Ada: Acme wants the old price", False),
        ("- Ada, Acme", True),
        ("- Ada: I now work for Acme", True),
        ("Ada, the head of sales at Acme", True),
    ],
)
def test_a_speaker_has_no_part_in_what_they_report(line, is_related, monkeypatch):
    monkeypatch.setattr(relation_head, "logits", lambda weights, pairs: np.full((len(pairs.first), 1), 5.0))
    text = f"notes\n{line}"
    found = relation_head.RelationHead().find(text, tagged(text), "")
    assert any(text[each.start.start : each.start.end] == "Ada" for each in found) == is_related


@pytest.mark.parametrize("head", ["relations", "tagging"])
def test_the_head_was_fitted_on_the_model_that_the_product_runs(head):
    settings = load_head(head).settings
    assert settings["layers"] == load_head("tagging").settings["layers"]
    assert (settings["model"], settings["revision"]) == (HEAD_MODEL, PINNED_REVISIONS[HEAD_MODEL])


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({}, "the local head"),
        ({"brain.language": "de"}, f"rules, as the head needs English and {HEAD_MODEL}"),
        ({"compiler.names_model": "someone/tagger"}, f"rules, as the head needs English and {HEAD_MODEL}"),
        ({"brain.domain": "studio"}, "rules, as the domain studio takes none from the head"),
    ],
)
def test_status_says_what_finds_relations(space, settings, said):
    space.brain.update_config({"compiler.extractor": "local", **settings})
    assert space.brain.status().relations_by == said


def test_a_list_entry_gives_an_employer_with_no_model(space):
    entries = ["Ada Brennick (Quillon Works Ltd, chair)", "Tom Weller (Guest)", "Ask Nora Quill (Sable Bank Ltd) first"]
    space.build({"a.md": "".join(f"- {entry}\n" for entry in entries)})
    rows = space.brain.sql("select edge_id, label from edge_periods")
    assert rows == [{"edge_id": "person:ada-brennick > WORKS_FOR > organization:quillon-works-ltd", "label": None}]


@pytest.mark.models
def test_the_head_finds_what_is_stated_and_nothing_that_is_denied_wished_or_asked(space):
    space.brain.set_config("compiler.extractor", "local")
    minutes = "## Present\n\n- Jenna Bowyer (Linux Foundation)\n- Tobit Hale (Microsoft)\n"
    space.build(
        {
            **{f"2026-01-0{day}.md": minutes for day in range(1, 7)},
            "Ilka Sandoval.md": "She was born in Bergen in 1971.",
            "a.md": "Dafydd Ormerod has moved to Lisbon.",
            "b.md": "Nerys Colbourne does not work for Siemens.\n\nOsric Dunn hopes to join Airbus.\n\n"
            "Did Wren Hale found Sable Optics?",
        }
    )
    rows = space.brain.sql(
        "select edge_id, label, source_count, quote from edge_periods join edges using (edge_id) order by edge_id"
    )
    assert [tuple(row.values()) for row in rows] == [
        ("person:dafydd-ormerod > RELATED_TO > place:lisbon", "lives in", 1, "Dafydd Ormerod has moved to Lisbon."),
        ("person:ilka-sandoval > BORN_IN > place:bergen", None, 1, "She was born in Bergen in 1971."),
        ("person:jenna-bowyer > WORKS_FOR > organization:linux-foundation", None, 6, "Jenna Bowyer (Linux Foundation)"),
        ("person:tobit-hale > WORKS_FOR > organization:microsoft", None, 6, "Tobit Hale (Microsoft)"),
    ]
