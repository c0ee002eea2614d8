"""One module for each table of config.toml. A field's docstring is what `brain config` and the docs show."""

from pydantic import ConfigDict

from brain_pipeline.core.field_docs import DocumentedModel


class Section(DocumentedModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)
