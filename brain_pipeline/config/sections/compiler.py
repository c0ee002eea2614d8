"""`[compiler]`: how facts are extracted."""

from typing import Literal

from pydantic import Field

from brain_pipeline.config.sections import Section


class CompilerSection(Section):
    extractor: Literal["local", "rules"] = "local"
    """`local` is rules and the names model; `rules` needs no model."""
    names_model: str = Field(default="dslim/bert-base-NER", min_length=1)
    """The model that finds names for `local`: a Hugging Face name, with an optional `@revision`, or a folder."""
