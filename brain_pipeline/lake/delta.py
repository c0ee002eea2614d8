"""The one delta: the rows that differ between two snapshots. All that works incrementally takes its work from here.

Snapshots share each file whose rows are unchanged, so only the other files are read.
"""

from functools import cached_property
from typing import NamedTuple

import polars as pl

from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.store import Lake
from brain_pipeline.lake.tables import read_files
from brain_pipeline.schema.tables import TABLES

MOST_ROWS = 0.2
"""If a larger share of the rows has changed, starting again costs less than mending."""


class ChangedRows(NamedTuple):
    """A row that was altered is in both."""

    gone: pl.DataFrame
    come: pl.DataFrame

    def values(self, *columns: str) -> pl.Series:
        """The distinct values that these columns have in either."""
        return pl.concat([rows[column] for rows in self for column in columns]).drop_nulls().unique()


def changed_rows(before: pl.DataFrame, after: pl.DataFrame) -> ChangedRows:
    old, new = before.hash_rows(), after.hash_rows()
    return ChangedRows(before.filter(~old.is_in(new.implode())), after.filter(~new.is_in(old.implode())))


class Delta:
    def __init__(self, lake: Lake, before: Manifest, after: Manifest) -> None:
        self._lake, self.before, self.after = lake, before, after
        self._rows: dict[str, ChangedRows] = {}

    @classmethod
    def since(cls, lake: Lake, snapshot_id: str | None, head: Manifest) -> "Delta | None":
        """None if that snapshot is gone, or if what shows it is better made whole.

        To be asked for the same snapshot again is a repair, as a rollback may be, and a repair trusts nothing.
        """
        if snapshot_id is None or snapshot_id == head.id or head.restores or snapshot_id not in lake.ids():
            return None
        delta = cls(lake, lake.manifest(snapshot_id), head)
        return delta if len(delta.sources) <= max(1, MOST_ROWS * head.rows("sources")) else None

    def __getitem__(self, table: str) -> ChangedRows:
        if table not in self._rows:
            old, new = (set(self._lake.paths(each, table)) for each in (self.before, self.after))
            gone, come = (read_files(TABLES[table], sorted(files)) for files in (old - new, new - old))
            self._rows[table] = changed_rows(gone, come) if old != new else ChangedRows(gone, come)
        return self._rows[table]

    @cached_property
    def sources(self) -> pl.Series:
        """The ids of the sources that were added, removed or read anew."""
        return pl.concat([self[table].values("source_id") for table in ("sources", "chunks")]).unique()
