"""The LLM reads only the chunks and the pairs of claims that the local models are unsure of."""

import json
from dataclasses import replace

import polars as pl
import pytest

from benchmarks.llm.recording import Recording
from brain_pipeline import BrainError
from brain_pipeline.claims import llm as claims_llm
from brain_pipeline.domains.general import GENERAL
from brain_pipeline.extraction.doubt import is_unsure
from brain_pipeline.extraction.local import local_recipe
from brain_pipeline.extraction.recipes import ExtractionStore
from brain_pipeline.models.llm import Llm, Prompt
from brain_pipeline.schema.facts import EdgeFact, Facts, Ref
from tests.llm_server import MODEL, Reply
from tests.models import tiny, tiny_deberta
from tests.support import Workspace

NOTES = {
    "sure.md": "we met zorblat quen in tess.\n\n- [ ] oil the wheel",
    "unsure.md": "We agreed that it rains a lot.",
}


@pytest.fixture
def hybrid(server, tmp_path, monkeypatch):
    """Makes a workspace `hybrid`. With no sentence model, a decision that only a cue shows is what is in doubt."""
    monkeypatch.setenv("BRAIN_MODEL_CACHE", str(tmp_path / "converted"))
    tiny.write_checkpoint(tmp_path / "tagger", tagger=True)
    server.script = lambda request: {"nodes": [], "edges": [], "statements": []}
    return lambda space: server.attach(space.brain, extractor="hybrid", names_model=str(tmp_path / "tagger"))


@pytest.mark.slow
def test_only_unsure_chunks_are_priced_and_sent_and_no_switch_pays_twice(space, server, hybrid, tmp_path):
    hybrid(space)
    space.write(NOTES)
    estimate, report = space.brain.compile(dry_run=True).llm, space.build()
    (request,) = server.requests
    assert estimate.calls == report.llm.calls == 1 and "rains" in request.text and "zorblat" not in request.text
    assert (report.stale_chunks, report.pending_chunks) == (0, 0) and "person:zorblat-quen" in space.nodes()
    assert space.table("statements")["quote"].to_list() == ["oil the wheel"]
    hybrid(clean := Workspace(tmp_path, "clean", space.notes))
    clean.build(yes=True)
    assert clean.state() == space.state()

    server.attach(space.brain, extractor="llm")
    assert space.build(replace_stale=True).llm.calls == 1 and "rains" not in server.requests[-1].text
    hybrid(space)
    assert space.build(replace_stale=True).llm.calls == 0 and clean.state() == space.state()


@pytest.mark.slow
def test_a_local_brain_is_asked_before_its_chunks_are_sent_and_a_cap_leaves_them_served(space, server, hybrid):
    hybrid(space)
    server.attach(space.brain, extractor="local")
    space.build(NOTES)
    server.attach(space.brain, extractor="hybrid", max_llm_calls=0)
    assert space.build().stale_chunks == 2
    report = space.build(replace_stale=True, yes=True)
    assert report.work_left and report.stale_chunks == 1 and not server.requests
    assert space.table("statements").height == 2
    assert space.build({"new.md": "We agreed to ask quen zorblat."}).pending_chunks == 1
    assert (
        space.table("extractions").filter(pl.col("source_id").str.contains("new"), pl.col("model_id") != "rules").height
    )


def test_the_heads_sure_relations_stay_beside_the_llms_under_their_own_model(space, server, hybrid):
    text = "Ada Brennick, of Tessaly, and Quillon Works."
    hybrid(space)
    server.attach(space.brain, extractor="local")
    space.build({"a.md": text})
    store, recipe = ExtractionStore(space.folder), local_recipe(space.folder, GENERAL)
    ((key, read),) = store.get(recipe.id, space.table("chunks")["text_key"]).items()
    found = (("BORN_IN", (17, 24), 0.85), ("FOUNDED", (30, 43), 0.55))
    edges = [EdgeFact(kind, Ref(), Ref(), (0, 43), confidence=p, ends=((0, 12), end)) for kind, end, p in found]
    store.put(recipe.id, {key: replace(read, facts=Facts(edges=edges))})

    names = {"Ada Brennick": "Person", "Tessaly": "Place", "Quillon Works": "Organization"}
    server.script = lambda request: {
        "nodes": [{"name": name, "type": kind} for name, kind in names.items()],
        "edges": [{"type": "WORKS_FOR", "from": "Ada Brennick", "to": "Quillon Works", "quote": "and Quillon Works"}],
    }
    hybrid(space)
    space.build(replace_stale=True, yes=True)
    cited = space.table("evidence").filter(pl.col("subject_id").str.starts_with("person:ada-brennick >"))
    assert sorted(cited.select("subject_id", "model_id").rows()) == [
        ("person:ada-brennick > BORN_IN > place:tessaly", read.model_id),
        ("person:ada-brennick > WORKS_FOR > organization:quillon-works", MODEL),
    ]


def test_doubt_counts_by_length_and_certainty_either_way_is_none():
    def edges(*confidences):
        return Facts(edges=[EdgeFact("FOUNDED", Ref(), Ref(), confidence=each) for each in confidences])

    short, long = "x" * 300, "x" * 30_000
    assert is_unsure(short, edges(0.55, 0.6), []) and is_unsure(short, edges(), [0.45])
    assert not is_unsure(short, edges(0.99, 0.99), [0.01, 0.99]) and not is_unsure(long, edges(0.55, 0.6), [0.45])


@pytest.mark.slow
def test_the_llm_settles_an_unsure_pair_of_claims_once(space, llm_server, tmp_path, monkeypatch):
    monkeypatch.setenv("BRAIN_MODEL_CACHE", str(tmp_path / "converted"))
    tiny_deberta.write_checkpoint(tmp_path / "nli", alarmist=True)
    llm_server.attach(space.brain)
    space.brain.update_config({"lint.nli_model": str(tmp_path / "nli"), "lint.ask_llm": "on"})
    monkeypatch.setattr(claims_llm, "SURE", 0.0)
    notes = {
        f"{name}.md": f"The bridge at Tessaly Ford was built in {year}." for name, year in (("a", 1993), ("b", 1957))
    }
    space.build(notes, yes=True)
    assert space.table("contradictions").height == 1 and not llm_server.requests

    monkeypatch.setattr(claims_llm, "SURE", 1.1)
    llm_server.script = lambda request: {"pairs": [{"pair": 1, "relation": "odd"}]}
    report = space.build({"c.md": "It rains."}, yes=True)
    assert space.table("contradictions").height == 1 and "local verdicts stand" in " ".join(report.warnings)
    assert report.work_left
    llm_server.script = lambda request: {"pairs": [{"pair": 1, "relation": "compatible"}]}
    assert space.brain.compile(dry_run=True).llm.calls == space.build().llm.calls == 1
    assert space.table("contradictions").is_empty() and space.build({"d.md": "It snows."}).llm.calls == 0


def test_a_recording_replays_what_was_asked_and_writes_out_the_rest(space, server, tmp_path):
    recording, llm = Recording(tmp_path / "recording"), Llm(space.folder, yes=True)
    asked, other = (Prompt("extraction", "Be brief.", text, {"type": "object"}) for text in ("one", "two"))
    server.script = lambda request: Reply(json.dumps({"model": MODEL}))
    with recording.playing(may_call=True):
        llm.require_consent([asked])
        answer = llm.send(asked, json.loads)
    with recording.playing(may_call=False):
        assert llm.send(asked, json.loads) == answer == {"model": MODEL}
        with pytest.raises(BrainError, match="is missing"):
            llm.send(other, json.loads)
    assert len(server.requests) == recording.write_requests([asked, other]) == 1
    assert "two" in next((tmp_path / "recording/requests").iterdir()).read_text()
