"""From notes to a graph, through the real litellm and a scripted server."""

import json
from dataclasses import replace

import polars as pl
import pytest

from brain_pipeline import UsageError
from brain_pipeline.core.errors import ModelError
from brain_pipeline.domains.general import GENERAL
from brain_pipeline.extraction.extractors import configured_recipe
from brain_pipeline.models.llm import ConsentNeeded
from tests.llm.notes import asked_about, founded, founder, notes
from tests.llm_server import MODEL, Reply, foundings
from tests.support import Workspace


def test_facts_carry_their_sentence_and_their_origin(space, server):
    server.script = lambda request: json.dumps(foundings(request)).lower()
    report = space.build(notes(3), yes=True)
    assert (report.llm.calls, report.pending_chunks, report.warnings, founded(space)) == (1, 0, [], 3)
    cited = space.table("evidence").filter(pl.col("subject_id").str.contains("brenabk > FOUNDED")).row(0, named=True)
    assert cited["quote"] == "Later, Ada Brenabk set up Brenabkley Mill by the river."
    assert (cited["model_id"], cited["prompt_version"], cited["run_id"]) == (MODEL, "v1", "test")
    assert cited["extracted_at"] and space.nodes()["person:ada-brenabk"]["name"] == "Ada Brenabk"
    assert space.table("llm_calls").select("run_id", "prompt_version", "outcome").rows() == [("test", "v1", "ok")]


def test_only_new_text_is_paid_for_and_the_result_equals_a_clean_build(space, server, tmp_path):
    space.build(notes(5) | {"empty.md": "nothing to see here"}, yes=True)
    server.requests.clear()
    (space.notes / "note-00.md").rename(space.notes / "moved.md")
    (space.notes / "note-01.md").unlink()
    report = space.build(notes(1, first=9))
    assert asked_about(server.requests) == [founder(9)] and (report.llm.calls, report.llm.cache_hits) == (1, 1)
    clean = Workspace(tmp_path, "clean", space.notes)
    server.attach(clean.brain, extractor="llm")
    clean.build(yes=True)
    assert clean.state() == space.state()


def test_sentence_patterns_serve_only_until_a_chunk_is_the_llms(space, llm_server):
    space.build({"old.md": "We hear that Ada Brennick founded Quillon Works."})
    llm_server.attach(space.brain, extractor="llm", max_llm_calls=0)
    report = space.build({"new.md": "We hear that Ivo Marsh founded Harrow Works."}, yes=True)
    assert (report.stale_chunks, report.pending_chunks) == (1, 1) and "Ivo Marsh" in str(space.nodes())
    assert space.edges("FOUNDED") == {("person:ada-brennick", "organization:quillon-works")}
    llm_server.attach(space.brain, max_llm_calls=1)
    assert not space.build(replace_stale=True).work_left and founded(space) == 0


def test_an_unsure_fact_stays_and_is_marked(space, server):
    server.script = lambda request: json.dumps(foundings(request)).replace('"quote"', '"confidence": 0.2, "quote"')
    space.build(notes(1), yes=True)
    assert space.table("edges").filter(edge_type="FOUNDED").select("confidence", "low_confidence").rows() == [
        (0.2, True)
    ]


def test_stated_properties_reach_the_node(space, server):
    ada = {"type": "Person", "name": "Ada Brennick", "quote": "came into the world in 1951"}
    server.script = lambda request: {"nodes": [ada | {"properties": {"born": 1951, "hat": "red"}}], "edges": []}
    space.build({"a.md": "We know Ada Brennick. She came into the world in 1951."}, yes=True)
    assert json.loads(space.nodes()["person:ada-brennick"]["properties"]) == {"born": "1951"}
    assert space.table("rejects")["reason"].to_list() == ["unknown_property"]


def test_odd_characters_are_stored_as_rejects(space, server):
    odd = '{"type": "Person", "name": "\\ud83d\\u0000 \ud800", "properties": {"\\udc00": NaN, "x": 1e999}}, '
    server.script = lambda request: json.dumps(foundings(request)).replace("[", "[" + odd, 1)
    space.build(notes(1), yes=True)
    (reject,) = space.brain.sql("select reason, payload from rejects")
    assert founded(space) == 1 and reject["payload"]["name"] == "\ufffd\ufffd \ufffd"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (Reply('{"nodes": [], "edges": []}', finish="length"), "cut off"),
        (Reply(None), "empty"),
        (Reply("[]"), "a list"),
        (Reply("", finish="content_filter"), "content filter"),
        (Reply("Your input was flagged by moderation", status=403), "refused the request"),
        (Reply("Oops", status=500), "server's log"),
        (Reply("This model's maximum context length is 4096 tokens", status=400), "too long"),
    ],
)
def test_a_chunk_that_fails_stays_pending_and_costs_no_other(space, server, bad, cause):
    server.script = lambda request: bad if founder(2) in request.text else foundings(request)
    report = space.build(notes(4), yes=True)
    assert report.work_left and (report.pending_chunks, founded(space)) == (1, 3)
    assert cause in report.warnings[0] and report.llm.calls == len(server.requests)

    server.script, server.requests = foundings, []
    report = space.build(notes(2, first=4))
    assert (report.pending_chunks, founded(space)) == (0, 6)
    assert sorted(asked_about([request]) for request in server.requests) == [[founder(2)], [founder(4), founder(5)]]


def test_a_bad_reply_for_one_chunk_is_retried_differently(space, server):
    server.script = lambda request: foundings(request) if request.body["temperature"] else "Hello!"
    assert space.build(notes(1), yes=True).llm.calls == 2 and founded(space) == 1


def test_a_model_that_never_answers_well_is_not_paid_for_the_whole_corpus(space, server):
    server.attach(space.brain, llm_pack_tokens=1, concurrency=1)
    server.script = lambda request: "Hello!" if asked_about([request])[0] < founder(8) else foundings(request)
    report = space.build(notes(12), yes=True)
    assert (report.llm.calls, report.pending_chunks) == (16, 12) and "in a row" in report.warnings[1]
    assert space.build().pending_chunks == 8, "the chunks that always fail should not starve those behind them"


@pytest.mark.parametrize(
    ("nodes", "warning"), [([], "found nothing in 10 chunks"), ([{"type": "Person", "name": "Noah"}], "were rejected")]
)
def test_a_model_that_finds_nothing_true_is_reported(space, server, nodes, warning):
    server.script = lambda request: {"nodes": nodes, "edges": []}
    assert warning in space.build(notes(10), yes=True).warnings[0]


def test_a_stop_publishes_nothing_and_keeps_what_was_paid_for(space, server):
    server.attach(space.brain, llm_pack_tokens=1, concurrency=1)
    server.script = lambda request: foundings(request) if len(server.requests) < 3 else Reply("No", status=402)
    with pytest.raises(ModelError, match="quota"):
        space.build(notes(4), yes=True)
    assert space.brain.status().snapshot is None
    server.script = foundings
    assert space.build().llm.calls == 2 and founded(space) == 4


def test_a_dry_run_prices_the_work_and_is_the_consent(space, server):
    server.attach(space.brain, llm_pack_tokens=60, llm_prices={MODEL: {"input": 1, "output": 2}})
    space.write(notes(9))
    with pytest.raises(ConsentNeeded, match=r"3 calls.*\$0\.00"):
        space.brain.compile()
    with pytest.raises(ConsentNeeded, match="unattended"):
        space.build(unattended=True)
    estimate = space.brain.compile(dry_run=True).llm
    assert not server.requests
    assert estimate.cost_usd == pytest.approx((estimate.prompt_tokens + 2 * estimate.completion_tokens) / 1e6)
    paid = space.build().llm
    assert paid.calls == estimate.calls and paid.prompt_tokens == pytest.approx(estimate.prompt_tokens, rel=0.15)
    assert len({request.body["messages"][0]["content"] for request in server.requests}) == 1
    assert space.brain.compile(dry_run=True).llm.calls == 0


def test_a_cap_shows_in_the_dry_run_and_leaves_the_rest_pending(space, server):
    server.attach(space.brain, llm_pack_tokens=1, max_llm_calls=2)
    space.write(notes(3))
    estimate = space.brain.compile(dry_run=True)
    assert estimate.llm.calls == 2 and "takes 3 calls" in estimate.warnings[0]
    report = space.build()
    assert (report.llm.calls, report.pending_chunks) == (2, 1) and "max_llm_calls" in report.warnings[0]
    assert space.build().llm.calls == 1 and founded(space) == 3


@pytest.mark.parametrize(
    ("settings", "remedy"), [({}, "llm_model"), ({"llm_model": MODEL, "max_cost_usd": 1}, "price")]
)
def test_settings_that_cannot_work_are_refused_first(space, settings, remedy):
    space.brain.update_config({f"compiler.{key}": value for key, value in (settings | {"extractor": "llm"}).items()})
    with pytest.raises(UsageError, match=remedy):
        space.brain.compile(yes=True)


@pytest.mark.parametrize("change", ["label", "text", "model"])
@pytest.mark.slow
def test_a_change_leaves_chunks_serving_until_a_backfill_and_going_back_is_free(space, server, change):
    space.build(notes(3), yes=True)
    own_prompt = space.brain.path / "prompts" / "v1.md"
    if change == "text":
        own_prompt.parent.mkdir()
        own_prompt.write_text("Find only people.")
    else:
        server.attach(space.brain, **{"prompt_version": 2} if change == "label" else {"llm_model": "openai/other"})
    server.script = lambda request: foundings(request) | {"edges": []}
    report = space.build()
    assert (report.llm.calls, report.stale_chunks, space.brain.status().stale_chunks, founded(space)) == (0, 3, 3, 3)

    assert space.brain.backfill(dry_run=True).llm.calls == 1
    report = space.build(replace_stale=True)
    assert (report.llm.calls, report.stale_chunks, founded(space)) == (1, 0, 0)
    assert server.requests[-1].body["messages"][0]["content"].startswith("Find only") == (change == "text")

    own_prompt.unlink(missing_ok=True)
    server.attach(space.brain, prompt_version="v1")
    assert space.build(replace_stale=True).llm.calls == 0 and founded(space) == 3


@pytest.mark.slow
def test_a_backfill_that_meets_its_cap_resumes(space, server):
    space.build(notes(3), yes=True)
    server.attach(space.brain, prompt_version="v2", llm_pack_tokens=1, max_llm_calls=2)
    report = space.build(replace_stale=True)
    assert report.work_left and (report.stale_chunks, founded(space)) == (1, 3)
    report = space.build(replace_stale=True)
    assert not report.work_left and (report.llm.calls, report.stale_chunks) == (1, 0)


def test_turning_the_llm_on_spends_nothing_on_what_is_compiled(space, llm_server):
    space.build(notes(2))
    llm_server.attach(space.brain, extractor="llm")
    assert space.build().stale_chunks == 2 and not llm_server.requests


@pytest.mark.slow
def test_graph_records_go_to_no_model_and_are_never_stale(space, server):
    space.write({"people.graph.jsonl": '{"id": "person:ada", "type": "Person", "name": "Ada"}\n'})
    assert space.brain.compile(dry_run=True).llm.calls == 0
    assert space.build().pending_chunks == 0 and "person:ada" in space.nodes()
    server.attach(space.brain, prompt_version="v2")
    assert space.brain.status().stale_chunks == 0 and not space.build(replace_stale=True).changed


def test_the_schema_is_part_of_the_recipe_and_thresholds_are_not(space, server):
    def recipe(**changes):
        person, *others = GENERAL.node_types
        return configured_recipe(space.folder, replace(GENERAL, node_types=(replace(person, **changes), *others))).id

    assert recipe() == recipe(threshold=0.9) != recipe(description="A living human.")


@pytest.mark.parametrize(("content", "cause"), [(b" \n", "empty"), (b"caf\xe9", "UTF-8")])
def test_an_unusable_prompt_file_is_named(space, server, content, cause):
    (space.brain.path / "prompts").mkdir()
    (space.brain.path / "prompts" / "v1.md").write_bytes(content)
    with pytest.raises(UsageError, match=rf"v1\.md.*{cause}"):
        space.build()
