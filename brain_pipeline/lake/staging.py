"""Work that is done and not yet published: the per-day stages' batches of sources, and the draft.

A batch holds whole rows of the per-source tables. The current corpus takes each source from the newest batch that
has its live version, and else from HEAD. Staging lies in a folder named after its base snapshot, so a HEAD that
has moved never sees it.
"""

import shutil
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from brain_pipeline.core.files import rename, temporary_beside, write_atomically
from brain_pipeline.lake.manifest import Draft, Manifest
from brain_pipeline.lake.store import Lake
from brain_pipeline.lake.tables import Frames, Tables, read_files, to_parquet
from brain_pipeline.schema.table import Table
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES
from brain_pipeline.schema.tables.extraction import EXTRACTIONS, REJECTS
from brain_pipeline.schema.tables.times import TIMES

PER_SOURCE = (SOURCES, CHUNKS, EXTRACTIONS, REJECTS, TIMES)
_HEAD = 0
_VERSIONS = SOURCES.only("source_id", "version_id")


class Staging:
    def __init__(self, lake: Lake, head: Manifest | None, published: Tables) -> None:
        self._folder = lake.staging / (head.id if head else "empty")
        self._published = published

    def add(self, batch: Frames) -> None:
        """Stage a batch, all of it or none. It makes any draft out of date."""
        target = self._folder / f"{max(self._batches(), default=_HEAD) + 1:06}"
        temporary = temporary_beside(target)
        for table in PER_SOURCE:
            frame = table.conform(batch[table.name]) if table.name in batch else table.frame()
            write_atomically(temporary / f"{table.name}.parquet", to_parquet(frame))
        self._draft_file.unlink(missing_ok=True)
        rename(temporary, target)

    def current(self, live: pl.DataFrame, *tables: Table) -> dict[str, pl.DataFrame]:
        """Rows for those of the `live` versions (source_id, version_id) that are staged or published."""
        layers = [_HEAD, *self._batches()]
        held = pl.concat(self._read(n, _VERSIONS).with_columns(layer=n) for n in layers)
        is_live = held.drop("layer").hash_rows().is_in(live.select(_VERSIONS.column_names).hash_rows().implode())
        is_newest = pl.lit(is_live) & pl.when(is_live).then(pl.col("source_id").hash()).is_last_distinct()
        held = held.with_columns(is_newest=is_newest)
        # Naming what a layer has lost, and not what it keeps, lets nearly all of HEAD's rows stay where they are.
        lost = held.filter(is_newest=False)
        is_kept = {
            n: ~pl.col("source_id").is_in(lost.filter(layer=n)["source_id"].implode())
            for n in sorted(held["layer"].filter(held["is_newest"]).unique())
        }
        return {
            table.name: pl.concat([table.frame(), *(self._read(n, table).filter(kept) for n, kept in is_kept.items())])
            for table in tables
        }

    def versions(self) -> pl.DataFrame:
        """The `source_id` and `version_id` of all that is staged."""
        return pl.concat([_VERSIONS.frame(), *(self._read(n, _VERSIONS) for n in self._batches())]).unique()

    def touched(self, live: pl.DataFrame) -> pl.Series:
        """The ids of the sources whose `current` rows may not be HEAD's."""
        lost = self._read(_HEAD, _VERSIONS).join(live, on=["source_id", "version_id"], how="anti")
        return pl.concat([lost, self.versions()])["source_id"]

    def keep_only(self, versions: pl.DataFrame) -> Frames:
        """Make one batch of these staged versions, and remove all else: other rows, the draft, other bases' work."""
        kept = self.current(versions, *PER_SOURCE)
        self.add(kept)
        _remove(self._folder / f"{n:06}" for n in self._batches()[:-1])
        _remove(folder for folder in self._folder.parent.glob("*") if folder != self._folder)
        return kept

    def serving_recipes(self, keys: pl.Series) -> pl.DataFrame:
        """The `text_key` and `recipe_id` of each recipe that has served one of these texts, the latest first."""
        layers = [_HEAD, *self._batches()]
        served = pl.concat(self._read(n, CHUNKS.only("text_key", "recipe_id")) for n in layers).drop_nulls()
        return (
            served.filter(pl.col("text_key").is_in(keys.implode())).reverse().unique(keep="first", maintain_order=True)
        )

    def draft(self) -> Draft | None:
        return Draft.model_validate_json(self._draft_file.read_bytes()) if self._draft_file.exists() else None

    def save_draft(self, draft: Draft) -> None:
        write_atomically(self._draft_file, draft.model_dump_json())

    @property
    def _draft_file(self) -> Path:
        return self._folder / "draft.json"

    def _batches(self) -> list[int]:
        return sorted(int(path.name) for path in self._folder.glob("[0-9]*"))

    def _read(self, layer: int, table: Table) -> pl.DataFrame:
        if layer == _HEAD:
            return self._published[table.name].select(table.column_names)
        path = self._folder / f"{layer:06}" / f"{table.name}.parquet"
        # A batch that an earlier release staged has no times. Its sources are extracted again.
        return table.frame() if table.name == TIMES.name and not path.exists() else read_files(table, [path])


def discard_staging(lake: Lake) -> None:
    _remove(lake.staging.glob("*"))


def _remove(paths: Iterable[Path]) -> None:
    """Each folder is renamed first, so that a kill leaves no half of a batch to be read."""
    for path in list(paths):
        rename(path, aside := temporary_beside(path))
        shutil.rmtree(aside) if aside.is_dir() else aside.unlink()
