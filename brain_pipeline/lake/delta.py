"""The one delta: the rows that differ between two snapshots. All that works incrementally takes its work from here.

Snapshots share each file whose rows are unchanged, so only the other files are read.
"""

from functools import cached_property
from typing import NamedTuple

import polars as pl

from brain_pipeline.lake.manifest import Draft, Manifest
from brain_pipeline.lake.store import Lake
from brain_pipeline.lake.tables import STORED_TABLES, read_files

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


Comparisons = dict[tuple[frozenset[str], frozenset[str]], ChangedRows]
"""By the files that went and those that came. A file's name is its digest, so an entry never goes out of date."""


class Delta:
    """From a snapshot to a later one, or to the draft of the next. Of a draft, ask only for the tables that it has."""

    def __init__(self, lake: Lake, before: Manifest, after: Draft, known: Comparisons | None = None) -> None:
        self._lake, self.before, self._after = lake, before, after
        self._known = {} if known is None else known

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
        old, new = (frozenset(file.path for file in each.tables.get(name, ())) for each in (self.before, self._after))
        if old == new:
            return ChangedRows(*[STORED_TABLES[name].frame()] * 2)
        if (files := (old - new, new - old)) not in self._known:
            paths = ([self._lake.root / path for path in sorted(some)] for some in files)
            self._known[files] = changed_rows(*(read_files(STORED_TABLES[name], some) for some in paths))
        return self._known[files]

    @cached_property
    def sources(self) -> pl.Series:
        """The ids of the sources that were added, removed or read anew."""
        return pl.concat([self[table].values("source_id") for table in ("sources", "chunks")]).unique()
