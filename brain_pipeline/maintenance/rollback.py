"""`rollback`: publishes a new snapshot over the files of an old one. The caller holds the lake's lock."""

from contextlib import suppress
from datetime import UTC, date, datetime

import polars as pl

from brain_pipeline.core.errors import DamageError
from brain_pipeline.lake.history import History
from brain_pipeline.lake.manifest import DataFile, Manifest
from brain_pipeline.lake.staging import discard_staging
from brain_pipeline.lake.store import START_AGAIN, Lake
from brain_pipeline.lake.tables import Frames, Tables, is_intact
from brain_pipeline.schema.reports import FileCounts
from brain_pipeline.schema.tables import TABLES


def restore(lake: Lake, name: str, run_id: str = "") -> Manifest:
    """It works when HEAD is damaged, which it repairs."""
    old = lake.manifest(History(lake).resolve(name))
    tables = old.tables | _histories(lake)
    for path in (lake.root / file.path for files in tables.values() for file in files):
        if not is_intact(path):
            raise DamageError(
                f"snapshot {old.id} needs {path}, which is missing or damaged. Nothing was changed. Restore the "
                f"file from a backup, choose a snapshot that `brain check` finds whole, or {START_AGAIN}."
            )
    files = FileCounts(failed=old.summary.files.failed, skipped=old.summary.files.skipped)
    manifest = old.model_copy(
        update={
            "id": lake.next_id(),
            "base": lake.head_id(),
            "restores": old.id,
            "published_at": datetime.now(UTC),
            "run_id": run_id,
            "tables": tables,
            "summary": old.summary.model_copy(update={"files": files}),
        }
    )
    lake.swap_head(manifest)
    discard_staging(lake)
    return manifest


def _histories(lake: Lake) -> dict[str, list[DataFile]]:
    """What happened stays on record: each history is taken from the newest snapshot that has it whole."""
    newest_first = History(lake).readable()[0][::-1]
    found = {}
    for name in (name for name, table in TABLES.items() if table.history):
        for manifest in newest_first:
            if name in manifest.tables and all(map(is_intact, lake.paths(manifest, name))):
                found[name] = manifest.tables[name]
                break
    return found


def changed_days(lake: Lake, restored: Manifest) -> list[date]:
    """The days whose rows differ from those of the snapshot that was replaced."""
    rows = [_chunks_by_day(Tables(lake, restored))]
    with suppress(DamageError):  # A rollback is how a damaged snapshot is mended, and then every day is reported.
        rows.append(_chunks_by_day(Tables(lake, lake.manifest(restored.base or ""))))
    return sorted(pl.concat(rows).unique(keep="none")["day"].unique())


def _chunks_by_day(tables: Frames) -> pl.DataFrame:
    sources = tables["sources"].select("source_id", "version_id", "rules_id", "day")
    return sources.join(tables["chunks"].select("source_id", "ordinal", "recipe_id"), on="source_id", how="left")
