"""Opens the SQLite files of a brain: shared between processes, and versioned through ordered migrations."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from brain_pipeline.core.errors import BrainError, DamageError, FormatVersionError

BUSY_TIMEOUT_S = 60


@contextmanager
def open_database(path: Path, migrations: Sequence[str]) -> Iterator[sqlite3.Connection]:
    """Yield a connection in autocommit mode. The file's format version is the number of migrations applied."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S, isolation_level=None)) as connection:
            if _version(connection) != len(migrations):
                _migrate(connection, path, migrations)
            connection.execute("pragma secure_delete = on")
            yield connection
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
