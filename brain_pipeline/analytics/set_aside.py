"""Keeps a DuckDB file that someone has changed under another name, before a new one takes its place."""

from collections.abc import Set
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from brain_pipeline.core.files import rename
from brain_pipeline.graph.connection import connect, literal


def set_aside_if_changed(database: Path, ours: Set[str]) -> list[str]:
    """A log beside a new file would make it unopenable, and a person's own tables are not ours to delete.

    Returns the warning to give, if any.
    """
    log = log_of(database)
    if not log.exists() and (not database.exists() or _holds_only(database, ours)):
        return []
    aside = database.with_stem(f"{database.stem}-{datetime.now(UTC):%Y%m%dT%H%M%S%f}")
    for path, target in ((log, log_of(aside)), (database, aside)):
        if path.exists():
            rename(path, target)
    return [
        f"{database.name} held someone's changes or was open for writing, so it is kept as {aside}. "
        "Open it read-only, and keep your own tables in another file."
    ]


def _holds_only(database: Path, ours: Set[str]) -> bool:
    with connect() as connection:
        try:
            connection.execute(f"attach {literal(database)} as old (read_only)")
        except duckdb.Error:
            return False  # Someone holds it for writing, or it is no database of ours.
        query = """select table_name from duckdb_tables() where database_name = 'old'
                   union all select view_name from duckdb_views() where database_name = 'old' and not internal"""
        return {name for (name,) in connection.execute(query).fetchall()} <= ours


def log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
