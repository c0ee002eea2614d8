"""Dagster's SQLite storage, for a process that records a few runs and ends. It writes the same files.

As shipped, it builds an engine, and so compiles its SQL again, for each query, and loads every migration script for
each run. That costs more than linking a small brain does.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Self

import sqlalchemy as db
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.sqlite import create_db_conn_string
from dagster._core.storage.sqlite_storage import DagsterSqliteStorage

from brain_pipeline.core.database import BUSY_TIMEOUT_S
from brain_pipeline.core.files import replacing

INDEX = "index"
"""The database of what concerns all runs. Each run has one of its own, with the same tables."""


class KeptOpenStorage(DagsterSqliteStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        super().__init__(base_dir, inst_data)
        history = Path(base_dir, "history")
        self._runs, self._events = KeptOpenRuns(history), KeptOpenEventLog(history / "runs")

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls.from_local(inst_data=inst_data, **config_value)

    @property
    def run_storage(self) -> SqliteRunStorage:
        return self._runs

    @property
    def event_log_storage(self) -> SqliteEventLogStorage:
        return self._events


class KeptOpenRuns(SqliteRunStorage):
    def __init__(self, folder: Path) -> None:
        address = create_db_conn_string(str(folder), "runs")
        self._engine = _engine(address)
        super().__init__(address)

    def connect(self) -> Any:
        return self._engine.begin()

    def dispose(self) -> None:
        self._engine.dispose()
        super().dispose()


class KeptOpenEventLog(SqliteEventLogStorage):
    """Keeps a connection to the index, and one to the database of the latest run."""

    def __init__(self, folder: Path) -> None:
        self._engines: dict[str, db.Engine] = {}
        self._tables: set[str] = set()
        self._turn = threading.RLock()
        super().__init__(str(folder))

    def run_connection(self, run_id: str | None = None) -> AbstractContextManager[db.Connection]:
        return self._transaction(run_id or INDEX)

    def index_connection(self) -> AbstractContextManager[db.Connection]:
        return self._transaction(INDEX)

    def has_table(self, table_name: str) -> bool:
        if table_name not in self._tables and super().has_table(table_name):
            self._tables.add(table_name)
        return table_name in self._tables

    def dispose(self) -> None:
        while self._engines:
            self._engines.popitem()[1].dispose()
        super().dispose()

    @contextmanager
    def _transaction(self, shard: str) -> Iterator[db.Connection]:
        with self._turn:
            if shard not in self._engines:
                self._open(shard)
            with self._engines[shard].begin() as connection:
                yield connection

    def _open(self, shard: str) -> None:
        if shard != INDEX:
            for earlier in self._engines.keys() - {INDEX}:
                self._engines.pop(earlier).dispose()
            if not (path := Path(self.path_for_shard(shard))).exists():
                _copy_schema(Path(self.path_for_shard(INDEX)), path)
        self._engines[shard] = _engine(self.conn_string_for_shard(shard))


def _engine(address: str) -> db.Engine:
    """A power cut may lose the last events, as it would have a moment earlier. It damages nothing."""
    engine = db.create_engine(address, connect_args={"timeout": BUSY_TIMEOUT_S})
    db.event.listen(engine, "connect", lambda connection, _: connection.execute("pragma synchronous = normal"))
    return engine


def _copy_schema(source: Path, target: Path) -> None:
    """Make an empty database with the tables and the revision of another."""
    with closing(sqlite3.connect(source, timeout=BUSY_TIMEOUT_S)) as index:
        statements = index.execute("select sql from sqlite_master where name not like 'sqlite_%'").fetchall()
        revisions = index.execute("select version_num from alembic_version").fetchall()
    with replacing(target) as temporary, closing(sqlite3.connect(temporary)) as connection:
        connection.execute("pragma journal_mode = off")  # Nobody sees the file before it is whole.
        connection.executescript(f"begin; {'; '.join(sql for (sql,) in statements)}")
        connection.executemany("insert into alembic_version values (?)", revisions)
        connection.commit()
        connection.execute("pragma journal_mode = wal")
