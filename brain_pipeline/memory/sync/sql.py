"""The kind `sql`: the rows of a query over a DuckDB, SQLite or Parquet file, as events or as graph records."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import duckdb
from pydantic import Field

from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.read_only_sql import bare_statement
from brain_pipeline.memory.sync.run import JobOptions, SyncRun
from brain_pipeline.schema.events import Event
from brain_pipeline.schema.records import ENDING, EdgeRecord, parse_record, record_lines

PARQUET_VIEW = "data"
ROWS_PER_FETCH = 1000
MAX_RECORDS_IN_ONE_FILE = 2000
"""More are split over sixteen files by a hash, so that one changed row is little work for a compile."""

Row = dict[str, Any]

_RECORD_KEYS = ("id", "type", "name", "aliases", "at", "from", "to")


class SqlOptions(JobOptions):
    path: str = Field(min_length=1)
    query: str = Field(min_length=1)
    rows: Literal["events", "records"] = "events"
    cursor_column: str | None = None


def sync_sql(run: SyncRun) -> str | None:
    """The cursor is the highest value of `cursor_column` as JSON, or else the number of rows that were read."""
    options = run.options(SqlOptions)
    if options.rows == "records" and options.cursor_column:
        raise BrainError("records are read whole each time, so that deletions reach the graph. Drop `cursor_column`.")
    path = run.brain.resolve(options.path)
    after = json.loads(run.cursor) if run.cursor and options.cursor_column else None
    try:
        with _selected(path, options, after) as (columns, rows):
            if options.rows == "records":
                return _write_records(run, rows)
            _check_columns(columns, options.cursor_column)
            return _add_events(run, rows, options.cursor_column, after)
    except (duckdb.Error, sqlite3.Error) as error:
        said = str(error).strip().partition("\n\n")[0]
        raise BrainError(f"cannot query {path}: {said}. Correct `query`, or close what is writing the file.") from error


@contextmanager
def _selected(path: Path, options: SqlOptions, after: Any) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """As a subquery, the user's text can only read. Rows at the cursor are read again, as more may have come."""
    with closing(_connect(path)) as connection:
        query, values = f"select * from (\n{bare_statement(options.query)}\n) as given", []
        if options.cursor_column:
            # Qualified, since SQLite takes an unknown name in quotes for text.
            column = 'given."' + options.cursor_column.replace('"', '""') + '"'
            if after is not None:
                bound = "?" if isinstance(connection, sqlite3.Connection) else f"cast_to_type(?, {column})"
                query, values = f"{query} where {column} >= {bound} or {column} is null", [after]
            query += f" order by {column} nulls first"
        result = connection.execute(query, values)
        columns = [each[0] for each in result.description]
        fetched = iter(lambda: result.fetchmany(ROWS_PER_FETCH), [])
        yield columns, (dict(zip(columns, row, strict=True)) for rows in fetched for row in rows)


def _connect(path: Path) -> sqlite3.Connection | duckdb.DuckDBPyConnection:
    """A file is known by its first bytes, whatever it is called."""
    if not path.is_file():
        raise BrainError(f"there is no file {path}. Set `path` to a DuckDB, SQLite or Parquet file.")
    with path.open("rb") as file:
        head = file.read(16)
    if head == b"SQLite format 3\0":
        return sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
    if not head.startswith(b"PAR1") and head[8:12] != b"DUCK":
        raise BrainError(f"{path} is no DuckDB, SQLite or Parquet file. Set `path` to one.")
    is_parquet = head.startswith(b"PAR1")
    connection = duckdb.connect(
        ":memory:" if is_parquet else path, read_only=not is_parquet, config={"autoinstall_known_extensions": False}
    )
    connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    if is_parquet:
        connection.read_parquet(str(path)).create_view(PARQUET_VIEW)
    return connection


def _check_columns(columns: list[str], cursor_column: str | None) -> None:
    required = [name for name, field in Event.model_fields.items() if field.is_required()]
    if missing := [name for name in required if name not in columns]:
        raise BrainError(f"the query has no column {', '.join(missing)}. Add one, as in `'task' as source`.")
    if unknown := [name for name in columns if name not in (*Event.model_fields, cursor_column)]:
        raise BrainError(f"an event has no {', '.join(unknown)}. Select only {', '.join(Event.model_fields)}.")


def _add_events(run: SyncRun, rows: Iterable[Row], cursor_column: str | None, reached: Any) -> str | None:
    def events() -> Iterator[Row]:
        nonlocal reached
        for row in rows:
            if cursor_column and row[cursor_column] is not None:
                reached = row[cursor_column]
            yield {name: _event_value(name, value) for name, value in row.items() if name in Event.model_fields}

    is_from_the_start, report = reached is None, run.add_events(events())
    # Further on, the only row may be a bad one at the cursor, which is no fault of the query.
    if is_from_the_start and report.rejected and not report.added + report.duplicates:
        raise BrainError(f"no row is an event. In the first, {report.rejected[0].reason}")
    if not cursor_column:
        return str(report.added + report.duplicates + len(report.rejected))
    return None if reached is None else json.dumps(reached, default=str)


def _event_value(name: str, value: Any) -> Any:
    """SQLite has no times, lists or truth values, and a time without a zone is taken for UTC."""
    if name in ("entities", "tags"):
        return _listed(value)
    if name in ("by_agent", "remember"):
        return bool(value) if value in (None, 0, 1) else value
    if name == "at" and isinstance(value, str | date):
        try:
            moment = datetime.fromisoformat(str(value))
        except ValueError:
            return value  # The event's own check words the fault.
        return moment.replace(tzinfo=moment.tzinfo or UTC)
    return value if name == "at" else _plain(value)


def _write_records(run: SyncRun, rows: Iterable[Row]) -> str:
    lines, faults = set(), []
    for number, row in enumerate(rows, start=1):
        try:
            lines.add(_record_line(run, row))
        except ValueError as error:
            faults.append(error)
            run.warn(f"row {number} was left out: {error}.")
    if faults and not lines:
        raise BrainError(f"no row is a graph record. In the first, {faults[0]}.")
    files: dict[str, list[str]] = defaultdict(list)
    for line in sorted(lines):
        files[f"rows-{digest(line)[0]}" if len(lines) > MAX_RECORDS_IN_ONE_FILE else "rows"].append(line)
    run.mirror((f"{name}{ENDING}", "".join(part).encode()) for name, part in files.items())
    return str(len(lines))


def _record_line(run: SyncRun, row: Row) -> str:
    """A null is left out, so nodes and edges can be one union. Columns that a record lacks become properties."""
    given = {name: _plain(value) for name, value in row.items() if value is not None}
    record = {name: given.pop(name) for name in _RECORD_KEYS if name in given}
    stated = given.pop("properties", {})
    stated = json.loads(stated) if isinstance(stated, str) else stated
    if "aliases" in record:
        record["aliases"] = _listed(record["aliases"])
    record["properties"] = (stated | given or None) if isinstance(stated, dict) else stated
    types = run.domain.edges if isinstance(parse_record(record), EdgeRecord) else run.domain.nodes
    if record["type"] not in types:
        raise ValueError(f"the domain {run.domain.name} has no type {record['type']}; use one of {', '.join(types)}")
    return record_lines([record])


def _listed(value: Any) -> Any:
    """A list, a JSON array, or names with commas between them."""
    if not isinstance(value, str):
        return _plain(value)
    try:
        return json.loads(value) if value.startswith("[") else [part for part in value.split(",") if part.strip()]
    except ValueError:
        return value


def _plain(value: Any) -> Any:
    """A database's value as one that JSON can hold."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Decimal):
        return float(value) if value % 1 else int(value)
    if isinstance(value, date):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int | float) else str(value)
