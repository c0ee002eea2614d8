"""The habits of real servers, each through litellm's own route for that provider, and in that provider's form."""

import json

import pytest

from brain_pipeline.core.errors import ModelError
from brain_pipeline.models.llm import CallFailed, Llm, Prompt, json_object
from brain_pipeline.models.llm.diagnosis import diagnose
from brain_pipeline.models.llm.ledger import Ledger
from brain_pipeline.models.llm.prompts import Endpoint
from tests.llm_server import Reply

OPENAI, ANTHROPIC, GEMINI = "openai/gpt-6-luna", "anthropic/claude-haiku-5-5", "gemini/gemini-3.5-flash-lite"
OLLAMA, LM_STUDIO, VLLM = "ollama_chat/qwen3.5:9b", "lm_studio/qwen3.5-9b", "hosted_vllm/qwen3.5-9b"
PROMPT = Prompt("test", "Answer in JSON.", "question", {"type": "object", "properties": {"n": {"type": "integer"}}})
ANSWER = '{"n": 1}'


def answer_of(model):
    if model == ANTHROPIC:
        content, usage = [{"type": "text", "text": ANSWER}], {"input_tokens": 20, "output_tokens": 5}
        return Reply(body={"id": "1", "model": "m", "content": content, "stop_reason": "end_turn", "usage": usage})
    if model == GEMINI:
        candidate = {"content": {"role": "model", "parts": [{"text": ANSWER}]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 20, "candidatesTokenCount": 5, "thoughtsTokenCount": 70, "totalTokenCount": 95}
        return Reply(body={"candidates": [candidate], "usageMetadata": usage})
    return Reply(ANSWER)


def openai(status, message, code=None):
    return Reply(status=status, body={"error": {"message": message, "code": code}})


def anthropic(status, kind, message, **more):
    return Reply(status=status, body={"type": "error", "error": {"type": kind, "message": message, **more}})


def gemini(code, status, message, *details):
    return Reply(status=code, body={"error": {"code": code, "status": status, "message": message, "details": details}})


def gemini_quota(*quota_ids, wait=None):
    details = [{"violations": [{"quotaId": each} for each in quota_ids]}, *([{"retryDelay": wait}] if wait else [])]
    return gemini(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", *details)


def plain(status, message):
    return Reply(status=status, body={"error": message})


@pytest.fixture
def ask(space, server, monkeypatch):
    """Asks a model whose server first gives these replies, and then a good one."""
    for provider in ("ANTHROPIC", "GEMINI", "LM_STUDIO", "HOSTED_VLLM"):
        monkeypatch.setenv(f"{provider}_API_KEY", "sk-test-key")

    def run(model, *replies, prompt=PROMPT, **settings):
        left, url = list(replies), server.url.removesuffix("/v1") if model in (OLLAMA, ANTHROPIC) else server.url
        server.script = lambda request: left.pop(0) if left else answer_of(model)
        server.attach(space.brain, llm_model=model, llm_api_base=url, **settings)
        return Llm(space.folder, yes=True).ask(prompt, json_object)

    return run


def calls(space):
    return Ledger(space.folder).calls()


@pytest.mark.parametrize(
    ("model", "reply", "outcome"),
    [
        (OPENAI, openai(429, "Rate limit reached. Please try again in 20ms.", "rate_limit_exceeded"), "rate_limited"),
        (OPENAI, openai(500, "Try later.", "server_is_overloaded"), "unavailable"),
        (ANTHROPIC, anthropic(529, "overloaded_error", "Overloaded"), "unavailable"),
        (ANTHROPIC, anthropic(500, "api_error", "Internal server error"), "server_error"),
        (ANTHROPIC, anthropic(429, "rate_limit_error", "This would exceed your rate limit."), "rate_limited"),
        (
            ANTHROPIC,
            anthropic(400, "invalid_request_error", "Schema is too complex for compilation."),
            "schema_refused",
        ),
        (GEMINI, gemini_quota("GenerateRequestsPerMinutePerProjectPerModel", wait="0s"), "rate_limited"),
        (GEMINI, gemini_quota(), "rate_limited"),
        (GEMINI, gemini(503, "UNAVAILABLE", "The model is overloaded."), "unavailable"),
        (GEMINI, gemini(400, "INVALID_ARGUMENT", "Request contains an invalid argument."), "schema_refused"),
        (OLLAMA, plain(503, "server busy, please try again"), "unavailable"),
        (LM_STUDIO, plain(400, "'response_format.type' must be 'json_schema' or 'text'"), "schema_refused"),
    ],
)
def test_a_passing_fault_is_outlasted(space, ask, model, reply, outcome):
    assert ask(model, reply) == {"n": 1}
    assert calls(space)["outcome"].to_list() == [outcome, "ok"]


@pytest.mark.parametrize(
    ("model", "reply", "remedy"),
    [
        (OPENAI, openai(429, "See your project's settings.", "project_spend_limit_exceeded"), "Add credit"),
        (OPENAI, openai(429, "None left.", "credit_balance_exhausted"), "Add credit"),
        (OPENAI, openai(429, "Rate limit reached. Please try again in 7h12m3s."), "Add credit"),
        (OPENAI, openai(400, "max_tokens is too large: 4096. At most 2048."), "Lower compiler.llm_max_output_tokens"),
        (
            ANTHROPIC,
            anthropic(400, "invalid_request_error", "You have reached your specified API usage limits."),
            "Add",
        ),
        (
            ANTHROPIC,
            anthropic(429, "rate_limit_error", "Paused.", details={"error_code": "enforced_spend_limit_reached"}),
            "Add credit",
        ),
        (GEMINI, gemini_quota("GenerateRequestsPerDayPerProjectPerModel", wait="20s"), "Add credit"),
        (GEMINI, gemini(400, "INVALID_ARGUMENT", "API key not valid."), "GEMINI_API_KEY"),
        (OLLAMA, plain(500, "model requires more system memory (5.0 GiB) than is available"), "smaller model"),
        (OLLAMA, plain(404, "model 'qwen3.5:9b' not found"), "model's name"),
        (OLLAMA, plain(400, '"qwen3.5:9b" does not support thinking'), "llm_reasoning_effort"),
        (LM_STUDIO, openai(404, "No models loaded.", "model_not_found"), "Load it"),
    ],
)
def test_a_final_fault_stops_the_run_at_once(server, ask, model, reply, remedy):
    with pytest.raises(ModelError, match=remedy) as caught:
        ask(model, reply)
    assert len(server.requests) == 1 and not isinstance(caught.value, CallFailed)


@pytest.mark.parametrize(
    ("model", "reply"),
    [
        (OPENAI, openai(429, "Request too large for this model on tokens per min (TPM).", "rate_limit_exceeded")),
        (VLLM, openai(400, "'max_tokens' or 'max_completion_tokens' is too large: 4096. The context length is 4096")),
    ],
)
def test_a_request_that_can_never_fit_is_not_sent_again(server, ask, model, reply):
    with pytest.raises(CallFailed, match="too long"):
        ask(model, reply)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("words", "wait_s"), [("try again in 1m30.5s.", 90.5), ("retry in 250ms", 0.25), ('"retryDelay": "23s"', 23)]
)
def test_a_wait_is_read_from_the_words(words, wait_s):
    assert diagnose(RuntimeError(words), Endpoint(OPENAI)).retry_after_s == wait_s


def test_refused_parameters_are_learned_once_for_all_requests(space, server):
    def script(request):
        if "max_tokens" in request.body:
            return openai(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return openai(400, "'temperature' does not support 0") if "temperature" in request.body else "yes"

    server.script = script
    prompts = [Prompt("test", "Answer.", str(number)) for number in range(5)]
    assert Llm(space.folder, yes=True).ask_all(prompts, str) == ["yes"] * 5
    assert len(server.requests) == 7 and server.requests[-1].body["max_completion_tokens"] == 4096


@pytest.mark.parametrize(
    ("model", "field"), [(LM_STUDIO, "reasoning_content"), (VLLM, "reasoning"), (OLLAMA, "thinking")]
)
def test_json_in_the_reasoning_field_is_the_reply(ask, model, field):
    assert ask(model, Reply("", message={field: '{"n": 7}'})) == {"n": 7}


def test_a_draft_among_thoughts_is_no_reply(space, ask):
    assert ask(LM_STUDIO, Reply("", message={"reasoning_content": 'Perhaps {"n": 7}? No.'})) == {"n": 1}
    assert calls(space)["outcome"].to_list() == ["empty", "ok"]


@pytest.mark.parametrize(
    ("model", "sent"),
    [
        (OPENAI, '"reasoning_effort": "low"'),
        (ANTHROPIC, '"effort": "low"'),
        (GEMINI, '"thinkingLevel": "low"'),
        (OLLAMA, '"think": true'),
        (LM_STUDIO, '"reasoning_effort": "low"'),
        (VLLM, '"reasoning_effort": "low"'),
    ],
)
def test_the_reasoning_effort_reaches_each_server_and_no_temperature_does(server, ask, model, sent):
    ask(model, llm_reasoning_effort="low")
    (request,) = server.requests
    assert sent in json.dumps(request.body) and "temperature" not in json.dumps(request.body)


def test_gemini_keeps_its_temperature_and_its_thoughts_are_paid_for(space, server, ask):
    ask(GEMINI, llm_prices={GEMINI: {"input": 0, "output": 1000}})
    assert "temperature" not in json.dumps(server.requests[0].body)
    assert calls(space).select("completion_tokens", "reasoning_tokens", "cost_usd").rows() == [(75, 70, 0.075)]


@pytest.mark.parametrize(
    ("usage", "thought"),
    [
        ({"completion_tokens": 90, "total_tokens": 100, "completion_tokens_details": {"reasoning_tokens": 80}}, None),
        ({"completion_tokens": 10, "total_tokens": 100}, None),
        ({"completion_tokens": 90, "total_tokens": 100}, "hmm " * 80),
    ],
)
def test_reasoning_tokens_are_counted_however_they_are_reported(space, ask, usage, thought):
    choice = {"finish_reason": "stop", "message": {"content": ANSWER, "reasoning_content": thought}}
    ask("openai/any", Reply(body={"choices": [choice], "usage": {"prompt_tokens": 10, **usage}}))
    assert calls(space).select("completion_tokens", "reasoning_tokens").rows() == [(90, 80)]


def test_a_reply_cut_off_in_thought_names_the_effort(ask):
    thinking = Reply("", finish="length", usage=(10, 100), message={"reasoning_content": "hmm " * 100})
    with pytest.raises(CallFailed, match=r"lower compiler\.llm_reasoning_effort"):
        ask(VLLM, thinking, thinking)
