"""`[wiki]`: how pages are written."""

from brain_pipeline.config.sections import Section


class WikiSection(Section):
    synthesis: bool = False
    """Whether `compiler.llm_model` writes each page's lead from the evidence. If not, the lead is a quote."""
