"""DuckDB over a snapshot's Parquet files."""

from collections.abc import Sequence
from pathlib import Path

import duckdb

from brain_pipeline.schema.table import Table


def connect() -> duckdb.DuckDBPyConnection:
    """A database in memory that downloads no extension, spills to no folder and tells the time in UTC."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
    connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    return connection


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def select_from(table: Table, files: Sequence[Path]) -> str:
    """A query for a table's rows with their declared types. A snapshot from before the table gives none."""
    if not files:
        return "select " + ", ".join(f'null::{c.type} as "{c.name}"' for c in table.columns) + " where false"
    columns = ", ".join(f'"{column.name}"::{column.type} as "{column.name}"' for column in table.columns)
    paths = ", ".join(literal(path) for path in files)
    return f"select {columns} from read_parquet([{paths}], hive_partitioning = false)"
