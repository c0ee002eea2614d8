"""Reuses the connections to Dagster's SQLite files, through SQLAlchemy's public hook.

Dagster opens a file, reads its schema and flushes it to disk for every event, which a compile has a hundred of.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from sqlalchemy import Dialect, Engine, event


class _Pooled(sqlite3.Connection):
    idle: list["_Pooled"]

    def close(self) -> None:
        self.idle.append(self)


_pool = ContextVar[tuple[Path, dict[str, list[_Pooled]]] | None]("pool", default=None)


@contextmanager
def pooling_sqlite(folder: Path) -> Iterator[None]:
    """For this thread and the files under `folder`, until the block ends."""
    idle: dict[str, list[_Pooled]] = defaultdict(list)
    token = _pool.set((folder, idle))
    try:
        yield
    finally:
        _pool.reset(token)
        for connection in (each for of_file in idle.values() for each in of_file):
            sqlite3.Connection.close(connection)


@event.listens_for(Engine, "do_connect")
def _connect(dialect: Dialect, record: object, args: list[Any], options: dict[str, Any]) -> _Pooled | None:
    """With None, SQLAlchemy connects as usual."""
    if not (pool := _pool.get()) or dialect.name != "sqlite" or not Path(args[0]).is_relative_to(pool[0]):
        return None
    if idle := pool[1][args[0]]:
        return idle.pop()
    connection = _Pooled(*args, **options)
    connection.idle = idle
    return connection
