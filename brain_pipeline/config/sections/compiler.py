"""`[compiler]`: how facts are extracted, and what an LLM may cost."""

import re
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from brain_pipeline.config.sections import Section
from brain_pipeline.core.cluster import Cluster


class Price(Section):
    """US dollars per million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)


class CompilerSection(Section):
    extractor: Literal["local", "rules", "llm", "hybrid"] = "local"
    """`local` uses the names model, `rules` none, `llm` uses `llm_model`, and `hybrid` only where `local` is unsure."""
    names_model: str = Field(default="dslim/bert-base-NER", min_length=1)
    """The model that finds names for `local`: a Hugging Face name, with an optional `@revision`, or a folder."""
    llm_model: str | None = Field(default=None, min_length=1)
    """A litellm name, such as `ollama_chat/qwen3.5:9b`. Its key comes from the environment."""
    llm_api_base: str | None = None
    """The server's address, if it is not the provider's own, such as `http://127.0.0.1:8080/v1`."""
    prompt_version: str = Field(default="v1", min_length=1, max_length=100)
    """Any label. A file `prompts/<label>.md` in the brain replaces the built-in instructions."""
    max_cost_usd: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """The most that one command, night or backfill may spend."""
    max_llm_calls: int | None = Field(default=None, ge=0)
    """The most requests that one command, night or backfill may send, retries included."""
    concurrency: int = Field(default=8, ge=1, le=256)
    """How many requests may be under way at once."""
    cluster: str | None = None
    """A Dask scheduler's address, such as `tcp://10.0.0.5:8786`. Its workers then parse, extract and embed."""
    cluster_wait_s: float = Field(default=60, gt=0, allow_inf_nan=False)
    """How long to wait while the cluster has no worker."""
    llm_prices: dict[str, Price] = {}
    """Dollars per million tokens, where litellm's list is silent or wrong: `{"MODEL" = {input = 1, output = 4}}`."""
    llm_timeout_s: float = Field(default=300, gt=0, allow_inf_nan=False)
    """How long to wait for one reply."""
    llm_max_output_tokens: int = Field(default=4096, ge=1)
    """The longest reply, a reasoning model's thoughts included."""
    llm_reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = None
    """How long a reasoning model may think, from `none` to `xhigh`. Unset, it is the model's own default."""
    llm_pack_tokens: int = Field(default=1000, ge=1)
    """Small chunks share a call, up to this much text. At 1, each has its own."""
    ollama_context_tokens: int = Field(default=8192, ge=1)
    """The context that Ollama is asked for. It must hold the prompt and the longest reply."""

    @property
    def workers(self) -> Cluster | None:
        return Cluster(self.cluster, self.cluster_wait_s) if self.cluster else None

    @field_validator("llm_api_base")
    @classmethod
    def _is_plain_address(cls, value: str | None) -> str | None:
        if value is not None:
            parts = urlsplit(value)
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError("it should start with http:// or https:// and name a host")
            if parts.username is not None:
                raise ValueError("it should hold no user or password, since secrets come from the environment")
        return value

    @field_validator("cluster")
    @classmethod
    def _is_scheduler_address(cls, value: str | None) -> str | None:
        if value is not None and not re.fullmatch(r"((tcp|tls|wss?)://)?[^\s/@]+:\d+", value):
            raise ValueError("it should name a host and a port")
        return value

    @field_validator("prompt_version", mode="before")
    @classmethod
    def _number_as_label(cls, value: object) -> object:
        return str(value) if type(value) in (int, float) else value
