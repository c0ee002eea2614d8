"""`graph/brain.duckdb` and `graph/tables/`: the snapshot at paths that never change."""

import os
import shutil
from collections.abc import Set
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from brain_pipeline.core.files import TEMPORARY_PREFIX, replacing, temporary_beside
from brain_pipeline.core.progress import Progress
from brain_pipeline.graph.connection import connect, literal, select_from
from brain_pipeline.graph.sql import ALL_TABLES, copy_live_table
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.snapshot import Shown, Snapshot

SNAPSHOT_TABLE = "snapshot"
"""One row that says which snapshot the file shows."""
COPIED_FROM_THE_JOURNAL = {"memories": "state = 'active'", "rollups": "true"}
"""Only the rows that are sources too. A change to those makes a snapshot, so what is forgotten leaves the file."""


def write_analyst_files(snapshot: Snapshot, progress: Progress) -> Shown:
    progress.start("Loading DuckDB")
    folder = snapshot.brain.graph
    for leftover in folder.glob(f"{TEMPORARY_PREFIX}*"):
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
    database, shown = folder / "brain.duckdb", Shown()
    with replacing(database, durable=False) as new:
        _build(snapshot, new)
        shown.warnings += set_aside_if_changed(database, {*TABLES, *COPIED_FROM_THE_JOURNAL, SNAPSHOT_TABLE})
    shown.files += [database, _log_of(database), *_link_tables(snapshot, folder / "tables")]
    shown.counts = {name: snapshot.manifest.rows(name) for name in ("nodes", "edges")}
    return shown


def _build(snapshot: Snapshot, path: Path) -> None:
    with connect() as connection:
        connection.execute(f"attach {literal(path)} as brain; use brain; begin")
        for table in TABLES.values():
            connection.execute(f"create table {table.name} as {select_from(table, snapshot.files(table.name))}")
        for name, where in COPIED_FROM_THE_JOURNAL.items():
            copy_live_table(connection, snapshot.brain, name, where)
        for table in (ALL_TABLES[name] for name in (*TABLES, *COPIED_FROM_THE_JOURNAL)):
            comments = (f'comment on column {table.name}."{c.name}" is {literal(c.meaning)}' for c in table.columns)
            connection.execute("; ".join([f"comment on table {table.name} is {literal(table.grain)}", *comments]))
        connection.execute(f"create table {SNAPSHOT_TABLE} as select {literal(snapshot.manifest.id)} as snapshot_id")
        connection.execute("commit; use memory; detach brain")


def set_aside_if_changed(database: Path, ours: Set[str]) -> list[str]:
    """A log beside a new file would make it unopenable, and a person's own tables are not ours to delete.

    Returns the warning to give, if any.
    """
    log = _log_of(database)
    if not log.exists() and (not database.exists() or _holds_only(database, ours)):
        return []
    aside = database.with_stem(f"{database.stem}-{datetime.now(UTC):%Y%m%dT%H%M%S%f}")
    for path, target in ((log, _log_of(aside)), (database, aside)):
        if path.exists():
            os.replace(path, target)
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


def _log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")


def _link_tables(snapshot: Snapshot, folder: Path) -> list[Path]:
    """The folder is made aside and swapped whole, so that a glob never reads parts of two snapshots."""
    new, old, linked = temporary_beside(folder), temporary_beside(folder), []
    for name in TABLES:
        (new / name).mkdir(parents=True)
        for number, file in enumerate(snapshot.files(name)):
            part = Path(name, f"part-{number:02}.parquet")
            try:
                os.link(file, new / part)
            except OSError:  # FAT and some network drives have no hard links.
                shutil.copyfile(file, new / part)
            linked.append(folder / part)
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    if old.exists():
        shutil.rmtree(old)
    return linked
