"""`[lint]`: which checks run."""

from typing import Literal

from pydantic import Field

from brain_pipeline.config.sections import Section


class LintSection(Section):
    nli_model: str = Field(default="cross-encoder/nli-deberta-v3-xsmall", min_length=1)
    """The model that judges whether two claims contradict each other; `none` switches that off."""
    max_pairs: int = Field(default=500, ge=1)
    """How many new pairs of claims one compile gives that model. The rest wait for the next, and lint says so."""
    ask_llm: Literal["auto", "on", "off"] = "auto"
    """Whether the LLM judges the pairs of claims that the local models are unsure of. `auto` is on for `hybrid`."""
