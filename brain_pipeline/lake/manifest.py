"""A snapshot's manifest: its files, and the few figures that can then be known without opening any."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict

from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.plurals import counted
from brain_pipeline.schema.reports import FileCounts

FORMAT_VERSION = 1
RULES_RECIPE = "rules"
"""The recipe id of a chunk that no model was asked about."""
NO_RECIPE = "none"
"""The recipe id of a chunk of graph records. No model reads one, so it is never stale."""


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class DataFile(_Stored):
    path: str
    """From the lake's root. The file's name is the digest of its bytes."""
    rows: int
    rows_digest: str
    """Tells equal rows without writing them. It leaves out the columns that describe a run."""


class RecipeUse(_Stored):
    recipe: dict[str, Any]
    chunks: int
    old_chunks: int = 0
    """Those of them that were kept from an earlier parser. They are stale whatever the recipe."""


class Summary(_Stored):
    files: FileCounts = FileCounts()
    """Against the snapshot that this one was built on."""
    folders: dict[str, int] = {}
    """The number of sources in each source folder."""
    recipes: dict[str, RecipeUse] = {}
    pending_chunks: int = 0
    findings: dict[str, int] = {}
    warnings: list[str] = []

    def stale_chunks(self, recipe_id: str) -> int:
        current = (recipe_id, NO_RECIPE)
        return sum(use.old_chunks if used in current else use.chunks for used, use in self.recipes.items())

    def refuse_unreadable(self) -> None:
        if failed := self.files.failed:
            details = "".join(f"\n  {warning}" for warning in self.warnings)
            raise BrainError(f"{failed} of the files cannot be read, so --strict publishes nothing.{details}")


class Draft(_Stored):
    """Tables that are written and not yet published."""

    base: str | None
    """The snapshot that was HEAD when they were built."""
    inputs: str
    """A digest of the sources, settings, code and journal that they were built from."""
    version: str = ""
    """The same for the code and the settings alone. A build of the same version may take over their rows."""
    journal_seq: int
    tables: dict[str, list[DataFile]]
    summary: Summary

    def rows(self, table: str) -> int:
        return sum(file.rows for file in self.tables.get(table, []))


class Manifest(Draft):
    format_version: int = FORMAT_VERSION
    id: str
    published_at: datetime
    run_id: str
    restores: str | None = None
    """For a rollback, the snapshot whose tables it brought back."""


def stale_notice(chunks: int) -> str:
    return (
        f"Facts extracted with other settings, or by an earlier release, still serve {counted(chunks, 'chunk')}. "
        "`brain backfill` redoes them; with an LLM, `--dry-run` prices that first."
    )
