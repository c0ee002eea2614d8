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
from brain_pipeline.models.llm.prompts import Endpoint, Prompt, Size
from brain_pipeline.models.llm.replies import storable

Content = TypeVar("Content")

SCHEMA, ANY_JSON, FREE_TEXT = range(3)
"""How firmly a server is told the reply's format. One that refuses a level is given the next."""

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


def chat(
    to: Endpoint, prompt: Prompt, settings: CompilerSection, form: int, temperature: float | None
) -> RawReply[str]:
    options: dict[str, Any] = {"max_tokens": settings.llm_max_output_tokens}
    if temperature is not None:
        options["temperature"] = temperature
    if prompt.schema and form == SCHEMA:
        options["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": prompt.schema}}
    elif prompt.schema and form == ANY_JSON:
        options["response_format"] = {"type": "json_object"}
    if to.is_ollama:
        # The `ollama/` route never reports a cut-off reply.
        options |= {"model": f"ollama_chat/{to.model.partition('/')[2]}", "num_ctx": settings.ollama_context_tokens}
    messages = [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.text}]
    response = _send(load().completion, to, settings, messages=messages, **options)
    if not response.choices:
        return RawReply("", _size(response))
    choice = response.choices[0]
    return RawReply(storable(choice.message.content or ""), _size(response), choice.finish_reason)


def embed(to: Endpoint, texts: Sequence[str], settings: CompilerSection) -> RawReply[list[Any]]:
    options = {"encoding_format": "float"} if to.model.startswith("openai/") else {}
    response = _send(load().embedding, to, settings, input=list(texts), **options)
    rows = sorted(response.data or [], key=lambda row: row.get("index") or 0)
    return RawReply([row.get("embedding") for row in rows], _size(response))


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


def _size(response: Any) -> Size | None:
    usage = getattr(response, "usage", None)
    return Size(usage.prompt_tokens, usage.completion_tokens or 0) if usage and usage.prompt_tokens else None


@cache
def _litellm() -> Any:
    with sparing_collector("litellm"):
        import litellm

    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    # It would print prompts and raw errors. Every failure reaches the caller instead.
    logging.getLogger("LiteLLM").disabled = True
    return litellm
