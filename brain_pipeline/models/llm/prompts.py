"""What is asked, of which model, and how large it is."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from brain_pipeline.core.hashing import digest

EMBEDDING = "embedding"
FRAMING_TOKENS = 400
"""The most that a chat template, or a provider's wrapping of a schema, is taken to add to a prompt."""


class Endpoint(NamedTuple):
    model: str
    """A litellm name, such as `ollama_chat/qwen3.5:9b`."""
    api_base: str | None = None

    def __str__(self) -> str:
        return f"{self.model} at {self.api_base}" if self.api_base else self.model

    @property
    def is_ollama(self) -> bool:
        return self.model.startswith(("ollama/", "ollama_chat/"))


class Size(NamedTuple):
    prompt_tokens: int
    completion_tokens: int
    reasoning_tokens: int = 0
    """The part of the completion that is thought, and no reply."""

    @classmethod
    def total(cls, sizes: "Iterable[Size]") -> "Size":
        return cls(*map(sum, zip(cls(0, 0), *sizes, strict=True)))


class CallInfo(NamedTuple):
    """What the ledger knows of a request before it is sent."""

    purpose: str
    guess: Size
    """From its text alone, before any calibration."""
    most: Size
    prompt_version: str | None = None

    @property
    def is_chat(self) -> bool:
        """An embedding has no reply to grow, and is never split, so the bound on the estimate is not for it."""
        return self.purpose != EMBEDDING


@dataclass(frozen=True)
class Prompt:
    purpose: str
    """One word for `llm_calls`, such as `extraction` or `answer`."""
    instructions: str
    """The part that is the same for every call. It is sent first, so that providers can cache it."""
    text: str
    schema: Mapping[str, Any] | None = None
    """The reply's JSON schema. Some servers refuse one, so the instructions must describe the reply too."""
    expected_tokens: int = 200
    """The reply's likely length, for the estimate."""
    text_keys: tuple[str, ...] = ()
    """Those of the chunks that the text draws on. `gc` erases a stored reply when one of them is gone, or if none."""
    version: str | None = None
    """The label of the instructions, for `llm_calls`."""

    @property
    def key(self) -> str:
        """What its reply is stored under."""
        return f"{'+'.join(sorted(set(self.text_keys)))}#{digest(self.instructions, self.text, self.schema)}"

    @property
    def parts(self) -> list[str]:
        return [self.instructions, self.text, json.dumps(self.schema) if self.schema else ""]

    @property
    def size(self) -> Size:
        return Size(sum(map(estimate_tokens, self.parts)), self.expected_tokens)


def estimate_tokens(text: str) -> int:
    """Four ASCII characters to a token, and three bytes of any other script. No tokenizer fits every model."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / 4 + (len(text.encode(errors="replace")) - plain) / 3)


def most_tokens(texts: Sequence[str]) -> int:
    """A bound for the cost cap: no token is shorter than a byte."""
    return sum(len(text.encode(errors="replace")) for text in texts) + FRAMING_TOKENS
