"""Which parameters a server takes. litellm knows that of listed models; the rest is learned from refusals."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from brain_pipeline.config.sections.compiler import CompilerSection
from brain_pipeline.models.llm.prompts import Endpoint, Prompt

RETRY_TEMPERATURE = 0.4
"""The first attempt is made at 0, where a second one would only repeat it."""

# From Gemini 3 on, a low temperature is accepted, and can make the model loop.
_KEEPS_ITS_TEMPERATURE = re.compile(r"gemini-(?![12]\.)")


@dataclass(frozen=True)
class Dialect:
    reply_format: Literal["json_schema", "json_object", "text"] = "json_schema"
    takes_temperature: bool = True
    limit_name: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"

    def after(self, outcome: str) -> "Dialect":
        """What to try after a request ended so. It is the same if the fault is no refusal, or nothing is left."""
        match outcome:
            case "schema_refused":
                return replace(self, reply_format="json_object" if self.reply_format == "json_schema" else "text")
            case "temperature_refused":
                return replace(self, takes_temperature=False)
            case "max_tokens_refused":
                return replace(self, limit_name="max_completion_tokens")
        return self

    def parameters(self, to: Endpoint, prompt: Prompt, settings: CompilerSection, *, is_retry: bool) -> dict[str, Any]:
        """For litellm, which translates them for the provider."""
        options: dict[str, Any] = {self.limit_name: settings.llm_max_output_tokens}
        if effort := settings.llm_reasoning_effort:
            options["reasoning_effort"] = effort
        if self.takes_temperature and effort in (None, "none") and not _KEEPS_ITS_TEMPERATURE.search(to.model):
            options["temperature"] = RETRY_TEMPERATURE if is_retry else 0.0
        if prompt.schema and self.reply_format != "text":
            options["response_format"] = {"type": self.reply_format}
            if self.reply_format == "json_schema":
                options["response_format"]["json_schema"] = {"name": "reply", "schema": prompt.schema}
        if to.is_ollama:
            # The `ollama/` route never reports a cut-off reply.
            options["model"] = f"ollama_chat/{to.model.partition('/')[2]}"
            options["num_ctx"] = settings.ollama_context_tokens
        return options
