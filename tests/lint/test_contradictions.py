from datetime import date
from unittest.mock import Mock

import numpy as np
import pytest

from brain_pipeline.core.hashing import digest
from brain_pipeline.journal.dismissals import record_dismissals
from brain_pipeline.journal.store import Journal
from brain_pipeline.lint.contradictions import candidates
from brain_pipeline.lint.contradictions.candidates import claim_pairs
from tests.models import tiny_deberta
from tests.support import DeltaOfFrames, Workspace

BUILT = {
    "a.md": "The bridge at Tessaly Ford was built in 1993.",
    "b.md": "The bridge at Tessaly Ford was built in 1957.",
    "c.md": "# Quillon Works\n\nWe went there twice. It was founded in 1901.",
    "d.md": "Quillon Works was founded in 1910.",
    "e.md": "The church at Tessaly Ford was built in 1650. Marie Halloran left Quillon Works in 1910.",
}


@pytest.fixture
def judged(space, tmp_path, monkeypatch):
    monkeypatch.setenv("BRAIN_MODEL_CACHE", str(tmp_path / "converted"))
    tiny_deberta.write_checkpoint(tmp_path / "nli", alarmist=True)
    space.brain.update_config({"lint.nli_model": str(tmp_path / "nli")})
    return space


def contradictions(space):
    return {tuple(found.paths): found for found in space.brain.lint().findings if found.kind == "contradiction"}


def test_a_change_is_history_on_the_page_and_no_finding(judged):
    earlier, later = "Marie Halloran lives in Warsaw.", "Marie Halloran now lives in Oslo."
    judged.build_wiki({"2026-03-02.md": later, "2025-01-06.md": earlier, "2024-01-01.md": "We met Marie Halloran."})
    assert not contradictions(judged)
    changes = judged.table("changes").select("earlier_on", "earlier_quote", "later_on", "later_quote")
    assert changes.rows() == [(date(2025, 1, 6), earlier, date(2026, 3, 2), later)]
    history = judged.page("People/Marie Halloran.md").read_text().partition("## What changed")[2]
    assert history.index(f"**2026-03-02** {later}") < history.index(f"Before, on 2025-01-06: {earlier}")


@pytest.mark.slow
def test_changes_are_the_same_when_the_later_note_comes_first(judged, tmp_path):
    notes = {"2025-01-06.md": "Quillon Works has 12 looms.", "2026-03-02.md": "Quillon Works has 20 looms."}
    judged.build(dict([max(notes.items())]))
    judged.build(notes)
    clean = Workspace(tmp_path, "clean", judged.notes)
    clean.brain.update_config({"lint.nli_model": str(tmp_path / "nli")})
    clean.build()
    assert judged.state()["changes"] == clean.state()["changes"] != []


def test_a_series_under_one_title_and_sentences_about_others_give_no_pairs(space):
    series = {f"2026-03-0{n}.md": f"# Harbour Rowing Club\n\nThe crew took boat {n} out." for n in range(1, 5)}
    space.build(series | {"a.md": "He died in Warsaw in 1938.", "b.md": "He died in Warsaw in 1985."})
    assert not claim_pairs(space.inputs.published, "en", None)[0]


def test_pairs_grow_in_step_with_the_claims_on_a_subject(space):
    space.build({f"{n}.md": f"Quillon Works shipped {n} crates of rope." for n in range(60)})
    assert 30 <= len(claim_pairs(space.inputs.published, "en", None)[0]) <= 2 * 60


def test_subjects_whose_claims_are_unchanged_keep_their_pairs(space, monkeypatch):
    def pairs(earlier):
        tables = space.inputs.published
        found, stored = claim_pairs(tables, "en", None, earlier and DeltaOfFrames(earlier, tables))
        listed = [(each.node_id, each.one.said, each.claims, each.overlap) for each in found]
        return listed, {name: rows.sort(rows.columns) for name, rows in stored.items()}

    people = ("Ivo Brandvold", "Marta Okonedo", "Nora Quill")
    space.build({f"{name[0]}{n}.md": f"{name} owns {n + 2} wooden boats." for name in people for n in range(3)})
    _, known = pairs(None)
    space.write({f"N{n}.md": "It rained." for n in range(3)})
    space.build({"I0.md": "Ivo Brandvold owns nine wooden boats."})
    whole, stored = pairs(None)
    monkeypatch.setattr(candidates, "_alike_in_words", sought := Mock(wraps=candidates._alike_in_words))
    again, patched = pairs(known)
    assert [call.args[0] for call in sought.call_args_list] == ["person:ivo-brandvold"]
    assert again == whole and len({node_id for node_id, *_ in whole}) == 2
    assert all(patched[name].equals(rows) for name, rows in stored.items())


def test_short_claims_that_share_no_word_are_paired_by_their_vectors(space):
    space.build({"a.md": "Marie Halloran is a vegan.", "b.md": "Marie Halloran eats steak daily."})
    tables = space.inputs.published
    assert len(claim_pairs(tables, "en", lambda claims: np.full((len(claims), 4), 0.5))[0]) == 1
    assert not claim_pairs(tables, "en", lambda claims: np.eye(len(claims)))[0]


@pytest.mark.parametrize("subject", ["tessaly-ford", "bridge-at-tessaly-ford"])
def test_a_dismissal_holds_under_whichever_name_it_was_made(judged, subject):
    made_earlier = digest("contradiction", (subject, sorted([BUILT["a.md"], BUILT["b.md"]])))[:12]
    record_dismissals(Journal(judged.folder.journal), [made_earlier])
    judged.build_wiki(BUILT)
    assert set(contradictions(judged)) == {("c.md", "d.md")}


@pytest.mark.slow
def test_a_finding_shows_both_quotes_on_its_pages_and_is_dismissed_for_good(judged):
    judged.build_wiki(BUILT)
    found = contradictions(judged)
    assert set(found) == {("a.md", "b.md"), ("c.md", "d.md")}
    bridge = found["a.md", "b.md"]
    assert [quote.text for quote in bridge.quotes] == [BUILT["a.md"], BUILT["b.md"]]
    showing = {path.rpartition("/")[2] for path, text in judged.pages().items() if bridge.finding_id in text}
    assert showing == {"a.md", "b.md", "Tessaly Ford.md"}
    assert not judged.brain.lint().skipped

    judged.brain.dismiss(bridge.finding_id)
    assert set(contradictions(judged)) == {("c.md", "d.md")}
    (judged.notes / "a.md").unlink()
    judged.build_wiki({"moved.md": BUILT["a.md"] + " It is grey."})
    assert set(contradictions(judged)) == {("c.md", "d.md")}
    assert bridge.finding_id not in str(judged.pages())
    judged.brain.dismiss(bridge.finding_id, undo=True)
    judged.build_wiki()
    assert judged.brain.lint().findings[0].paths == ["b.md", "moved.md"]
    assert judged.brain.lint().findings[0].is_new


def test_a_run_judges_only_so_many_and_the_next_goes_on(judged):
    judged.brain.update_config({"lint.max_pairs": 1})
    assert "1 pairs of claims have not been compared" in judged.build(BUILT | {"e.md": "We left."}).warnings[0]
    assert "lint.max_pairs" in judged.brain.lint().skipped[0].reason
    assert not judged.inputs.is_settled()
    judged.build()
    assert len(contradictions(judged)) == 2
    assert judged.inputs.is_settled()


def test_a_model_that_cannot_be_loaded_is_reported_and_stops_nothing(space, tmp_path):
    (tmp_path / "empty").mkdir()
    space.brain.update_config({"lint.nli_model": str(tmp_path / "empty")})
    assert "config.json" in space.build(BUILT).warnings[0]
    assert "lint.nli_model none" in space.brain.lint().skipped[0].reason


def test_single_valued_relations_and_properties_need_no_model(space):
    person = '{"id": "person:ivo", "type": "Person", "name": "Ivo", "properties": {"born": "%s"}}\n'
    space.build_wiki(
        {
            "1.md": "Marie Halloran was born in Warsaw. Marie Halloran founded Quillon Works.",
            "2.md": "Marie Halloran was born in Paris. Marie Halloran founded Tessaly Mills.",
            "3.md": "Ada Brennick was born in Wexcombe. Wexcombe is a town in Norway.",
            "4.md": "Ada Brennick was born in Norway.",
            "a.graph.jsonl": person % "1950",
            "b.graph.jsonl": person % "1950-01-02",
            "c.graph.jsonl": person % "1951",
        }
    )
    assert set(contradictions(space)) == {("1.md", "2.md"), ("b.graph.jsonl", "c.graph.jsonl")}
    page = space.page("People/Ivo.md").read_text()
    assert "**Born:** 1950-01-02 ([[" in page
    assert "· 1951 ([[" in page
