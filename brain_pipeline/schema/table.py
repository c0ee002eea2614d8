"""How a table is declared. Dataframe schemas, audits and the data dictionary all derive from a declaration."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl


class Type(StrEnum):
    """A column's type, spelled as DuckDB spells it."""

    TEXT = "VARCHAR"
    INTEGER = "BIGINT"
    NUMBER = "DOUBLE"
    BOOLEAN = "BOOLEAN"
    DAY = "DATE"
    TIME = "TIMESTAMPTZ"
    JSON = "JSON"
    TEXTS = "VARCHAR[]"
    SPANS = "STRUCT(kind VARCHAR, char_start BIGINT, char_end BIGINT, target VARCHAR)[]"


@dataclass(frozen=True)
class Column:
    name: str
    type: Type
    meaning: str
    nullable: bool = False
    references: str | None = None
    """`table.column`, where each value must also stand."""
    of_run: bool = False
    """Describes a run, so it may differ between two equal builds and never makes a snapshot."""


@dataclass(frozen=True)
class Table:
    name: str
    grain: str
    key: tuple[str, ...]
    """Unique, and the order of the rows in a file."""
    columns: tuple[Column, ...]
    split_by: str | None = None
    """The column whose hash chooses a row's file, so that an edit rewrites few files."""
    row_weight: int = 1
    """How many ordinary rows one of its rows counts for in a file's size."""
    history: bool = False
    """Rows accumulate, and describe no state of the graph."""

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    def only(self, *names: str) -> "Table":
        """The same table with fewer columns, for a reader that needs no more."""
        return replace(self, columns=tuple(column for column in self.columns if column.name in names))

    @cached_property
    def schema(self) -> "pl.Schema":
        import polars as pl

        span = pl.Struct({"kind": pl.String, "char_start": pl.Int64, "char_end": pl.Int64, "target": pl.String})
        types: dict[Type, pl.DataType] = {
            Type.TEXT: pl.String(),
            Type.INTEGER: pl.Int64(),
            Type.NUMBER: pl.Float64(),
            Type.BOOLEAN: pl.Boolean(),
            Type.DAY: pl.Date(),
            Type.TIME: pl.Datetime("us", "UTC"),
            Type.JSON: pl.String(),
            Type.TEXTS: pl.List(pl.String),
            Type.SPANS: pl.List(span),
        }
        return pl.Schema({column.name: types[column.type] for column in self.columns})

    def frame(self, rows: Iterable[Mapping[str, Any]] = ()) -> "pl.DataFrame":
        """Build the table from rows in one step. A column that a row leaves out is null."""
        import polars as pl
        import pyarrow as pa

        if not (listed := list(rows)):
            return self._empty.clone()
        return pl.DataFrame(pa.Table.from_pylist(listed, schema=self._empty.to_arrow().schema))

    @cached_property
    def _empty(self) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame(schema=self.schema)

    def conform(self, frame: "pl.DataFrame") -> "pl.DataFrame":
        """Keep the declared columns, in order and with their types. One that the frame lacks is null."""
        import polars as pl

        if frame.schema == self.schema:
            return frame
        return frame.select(
            (pl.col(name) if name in frame.columns else pl.repeat(None, pl.len())).cast(dtype).alias(name)
            for name, dtype in self.schema.items()
        )
