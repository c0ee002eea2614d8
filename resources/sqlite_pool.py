"""Reuses the connections to Dagster's SQLite files, through SQLAlchemy's public hook.

Dagster opens a file, reads its schema and flushes it to disk for every event, which a compile has a hundred of.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Dialect, Engine, event


@contextmanager
def pooling_sqlite(folder: Path) -> Iterator[None]:
    """For the files under `folder`, until the block ends."""
    idle: dict[str, list[sqlite3.Connection]] = defaultdict(list)

    class Pooled(sqlite3.Connection):
        path: str

        def close(self) -> None:
            idle[self.path].append(self)

    def connect(dialect: Dialect, record: object, args: list[Any], options: dict[str, Any]) -> Any:
        if dialect.name != "sqlite" or not Path(path := args[0]).is_relative_to(folder):
            return None  # SQLAlchemy then connects as usual.
        if idle[path]:
            return idle[path].pop()
        connection = sqlite3.connect(path, **options | {"factory": Pooled, "check_same_thread": False})
        connection.path = path
        return connection

    event.listen(Engine, "do_connect", connect)
    try:
        yield
    finally:
        event.remove(Engine, "do_connect", connect)
        for connections in idle.values():
            for connection in connections:
                sqlite3.Connection.close(connection)
