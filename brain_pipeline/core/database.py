"""Opens the SQLite files of a brain: shared between processes, and versioned through ordered migrations."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import FileLock

from brain_pipeline.core.errors import BrainError, DamageError, FormatVersionError

BUSY_TIMEOUT_S = 60


@contextmanager
def open_database(path: Path, migrations: Sequence[str]) -> Iterator[sqlite3.Connection]:
    """Yield a connection in autocommit mode. The file's format version is the number of migrations applied."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _naming_faults(path):
        connection = sqlite3.connect(path, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False)
        with closing(connection):
            if _version(connection) != len(migrations):
                _migrate(connection, path, migrations)
            connection.execute("pragma secure_delete = on")
            yield connection


class Database:
    """A file that is opened for each use, unless it is `kept_open`: closing it costs ten times what a write does."""

    def __init__(self, path: Path, migrations: Sequence[str]) -> None:
        self.path, self._migrations = path, migrations
        self._turn, self._keepers = threading.Lock(), 0
        self._stack, self._kept = ExitStack(), list[sqlite3.Connection]()

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """As `open_database`. Threads take turns."""
        with self._turn, _naming_faults(self.path):
            if not self._kept:
                self._kept.append(self._stack.enter_context(open_database(self.path, self._migrations)))
            try:
                yield self._kept[0]
            finally:
                self._close_if_free()

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """All uses within the block share one connection. With none, the file is not touched."""
        with self._turn:
            self._keepers += 1
        try:
            yield
        finally:
            with self._turn:
                self._keepers -= 1
                self._close_if_free()

    def _close_if_free(self) -> None:
        if not self._keepers:
            self._kept.clear()
            self._stack.close()


@contextmanager
def _naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise BrainError(f"cannot use {path}: {error}. Check the disk's free space and the permissions.") from error
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise
        raise DamageError(f"{path} is damaged: {error}. Restore it from a backup.") from error


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Take the write lock first, so that what the block reads still holds when it writes."""
    connection.execute("begin immediate")
    with connection:
        yield


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("pragma user_version").fetchone()[0])


def _migrate(connection: sqlite3.Connection, path: Path, migrations: Sequence[str]) -> None:
    # Switching to write-ahead logging does not wait for other processes, so they queue on a file instead.
    with FileLock(path.with_name(f".{path.name}.lock")):
        found = _version(connection)
        if found > len(migrations):
            raise FormatVersionError(path, found, len(migrations))
        connection.execute("pragma journal_mode = wal")
        for version, script in enumerate(migrations[found:], start=found + 1):
            connection.executescript(f"begin immediate; {script}; pragma user_version = {version}; commit;")
