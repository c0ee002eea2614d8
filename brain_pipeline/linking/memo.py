"""Lets a step of linking redo only the sources, keys or nodes whose input differs from the last snapshot's.

The step must treat each of them apart from the others, and read nothing of it but the rows that it had hashed.
"""

from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from brain_pipeline.core.hashing import digest
from brain_pipeline.lake.delta import ChangedRows, changed_rows
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.memo_tables import INPUT_HASHES, LINKING_TABLES
from brain_pipeline.schema.table import Table

BUCKETS = 4096
"""Sources, keys or nodes are hashed by the bucket that they fall in, so that the stored hashes stay few."""


@dataclass(frozen=True)
class Due:
    """The sources, keys or nodes to redo: all that share a bucket with one whose rows have changed."""

    buckets: pl.Series

    def has(self, value: str | pl.Expr) -> pl.Expr:
        """Of a row: whether a column's or an expression's value is due."""
        return _bucket(pl.col(value) if isinstance(value, str) else value).is_in(self.buckets.implode())

    def plus(self, values: pl.Series) -> "Due":
        return Due(pl.concat([self.buckets, pl.select(_bucket(pl.lit(values))).to_series()]))


def _bucket(value: pl.Expr) -> pl.Expr:
    return (value.hash() % BUCKETS).cast(pl.Int64)


class Memo:
    def __init__(self, earlier: Frames | None = None) -> None:
        """`earlier` is a snapshot of the same code and settings. Without one, everything counts as changed."""
        self._earlier = earlier
        self._parts: dict[str, list[pl.DataFrame]] = defaultdict(list)
        self.touched: dict[str, pl.Series] = {}
        """For each table that was patched: the values of its `split_by` whose rows are not last time's."""

    def due(self, step: str, by: str, *inputs: pl.DataFrame, setting: object = None) -> Due:
        """The values of the column `by` whose rows are not those of last time, with those that are gone.

        All are due when the step's `setting` has changed.
        """
        seed = int(digest(setting)[:8], 16)
        rows = pl.concat(each.select(bucket=_bucket(pl.col(by)), hash=each.hash_rows(seed)) for each in inputs)
        summed = rows.rechunk().group_by("bucket").agg(pl.sum("hash").reinterpret(signed=True))
        return Due(self.store_and_compare(step, INPUT_HASHES, summed).values("bucket"))

    def store_and_compare(self, step: str, table: Table, rows: pl.DataFrame) -> ChangedRows:
        """Store a step's rows, and tell how they differ from last time's."""
        self._parts[table.name].append(now := table.conform(rows.with_columns(step=pl.lit(step))))
        return changed_rows(self.earlier(table).filter(step=step), now)

    def patch_and_store(
        self, table: Table, is_due: pl.Expr, redone: pl.DataFrame, step: str | None = None
    ) -> pl.DataFrame:
        """Store and return the `patched` rows of a table of the memo, or one step's of a table that several share."""
        rows = self.earlier(table)
        if step:
            rows, redone = rows.filter(step=step), redone.with_columns(step=pl.lit(step))
        self._parts[table.name].append(rows := self.patched(table, is_due, redone, rows))
        return rows.drop("step", strict=False)

    def patched(
        self, table: Table, is_due: pl.Expr, redone: pl.DataFrame, rows: pl.DataFrame | None = None
    ) -> pl.DataFrame:
        """Last time's table, or these `rows` of it, with the rows that were `redone` in place of those that are due.

        Most come out as they were, as a hub's quotes do. They stay where they are, so their files are left alone.
        """
        rows, redone, by = self.earlier(table) if rows is None else rows, table.conform(redone), table.split_by
        if self._earlier is None or by is None:
            return pl.concat([rows.filter(~is_due), redone])
        due = rows.select(is_due).to_series()
        sums = (each.select(by, hash=each.hash_rows()).group_by(by).sum() for each in (rows.filter(due), redone))
        touched = changed_rows(*sums).values(by)
        self.touched[table.name] = pl.concat([self.touched.get(table.name, touched.clear()), touched])
        is_touched = pl.col(by).is_in(touched.implode())
        return pl.concat([rows.filter(~(due & rows.select(is_touched).to_series())), redone.filter(is_touched)])

    def earlier(self, table: Table) -> pl.DataFrame:
        return table.frame() if self._earlier is None else self._earlier[table.name]

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        return {name: pl.concat([table.frame(), *self._parts[name]]) for name, table in LINKING_TABLES.items()}
