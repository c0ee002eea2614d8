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


@dataclass(frozen=True)
class Due:
    """The sources, keys or nodes to redo. Only their hashes are known, since some of them are gone."""

    hashes: pl.Series

    def has(self, value: str | pl.Expr) -> pl.Expr:
        """Of a row: whether a column's or an expression's value is due."""
        column = pl.col(value) if isinstance(value, str) else value
        return column.hash().reinterpret(signed=True).is_in(self.hashes.implode())

    def plus(self, values: pl.Series) -> "Due":
        return Due(pl.concat([self.hashes, values.hash().reinterpret(signed=True)]))


class Memo:
    def __init__(self, earlier: Frames | None = None) -> None:
        """`earlier` is a snapshot of the same code and settings. Without one, everything counts as changed."""
        self._earlier = earlier
        self._parts: dict[str, list[pl.DataFrame]] = defaultdict(list)

    def due(self, step: str, by: str, *inputs: pl.DataFrame, setting: object = None) -> Due:
        """The values of the column `by` whose rows are not those of last time, with those that are gone.

        All are due when the step's `setting` has changed.
        """
        seed = int(digest(setting)[:8], 16)
        rows = pl.concat(pl.DataFrame({"name_hash": each[by].hash(), "hash": each.hash_rows(seed)}) for each in inputs)
        summed = rows.rechunk().group_by("name_hash").sum().select(pl.all().reinterpret(signed=True))
        return Due(self.changed(step, INPUT_HASHES, summed).values("name_hash"))

    def changed(self, step: str, table: Table, rows: pl.DataFrame) -> ChangedRows:
        """Store a step's rows, and tell how they differ from last time's."""
        self._parts[table.name].append(now := table.conform(rows.with_columns(step=pl.lit(step))))
        return changed_rows(self.earlier(table).filter(step=step), now)

    def updated(self, step: str, table: Table, is_due: pl.Expr, redone: pl.DataFrame) -> pl.DataFrame:
        """Store and return all of a step's rows: those that were `redone`, and last time's that are not due."""
        rows = self.patched(table, is_due | (pl.col("step") != step), redone.with_columns(step=pl.lit(step)))
        self._parts[table.name].append(rows)
        return rows.drop("step")

    def patched(self, table: Table, is_due: pl.Expr, redone: pl.DataFrame) -> pl.DataFrame:
        """Last time's table, with the rows that were `redone` in place of those that are due."""
        return pl.concat([self.earlier(table).filter(~is_due), table.conform(redone)])

    def earlier(self, table: Table) -> pl.DataFrame:
        return table.frame() if self._earlier is None else self._earlier[table.name]

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        return {name: pl.concat([table.frame(), *self._parts[name]]) for name, table in LINKING_TABLES.items()}
