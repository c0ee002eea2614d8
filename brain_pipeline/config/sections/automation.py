"""`[automation]`: what Dagster's daemon does for this brain while `brain ui` runs."""

from pydantic import Field

from brain_pipeline.config.sections import Section


class AutomationSection(Section):
    watch: bool = True
    """Compile when files have changed."""
    settle_seconds: int = Field(default=30, ge=0)
    """How long files must stay unchanged before that, so that a copy in progress is not compiled."""
    nightly: bool = True
    """Take part in the nightly run."""
