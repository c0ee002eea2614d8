"""Reuses the connections to Dagster's SQLite files and the compiled statements, through SQLAlchemy's public hooks.

For every event, which a compile has a hundred of, Dagster makes a new engine. That opens a file, reads its schema,
compiles the statement and flushes the file to disk.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Dialect, Engine, event


class _Pooled(sqlite3.Connection):
    idle: list["_Pooled"]

    def close(self) -> None:
        self.idle.append(self)


@dataclass
class _Pool:
    folder: Path
    idle: dict[str, list[_Pooled]] = field(default_factory=lambda: defaultdict(list))
    compiled: dict[Any, Any] = field(default_factory=dict)
    dialect: Dialect | None = None
    """The first engine's. A compiled statement is found again only by the dialect that compiled it."""

    def has(self, dialect: Dialect, database: str | None) -> bool:
        return dialect.name == "sqlite" and (database in self.idle or Path(database or "").is_relative_to(self.folder))


_pool = ContextVar[_Pool | None]("pool", default=None)


@contextmanager
def pooling_sqlite(folder: Path) -> Iterator[None]:
    """For this thread and the files under `folder`, until the block ends."""
    token = _pool.set(pool := _Pool(folder))
    try:
        yield
    finally:
        _pool.reset(token)
        for connection in (each for of_file in pool.idle.values() for each in of_file):
            sqlite3.Connection.close(connection)


@event.listens_for(Engine, "do_connect")
def _connect(dialect: Dialect, record: object, args: list[Any], options: dict[str, Any]) -> _Pooled | None:
    """With None, SQLAlchemy connects as usual."""
    if not ((pool := _pool.get()) and args and pool.has(dialect, args[0])):
        return None
    if idle := pool.idle[args[0]]:
        return idle.pop()
    connection = _Pooled(*args, **options)
    connection.idle = idle
    return connection


@event.listens_for(Engine, "engine_connect")
def _share_statements(connection: Connection) -> None:
    if (pool := _pool.get()) and pool.has(connection.dialect, connection.engine.url.database):
        connection.dialect = pool.dialect = pool.dialect or connection.dialect
        connection.execution_options(compiled_cache=pool.compiled)
