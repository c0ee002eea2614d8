"""The real litellm against a scripted server: retries, faults that stop a run, caps and the log."""

import threading
import time
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from brain_pipeline import UsageError
from brain_pipeline.config.sections.compiler import CompilerSection
from brain_pipeline.core.errors import ModelError
from brain_pipeline.models.llm import CallFailed, ConsentNeeded, Endpoint, Llm, Prompt, json_object
from brain_pipeline.models.llm.ledger import Ledger
from brain_pipeline.models.llm.prices import price_of
from tests.llm_server import MODEL, LlmServer, Reply, word_counts

PRICES = {MODEL: {"input": 1, "output": 10}}


def prompts(count, schema=None):
    return [Prompt("test", "Answer in JSON.", f"question {n}", schema) for n in range(count)]


def in_turn(*replies):
    """A script that gives these replies, and then the last for ever."""
    left = list(replies)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


def outcomes(space):
    return Ledger(space.folder).calls()["outcome"].to_list()


@pytest.fixture
def llm(space, server):
    def make(budget_id=None, **settings):
        server.attach(space.brain, **settings)
        return Llm(space.folder, yes=True, budget_id=budget_id)

    server.script = lambda request: "yes"
    return make


@pytest.mark.slow
def test_a_reply_is_paid_for_once_and_logged(space, server, llm):
    server.script = lambda request: Reply("<think>Hm.</think> It is.", usage=(1000, 100))
    assert llm(llm_prices=PRICES).ask_all(prompts(1) * 2, str) == ["It is."] * 2
    again = llm()
    assert again.ask(prompts(1)[0], str) == "It is."
    assert (len(server.requests), again.usage.calls, again.usage.cache_hits) == (1, 0, 1)
    (row,) = Ledger(space.folder).calls().to_dicts()
    assert (row["outcome"], row["prompt_tokens"], row["completion_tokens"]) == ("ok", 1000, 100)
    assert row["cost_usd"] == pytest.approx(0.002) and row["latency_ms"] > 0


def test_consent_is_asked_for_each_model_and_remembered(space, server, llm):
    with pytest.raises(ConsentNeeded, match=r"3 calls.*unknown price.*--yes"):
        Llm(space.folder).ask_all(prompts(3), str)
    assert not server.requests
    llm().ask_all(prompts(1), str)
    assert Llm(space.folder).ask_all(prompts(2), str) == ["yes", "yes"]
    server.attach(space.brain, llm_model="openai/dearer")
    with pytest.raises(ConsentNeeded, match="dearer"):
        Llm(space.folder).ask_all(prompts(1), str)


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (Reply("Incorrect API key provided", status=401), "OPENAI_API_KEY"),
        (Reply("API key not valid", status=400), "valid key"),
        (Reply("The model `scripted` does not exist", status=404), "model's name"),
        (Reply("You exceeded your current quota", status=429), "Add credit"),
        (Reply("Your credit balance is too low", status=400), "Add credit"),
        (Reply("Payment required", status=402), "Add credit"),
        (Reply("Daily limit reached", status=429, headers={"Retry-After": 40000}), "Add credit"),
    ],
)
def test_a_hopeless_fault_stops_all_after_one_request(server, llm, reply, remedy):
    server.script = lambda request: reply
    with pytest.raises(ModelError, match=remedy) as caught:
        llm().ask_all(prompts(20), str)
    assert len(server.requests) == 1 and not isinstance(caught.value, CallFailed)


def test_a_dead_server_stops_the_run(space, llm):
    with LlmServer() as gone:
        client = llm(llm_api_base=gone.url)
    with pytest.raises(ModelError, match="Start the server"):
        client.ask_all(prompts(20), str)
    assert outcomes(space) == ["unreachable"]


def test_a_name_without_its_provider_stops_the_run(llm, capfd):
    with pytest.raises(ModelError, match="provider's prefix"):
        llm(llm_model="scripted").ask_all(prompts(3), str)
    assert capfd.readouterr().out == ""


def test_replies_that_came_before_a_stop_are_kept(server, llm):
    server.script = in_turn("a", "b", Reply("insufficient_quota", status=429))
    with pytest.raises(ModelError):
        llm(concurrency=1).ask_all(prompts(5), str)
    server.script = lambda request: "later"
    assert llm().ask_all(prompts(4), str) == ["a", "b", "later", "later"]


@pytest.mark.parametrize("form", ["seconds", "date", "words"])
def test_retry_after_is_honoured(server, llm, form):
    def script(request):
        if len(server.requests) > 1:
            return "yes"
        when = {"seconds": "0.6", "date": format_datetime(datetime.now(UTC) + timedelta(seconds=1.7), usegmt=True)}
        if form == "words":
            return Reply("You exceeded your current quota. Please retry in 0.6s.", status=429)
        return Reply("Slow down", status=429, headers={"Retry-After": when[form]})

    server.script = script
    assert llm().ask_all(prompts(3), str) == ["yes"] * 3
    assert server.requests[1].at - server.requests[0].at >= 0.6


def test_passing_faults_are_retried_by_one_loop(space, server, llm):
    server.script = in_turn(Reply("Oops", status=500), Reply("Busy", status=503), Reply("Slow", status=429), "yes")
    client = llm(llm_prices=PRICES)
    assert client.ask(prompts(1)[0], str) == "yes"
    assert outcomes(space) == ["server_error", "unavailable", "rate_limited", "ok"]
    assert client.usage.calls == len(server.requests) == 4


def test_a_server_that_stays_unavailable_stops_the_run(server, llm):
    server.script = lambda request: Reply("Loading", status=503)
    with pytest.raises(ModelError, match="stays unavailable"):
        llm(concurrency=1).ask_all(prompts(20), str)
    assert len(server.requests) == 5


def test_a_timeout_is_charged_at_its_most_and_many_stop_the_run(space, server, llm):
    released = threading.Event()
    server.script = lambda request: released.wait(60)
    with pytest.raises(ModelError, match="llm_timeout_s"):
        llm(llm_timeout_s=0.1, llm_prices=PRICES).ask_all(prompts(50), str)
    released.set()
    calls = Ledger(space.folder).calls()
    assert set(calls["outcome"]) == {"timeout"} and calls.height < 20 and calls["cost_usd"].min() > 0.04


def test_a_refused_schema_is_stepped_down_once_for_all(server, llm):
    refusal = Reply("response_format is not supported", status=400)
    server.script = lambda request: refusal if "response_format" in request.body else {"n": 1}
    assert llm().ask_all(prompts(5, {"type": "object"}), json_object) == [{"n": 1}] * 5
    forms = [request.body.get("response_format", {}).get("type") for request in server.requests]
    assert forms == ["json_schema", "json_object", *[None] * 5]


def test_a_refused_temperature_is_left_out(server, llm):
    refusal = Reply("Unsupported value: 'temperature'", status=400)
    server.script = lambda request: refusal if "temperature" in request.body else "yes"
    assert llm().ask_all(prompts(2), str) == ["yes"] * 2 and len(server.requests) == 3


def test_ollama_gets_a_context_and_reports_a_cut_off(server, llm):
    server.script = lambda request: Reply("{}", finish="length")
    settings = {"llm_model": "ollama/tiny", "llm_api_base": server.url.removesuffix("/v1")}
    with pytest.raises(CallFailed, match="cut off"):
        llm(**settings).ask(prompts(1, {"type": "object"})[0], json_object)
    request = server.requests[0]
    assert (request.path, request.body["options"]["num_ctx"]) == ("/api/chat", 8192)
    assert request.body["format"] == {"type": "object"}
    with pytest.raises(CallFailed, match="ollama_context_tokens"):
        llm(**settings).ask(Prompt("test", "Read.", "word " * 5000), str)
    assert len(server.requests) == 2


def test_the_cap_on_calls_counts_retries_and_holds_across_clients(server, llm):
    server.script = in_turn(Reply("Oops", status=500), "yes")
    clients = [llm("backfill-1", max_llm_calls=7) for _ in range(3)]
    threads = [threading.Thread(target=client.ask_all, args=(prompts(30), str)) for client in clients]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(server.requests) == 7 and all("max_llm_calls" in str(client.problems) for client in clients)
    llm("backfill-2").ask_all(prompts(30), str)
    assert len(server.requests) == 14


@pytest.mark.parametrize("reply_tokens", [100, 1000])
def test_the_cap_on_cost_holds_under_concurrency_and_is_used_up(space, server, llm, reply_tokens):
    server.script = lambda request: time.sleep(0.01) or Reply("yes", usage=(10, reply_tokens))
    client = llm(max_cost_usd=0.035, llm_prices=PRICES, llm_max_output_tokens=1000)
    assert None in client.ask_all(prompts(60), str)
    spent = len(server.requests) * (10 + 10 * reply_tokens) / 1e6
    assert 0.035 - 0.0105 < spent <= 0.035
    assert client.usage.cost_usd == pytest.approx(spent) == Ledger(space.folder).calls()["cost_usd"].sum()


def test_a_cap_on_cost_needs_a_price(server, llm):
    with pytest.raises(UsageError, match="llm_prices"):
        llm(max_cost_usd=1).ask_all(prompts(1), str)
    assert not server.requests


def test_listed_prices_are_litellms_own():
    import litellm

    for model in ("gpt-4o-mini", "openai/gpt-4o-mini", "gemini/gemini-2.5-flash", "openai/text-embedding-3-small"):
        price, listed = price_of(model, CompilerSection()), litellm.get_model_info(model)
        assert price.input == pytest.approx(listed["input_cost_per_token"] * 1e6) and price.input > 0
        assert price.output == pytest.approx(listed["output_cost_per_token"] * 1e6)
    assert price_of("ollama_chat/gpt-4o-mini", CompilerSection()) is None


def test_a_key_that_the_server_repeats_reaches_no_error_or_file(space, server, llm, capfd):
    server.script = lambda request: Reply(f"Incorrect API key: {request.authorization[7:]}", status=401)
    with pytest.raises(ModelError) as caught:
        llm().ask_all(prompts(1), str)
    assert server.requests[0].authorization == "Bearer sk-test-key"
    assert "sk-test-key" not in "".join([*traceback.format_exception(caught.value), *capfd.readouterr()])
    assert not any(b"sk-test-key" in path.read_bytes() for path in space.brain.path.rglob("*") if path.is_file())


def test_a_password_in_the_address_is_refused(space):
    with pytest.raises(UsageError, match="environment"):
        space.brain.update_config({"compiler.llm_api_base": "http://me:secret@127.0.0.1/v1"})


def test_a_local_server_needs_no_key(server, llm, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert llm().ask_all(prompts(1), str) == ["yes"]


def test_embeddings_share_the_budget(space, server, llm):
    client, to = llm(max_llm_calls=1), Endpoint("openai/vectors", server.url)
    assert client.embed(to, ["tide mill", "pond"]) == [word_counts("tide mill"), word_counts("pond")]
    with pytest.raises(CallFailed, match="max_llm_calls"):
        client.embed(to, ["sluice"])
    assert Ledger(space.folder).calls()["purpose"].to_list() == ["embedding"]
