"""Read-only SQL. It reads the snapshot's Parquet, so it neither waits for a compile nor blocks one."""

import json
from pathlib import Path
from typing import Any

import duckdb

from brain_pipeline.core.errors import DamageError, UsageError
from brain_pipeline.graph.connection import connect, literal, select_from
from brain_pipeline.schema.tables import TABLES

_READING = (duckdb.StatementType.SELECT,)


def run_sql(files: dict[str, list[Path]], query: str) -> list[dict[str, Any]]:
    with connect() as connection:
        try:
            for table in TABLES.values():
                connection.execute(f"create view {table.name} as {select_from(table, files.get(table.name, []))}")
        except duckdb.Error as error:
            raise DamageError(f"cannot open the snapshot: {error}. Restore the file from a backup.") from error
        allowed = ", ".join(literal(path) for paths in files.values() for path in paths)
        connection.execute(f"set allowed_paths = [{allowed}]; set enable_external_access = false")
        connection.execute("set lock_configuration = true")
        try:
            statements = connection.extract_statements(query)
            if len(statements) != 1 or statements[0].type not in _READING:
                raise UsageError("`sql` runs one statement that only reads, such as SELECT, FROM or DESCRIBE.")
            return _rows(connection.sql(query))
        except duckdb.Error as error:
            raise UsageError(f"the query failed. {error}\nThe tables are {', '.join(TABLES)}.") from error


def _rows(result: duckdb.DuckDBPyRelation) -> list[dict[str, Any]]:
    names: list[str] = []
    for name in result.columns:
        names.append(next(each for n in range(len(names) + 1) if (each := f"{name}_{n}" if n else name) not in names))
    is_json = [str(kind) == "JSON" for kind in result.types]
    return [
        {
            name: json.loads(value) if parse and value else value
            for name, parse, value in zip(names, is_json, row, strict=True)
        }
        for row in result.fetchall()
    ]
