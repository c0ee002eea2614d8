"""`[lint]`: which checks run."""

from pydantic import Field

from brain_pipeline.config.sections import Section


class LintSection(Section):
    nli_model: str = Field(default="cross-encoder/nli-deberta-v3-xsmall", min_length=1)
    """The model that judges whether two claims contradict each other; `none` switches that off."""
