"""The one delta: the rows that differ between two snapshots. The graph and its outputs take their work from it.

`Delta` compares stored tables. Snapshots share each file whose rows are unchanged, so only the other files are read.
`DerivedDelta` carries it on to the rows that a step derives from those tables, of which only hashes are stored.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from brain_pipeline.core.hashing import digest
from brain_pipeline.lake.manifest import DataFile, Draft, Manifest
from brain_pipeline.lake.store import Lake
from brain_pipeline.lake.tables import FileRows, Frames, Tables
from brain_pipeline.schema.memo_tables import HASHES
from brain_pipeline.schema.table import Table

BUCKETS = 4096
"""Sources, names or nodes can be hashed by the bucket that they fall in, so that few hashes are stored."""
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
        self.earlier: Frames = Tables(lake, before, files=self._known.files)
        """The tables of `before`, from which a stage keeps the rows that it need not redo."""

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


@dataclass(frozen=True)
class Due:
    """The sources, names or nodes to redo: all that share a bucket with one whose rows have changed."""

    buckets: pl.Series

    @classmethod
    def of(cls, values: pl.Series) -> "Due":
        return cls(pl.select(_bucket(pl.lit(values))).to_series())

    @classmethod
    def everything(cls) -> "Due":
        return cls(pl.int_range(BUCKETS, eager=True))

    def __or__(self, other: "Due") -> "Due":
        return Due(pl.concat([self.buckets, other.buckets]))

    def has(self, value: str | pl.Expr) -> pl.Expr:
        """Of a row: whether a column's or an expression's value is due."""
        return _bucket(pl.col(value) if isinstance(value, str) else value).is_in(self.buckets.implode())


class DerivedDelta:
    """Which sources, names, nodes or pages have other derived rows than last time.

    One source can change what a name means in another, and no stored table shows that. So each step hands its input
    over, and is told which keys to redo. Its result for a key may depend only on the rows that it passed for that key.
    """

    def __init__(self, earlier: pl.DataFrame | None = None) -> None:
        """`earlier` is last time's `hashes`. Without it, everything has changed."""
        self._earlier, self._now = HASHES.frame() if earlier is None else earlier, dict[str, pl.DataFrame]()

    @classmethod
    def of(cls, delta: Delta | None, table: Table) -> "DerivedDelta":
        """For a stage, which writes its `hashes` to this table."""
        return cls(delta.earlier[table.name] if delta else None)

    def changed(
        self,
        step: str,
        by: str | pl.Expr,
        *inputs: pl.DataFrame,
        setting: object = None,
        skipped: pl.Series | None = None,
    ) -> pl.Series:
        """The values of `by` whose rows came, went or differ; all, if `setting` has changed.

        The `skipped` values are known to be unchanged, so their rows were not derived. They keep last time's hashes.
        """
        if step in self._now:
            raise AssertionError(f"two steps are called {step}, and would share their hashes. Rename one.")
        seed = int(digest(setting)[:8], 16)
        rows = pl.concat(each.select(key=by, hash=each.hash_rows(seed)) for each in inputs).rechunk()
        now = rows.group_by("key").agg(pl.sum("hash").reinterpret(signed=True)).cast({"key": pl.String})
        before = self._earlier.filter(step=step).drop("step")
        is_skipped = pl.lit(False) if skipped is None else pl.col("key").is_in(skipped.implode())
        self._now[step] = pl.concat([before.filter(is_skipped), now])
        return changed_rows(before.filter(~is_skipped), now).values("key").cast(rows["key"].dtype)

    def due(self, step: str, by: str, *inputs: pl.DataFrame, setting: object = None) -> Due:
        """As `changed`, but by bucket: for values that are many, and each cheap to redo."""
        return Due(self.changed(step, _bucket(pl.col(by)), *inputs, setting=setting))

    def forget(self, step: str, values: Collection[str]) -> None:
        """For values that have changed, and whose work was not done."""
        self._now[step] = self._now[step].filter(~pl.col("key").is_in(list(values)))

    @property
    def hashes(self) -> pl.DataFrame:
        """To be stored with the steps' results."""
        steps = (HASHES.conform(rows.with_columns(step=pl.lit(step))) for step, rows in self._now.items())
        return pl.concat([HASHES.frame(), *steps])


def _bucket(value: pl.Expr) -> pl.Expr:
    return (value.hash() % BUCKETS).cast(pl.Int64)
