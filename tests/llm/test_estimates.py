"""A run's own estimate bounds its bill, and learns from the ledger."""

import json
from dataclasses import asdict

import dagster as dg
import pytest

from brain_pipeline.models.llm import Llm, Prompt
from brain_pipeline.models.llm.ledger import Ledger
from brain_pipeline.resources.brains import options_of
from brain_pipeline.resources.tags import AFTER_DAYS, SPANS_DAYS, TRIGGER
from tests.llm.notes import founded, notes
from tests.llm_server import MODEL, Reply, foundings

CUT_OFF = Reply('{"nodes": [', finish="length")
STOPPED = "twice its estimate and four calls more"


def prompts(numbers, purpose="test"):
    return [Prompt(purpose, "Answer.", f"{number:04}" * 250, expected_tokens=100) for number in numbers]


def estimate(space, asked):
    (llm := Llm(space.folder)).plan(asked)
    return llm.usage


def test_cut_off_replies_stop_at_the_bound_and_the_brain_is_published(space, server):
    space.write(notes(30))
    expected = space.brain.compile(dry_run=True).llm.calls
    server.script = lambda request: CUT_OFF
    report = space.build()
    assert len(server.requests) == 2 * expected + 4 and report.work_left and report.snapshot
    assert STOPPED in report.warnings[0] and "cut off" in report.warnings[1]
    server.script = foundings
    assert not space.build().work_left and founded(space) == 30


def test_the_runs_of_a_backfill_share_one_bound(space, server):
    server.script = lambda request: CUT_OFF
    for day in range(3):
        llm = Llm(space.folder, yes=True, budget_id="backfill")
        llm.require_consent(asked := prompts([day]))
        # Each failure is split in two, without end.
        list(llm.each(lambda prompt, llm=llm: llm.send(prompt, str, attempts=1), asked, lambda prompt: [prompt] * 2))
        assert len(server.requests) == 2 * (day + 1) + 4 and llm.outcomes["estimate_overrun"]


@pytest.mark.parametrize("prices", [{}, {MODEL: {"input": 1, "output": 10}}])
def test_long_replies_stop_at_the_bound_and_the_next_estimate_knows_of_them(space, server, prices):
    server.attach(space.brain, llm_prices=prices)
    server.script = lambda request: Reply("yes", usage=(252, 4000), message={"reasoning_content": "hmm " * 3900})
    asked, first = prompts(range(40)), Llm(space.folder, yes=True)
    expected = estimate(space, asked)
    assert None in first.ask_all(asked, str) and STOPPED in str(first.problems)

    def bill(usage):
        return usage.cost_usd if prices else usage.prompt_tokens + usage.completion_tokens

    one_call = bill(first.usage) / first.usage.calls
    assert 2 * bill(expected) < bill(first.usage) <= 2 * bill(expected) + 4.1 * one_call

    expected, second = estimate(space, asked), Llm(space.folder)
    assert None not in second.ask_all(asked, str)
    assert bill(expected) == pytest.approx(bill(second.usage), rel=0.02)
    assert expected.reasoning_tokens == second.usage.reasoning_tokens == 3900 * second.usage.calls


def test_the_compile_after_a_backfill_does_not_ask_again_for_what_was_left(space, server):
    server.script = lambda request: CUT_OFF
    space.write(notes(30))
    space.run_stages("extractions", yes=True, budget_id="backfill")
    sent, tags = len(server.requests), {SPANS_DAYS: "true", TRIGGER: AFTER_DAYS}
    options = options_of(dg.DagsterRun("compile", tags=tags), "backfill")
    assert space.build(**asdict(options)).pending_chunks == 30 and len(server.requests) == sent


def test_requests_that_cost_nothing_do_not_use_the_estimate_up(space, server):
    refusals = [Reply("Slow down", status=429, headers={"Retry-After": 0})] * 6
    server.script = lambda request: refusals.pop() if refusals else "yes"
    assert Llm(space.folder, yes=True).ask_all(prompts([1]), str) == ["yes"]


def test_a_server_that_counts_no_tokens_is_not_stopped(space, server):
    server.script = lambda request: Reply(body={"choices": [{"finish_reason": "stop", "message": {"content": "yes"}}]})
    assert Llm(space.folder, yes=True).ask_all(prompts(range(20)), str) == ["yes"] * 20


def test_each_question_of_a_batch_brings_its_own_estimate(space, server):
    server.script, llm = lambda request: "yes", Llm(space.folder, yes=True)
    assert [llm.ask(prompt, str) for prompt in prompts(range(8))] == ["yes"] * 8


def test_a_calibration_is_for_one_model_purpose_and_effort_and_not_for_its_own_budget(space, server):
    server.script = lambda request: Reply("yes", usage=(504, 300))
    guess = estimate(space, prompts([99]))
    Llm(space.folder, yes=True, budget_id="backfill").ask_all(prompts(range(10)), str)
    known = estimate(space, prompts([99]))
    assert (known.prompt_tokens, known.completion_tokens) == pytest.approx((504, 300), rel=0.1)
    (own := Llm(space.folder, budget_id="backfill")).plan(prompts([99]))
    assert own.usage == estimate(space, prompts([99], "other")) == guess
    server.attach(space.brain, llm_reasoning_effort="medium")
    assert estimate(space, prompts([99])).completion_tokens == guess.completion_tokens + 1000
    server.attach(space.brain, llm_reasoning_effort=None, llm_model="openai/other")
    assert estimate(space, prompts([99])) == guess


@pytest.mark.slow
def test_a_dry_run_prices_replies_as_long_as_the_earlier_ones(space, server):
    server.attach(space.brain, llm_pack_tokens=1)
    server.script = lambda request: Reply(json.dumps(foundings(request)), usage=(900, 400))
    space.build(notes(20), yes=True)
    space.write(notes(20, first=20))
    expected, paid = space.brain.compile(dry_run=True).llm, space.build().llm
    assert expected.completion_tokens == pytest.approx(paid.completion_tokens, rel=0.2)
    assert expected.prompt_tokens == pytest.approx(paid.prompt_tokens, rel=0.05)
    assert Ledger(space.folder).calls()["guessed_completion_tokens"].max() < 200
