"""The one delta: the rows that differ between two snapshots. All that works incrementally takes its work from here.

Snapshots share each file whose rows are unchanged, so only the other files are read.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import polars as pl

from brain_pipeline.lake.manifest import DataFile, Draft, Manifest
from brain_pipeline.lake.store import Lake
from brain_pipeline.lake.tables import FileRows

MOST_ROWS = 0.2
"""If a larger share of the rows has changed, starting again costs less than mending."""


class ChangedRows(NamedTuple):
    """A row that was altered is in both."""

    gone: pl.DataFrame
    come: pl.DataFrame

    def values(self, *columns: str) -> pl.Series:
        """The distinct values that these columns have in either."""
        return pl.concat([rows[column] for rows in self for column in columns]).drop_nulls().unique()

    def only(self, *columns: str) -> "ChangedRows":
        """What is left of the change if no other columns count."""
        return changed_rows(self.gone.select(columns), self.come.select(columns))


def changed_rows(before: pl.DataFrame, after: pl.DataFrame) -> ChangedRows:
    if before.is_empty() or after.is_empty():
        return ChangedRows(before, after)
    old, new = before.hash_rows(), after.hash_rows()
    return ChangedRows(before.filter(~old.is_in(new.implode())), after.filter(~new.is_in(old.implode())))


class Comparisons:
    """What one run has read and compared, for all its deltas and tables."""

    def __init__(self, lake: Lake) -> None:
        self.files, self._known = FileRows(lake), dict[tuple[tuple[str, ...], ...], ChangedRows]()

    def between(self, name: str, old: Sequence[DataFile], new: Sequence[DataFile]) -> ChangedRows:
        """How two lists of a table's files differ."""
        shared = {file.path for file in old} & {file.path for file in new}
        sides = [[file for file in files if file.path not in shared] for files in (old, new)]
        if (key := ((name,), *(tuple(file.path for file in files) for files in sides))) not in self._known:
            self._known[key] = changed_rows(*(self.files.read(name, files) for files in sides))
        return self._known[key]


class Delta:
    """From a snapshot to a later one, or to the draft of the next. Of a draft, ask only for the tables that it has."""

    def __init__(self, lake: Lake, before: Manifest, after: Draft, known: Comparisons | None = None) -> None:
        self.before, self._after, self._known = before, after, known or Comparisons(lake)

    @classmethod
    def since(
        cls, lake: Lake, snapshot_id: str | None, head: Manifest, known: Comparisons | None = None
    ) -> "Delta | None":
        """None if that snapshot is gone, or if what shows it is better made whole.

        To be asked for the same snapshot again is a repair, as a rollback may be, and a repair trusts nothing.
        """
        if snapshot_id is None or snapshot_id == head.id or head.restores or snapshot_id not in lake.ids():
            return None
        return cls(lake, lake.manifest(snapshot_id), head, known).if_small()

    def if_small(self) -> "Delta | None":
        return self if len(self.sources) <= max(1, MOST_ROWS * self._after.rows("sources")) else None

    def __getitem__(self, name: str) -> ChangedRows:
        return self._known.between(name, *(each.tables.get(name, []) for each in (self.before, self._after)))

    @cached_property
    def sources(self) -> pl.Series:
        """The ids of the sources that were added, removed or read anew."""
        return pl.concat([self[table].values("source_id") for table in ("sources", "chunks")]).unique()
