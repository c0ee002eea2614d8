"""`[search]`: how passages are found."""

from pydantic import Field

from brain_pipeline.config.sections import Section


class SearchSection(Section):
    embedder: str = Field(default="Xenova/all-MiniLM-L6-v2", min_length=1)
    """The model that embeds passages; `none` switches vectors off."""
