"""Sends one request through litellm. It is the only module that imports it, and it never retries."""

import logging
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from brain_pipeline.config.sections.compiler import CompilerSection
from brain_pipeline.core.gc_tuning import sparing_collector
from brain_pipeline.models.llm.diagnosis import diagnose
from brain_pipeline.models.llm.prompts import Endpoint, Prompt, Size, estimate_tokens
from brain_pipeline.models.llm.replies import is_bare_json, storable

Content = TypeVar("Content")

_importing = threading.Lock()


@dataclass(frozen=True)
class RawReply(Generic[Content]):
    content: Content
    size: Size | None
    finish_reason: str = "stop"


def load() -> Any:
    """Import litellm, which takes seconds that no request's latency should hold."""
    with _importing:
        return _litellm()


def missing_keys(model: str) -> list[str]:
    """The environment variables that a provider's model needs, and that are not set."""
    return list(load().validate_environment(model)["missing_keys"])


def chat(to: Endpoint, prompt: Prompt, settings: CompilerSection, parameters: dict[str, Any]) -> RawReply[str]:
    messages = [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.text}]
    response = _send(_completion, to, settings, messages=messages, **parameters)
    if not response.choices:
        return RawReply("", _size(response))
    choice = response.choices[0]
    content, thought = choice.message.content or "", getattr(choice.message, "reasoning_content", None) or ""
    # LM Studio and vLLM can hold the thought to the schema, and then leave the reply empty.
    if prompt.schema and not content.strip() and is_bare_json(thought):
        content, thought = thought, ""
    return RawReply(storable(content), _size(response, thought), choice.finish_reason)


def embed(to: Endpoint, texts: Sequence[str], settings: CompilerSection) -> RawReply[list[Any]]:
    options = {"encoding_format": "float"} if to.model.startswith("openai/") else {}
    response = _send(load().embedding, to, settings, input=list(texts), **options)
    rows = sorted(response.data or [], key=lambda row: row.get("index") or 0)
    return RawReply([row.get("embedding") for row in rows], _size(response))


def _completion(**options: Any) -> Any:
    litellm = load()
    effort = "reasoning_effort"
    if effort in options and effort not in (litellm.get_supported_openai_params(options["model"]) or ()):
        # litellm would drop it without a word. The server can say whether it takes one.
        options["allowed_openai_params"] = [effort]
    return litellm.completion(**options)


def _send(function: Callable[..., Any], to: Endpoint, settings: CompilerSection, **options: Any) -> Any:
    common = {"model": to.model, "api_base": to.api_base, "timeout": settings.llm_timeout_s}
    if to.api_base and to.model.startswith("openai/") and not os.environ.get("OPENAI_API_KEY"):
        common["api_key"] = "none"  # A local server needs no key, but the client library insists on one.
    try:
        return _aside(lambda: function(**common | options, num_retries=0, max_retries=0, drop_params=True))
    except Exception as error:
        fault = diagnose(error, to)
    # Raised out here, so that no log can print the provider's error, which may hold the key, as its context.
    raise fault


def _aside(call: Callable[[], Content]) -> Content:
    """On the main thread, litellm would install an event loop and leave it open."""
    if threading.current_thread() is not threading.main_thread():
        return call()
    outcome: Future[Content] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result()


def _size(response: Any, thought: str = "") -> Size | None:
    usage = getattr(response, "usage", None)
    if not usage or not usage.prompt_tokens:
        return None
    # Some servers leave thought out of the completion, and count it only in the total. It is billed all the same.
    reply = usage.completion_tokens or 0
    completion = max(reply, (usage.total_tokens or 0) - usage.prompt_tokens)
    counted = getattr(usage.completion_tokens_details, "reasoning_tokens", None)
    reasoning = counted or completion - reply or estimate_tokens(thought)
    return Size(usage.prompt_tokens, completion, min(reasoning, completion))


@cache
def _litellm() -> Any:
    with sparing_collector("litellm"):
        import litellm

    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    # It would print prompts and raw errors. Every failure reaches the caller instead.
    logging.getLogger("LiteLLM").disabled = True
    return litellm
