"""DuckDB over a snapshot's Parquet files: connections, quoting, and results as Python values."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import duckdb

from brain_pipeline.schema.table import Table


def connect() -> duckdb.DuckDBPyConnection:
    """A database in memory that downloads no extension, spills to no folder and tells the time in UTC."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
    connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    return connection


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def typed_columns(table: Table) -> str:
    return ", ".join(f'"{column.name}"::{column.type} as "{column.name}"' for column in table.columns)


def read_parquet(files: Sequence[Path]) -> str:
    return f"read_parquet([{', '.join(map(literal, files))}], hive_partitioning = false, union_by_name = true)"


def select_from(table: Table, files: Sequence[Path]) -> str:
    """A query for a table's rows with their declared types. What was declared after the snapshot reads as null."""
    empty = "select " + ", ".join(f'null::{c.type} as "{c.name}"' for c in table.columns) + " where false"
    if not files:
        return empty
    names = ", ".join(f'null as "{name}"' for name in table.column_names)
    rows = f"from {read_parquet(files)} union all by name (select {names} where false)"
    return f"select {typed_columns(table)} from ({rows})"


def distinct_names(columns: Sequence[str]) -> list[str]:
    """A repeated name takes a number, as in `name_1`."""
    names: list[str] = []
    for name in columns:
        names.append(next(each for n in range(len(names) + 1) if (each := f"{name}_{n}" if n else name) not in names))
    return names


def rows_of(result: duckdb.DuckDBPyRelation) -> list[dict[str, Any]]:
    """Rows as Python values. JSON is parsed, and a time without a zone is in UTC, as the session is."""
    names, kinds = distinct_names(result.columns), list(map(str, result.types))
    readers = [_parsed if kind in ("JSON", "JSON[]") else _zoned if "TIMESTAMP" in kind else None for kind in kinds]
    return [
        {name: read(value) if read else value for name, read, value in zip(names, readers, row, strict=True)}
        for row in result.fetchall()
    ]


def _parsed(value: Any) -> Any:
    return list(map(_parsed, value)) if isinstance(value, list) else value and json.loads(value)


def _zoned(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.replace(tzinfo=value.tzinfo or UTC)
    if isinstance(value, dict):
        return {key: _zoned(item) for key, item in value.items()}
    return list(map(_zoned, value)) if isinstance(value, list | tuple) else value
