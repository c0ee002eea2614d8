"""Keeps what the steps of linking made last time, and puts in what the delta has them redo."""

from collections import defaultdict

import polars as pl

from brain_pipeline.lake.delta import Delta, DerivedDelta, Due, changed_rows
from brain_pipeline.schema.memo_tables import LINKING_HASHES, LINKING_TABLES
from brain_pipeline.schema.table import Table


class Memo:
    def __init__(self, delta: Delta | None = None) -> None:
        """Without a delta, everything is due."""
        self._delta, self.derived = delta, DerivedDelta.of(delta, LINKING_HASHES)
        self.sources = Due.everything()
        """The sources that came or went, or have other text or facts."""
        if delta:
            self.sources = Due.of(delta.sources) | Due.of(delta["extractions"].values("source_id"))
        self._parts: dict[str, list[pl.DataFrame]] = defaultdict(list)
        self.touched: dict[str, pl.Series] = {}
        """For each table that was patched: the values of its `split_by` whose rows are not last time's."""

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
        if self._delta is None or by is None:
            return pl.concat([rows.filter(~is_due), redone])
        due = rows.select(is_due).to_series()
        sums = (each.select(by, hash=each.hash_rows()).group_by(by).sum() for each in (rows.filter(due), redone))
        touched = changed_rows(*sums).values(by)
        self.touched[table.name] = pl.concat([self.touched.get(table.name, touched.clear()), touched])
        is_touched = pl.col(by).is_in(touched.implode())
        return pl.concat([rows.filter(~(due & rows.select(is_touched).to_series())), redone.filter(is_touched)])

    def earlier(self, table: Table) -> pl.DataFrame:
        return self._delta.earlier[table.name] if self._delta else table.frame()

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        stored = {name: pl.concat([table.frame(), *self._parts[name]]) for name, table in LINKING_TABLES.items()}
        return stored | {LINKING_HASHES.name: self.derived.hashes}
