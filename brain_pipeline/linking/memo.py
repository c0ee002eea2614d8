"""Lets a step of linking redo only the sources, patterns or keys whose input differs from the last snapshot's.

The step must treat each of them apart from the others, and read nothing of it but the rows that it had hashed.
"""

from collections import defaultdict

import polars as pl

from brain_pipeline.lake.delta import changed_rows
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.memo_tables import INPUT_HASHES, MEMO_TABLES
from brain_pipeline.schema.table import Table


class Memo:
    def __init__(self, earlier: Frames | None = None) -> None:
        """`earlier` is a snapshot of the same code and settings. Without one, everything counts as changed."""
        self._earlier = earlier or {name: table.frame() for name, table in MEMO_TABLES.items()}
        self._parts: dict[str, list[pl.DataFrame]] = defaultdict(list)

    def changed(self, step: str, by: str, *inputs: pl.DataFrame) -> pl.Series:
        """The values of the column `by` whose rows are not those of last time, with those that are gone."""
        rows = pl.concat(pl.DataFrame({"name": each[by], "hash": each.hash_rows()}) for each in inputs)
        summed = rows.group_by("name").agg(pl.sum("hash").reinterpret(signed=True))
        self._parts[INPUT_HASHES.name].append(now := INPUT_HASHES.conform(summed.with_columns(step=pl.lit(step))))
        return changed_rows(self._earlier[INPUT_HASHES.name].filter(step=step), now).values("name")

    def updated(self, step: str, table: Table, by: str, changed: pl.Series, redone: pl.DataFrame) -> pl.DataFrame:
        """All of a step's rows: those that were `redone` for the `changed` values of `by`, and last time's others."""
        kept = self._earlier[table.name].filter(~pl.col(by).is_in(changed.implode()), step=step)
        self._parts[table.name].append(rows := pl.concat([kept, table.conform(redone.with_columns(step=pl.lit(step)))]))
        return rows.drop("step")

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        return {name: pl.concat([table.frame(), *self._parts[name]]) for name, table in MEMO_TABLES.items()}
