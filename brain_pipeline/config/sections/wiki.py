"""`[wiki]`: how pages are written."""

from typing import Literal

from brain_pipeline.config.sections import Section


class WikiSection(Section):
    synthesis: bool = False
    """Whether `compiler.llm_model` writes where each thing and period stands. If not, a page opens with a quote."""
    period: Literal["month", "week"] = "month"
    """The time that a period's page covers, and by which a history is grouped."""
    copy_sources: bool = True
    """Whether each source's text is copied into the wiki. If not, quotes link to your own notes in the vault."""
