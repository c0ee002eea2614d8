"""What goes into `graph/brain.duckdb`: every table of a snapshot, or the rows that differ from an earlier one's."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from brain_pipeline.analytics.sql import ALL_TABLES, copy_live_table
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.files import temporary_beside
from brain_pipeline.core.hashing import digest
from brain_pipeline.graph.connection import connect, literal, read_parquet, select_from
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.store import Lake
from brain_pipeline.schema.analytics import SNAPSHOT_TABLE
from brain_pipeline.schema.table import Table
from brain_pipeline.schema.tables import TABLES

COPIED_FROM_THE_JOURNAL = {"memories": "state = 'active'", "rollups": "true"}
"""Only the rows that are sources too. A change to those makes a snapshot, so what is forgotten leaves the table."""
OUR_TABLES = frozenset({*TABLES, *COPIED_FROM_THE_JOURNAL, SNAPSHOT_TABLE})
STORAGE_VERSION = "v1.2.0"
"""The oldest DuckDB that opens the file. dbt/profiles.yml sets the same for the marts."""
LAYOUT = digest(duckdb.__version__, STORAGE_VERSION, repr(ALL_TABLES))
"""A file of another layout cannot be patched."""

ROW_GROUP_ROWS = 16384
"""An eighth of DuckDB's default. A thread holds a whole group in memory, and a patch may compress one again."""
MEMORY_LIMIT = "768MB"
MAX_THREADS = 4


def write_whole(path: Path, brain: BrainFolder, manifest: Manifest) -> None:
    with _writing(path, brain, manifest) as connection:
        for table in TABLES.values():
            files = Lake(brain.lake).paths(manifest, table.name)
            connection.execute(f"create table {table.name} as {select_from(table, files)}")
            _describe(connection, table)


def patch(path: Path, brain: BrainFolder, before: Manifest, manifest: Manifest) -> None:
    """Make a file that shows `before` show `manifest`. Only the Parquet files that they do not share are read."""
    lake = Lake(brain.lake)
    with _writing(path, brain, manifest) as connection:
        for table in TABLES.values():
            old, new = (set(lake.paths(each, table.name)) for each in (before, manifest))
            if old != new:
                _patch_table(connection, table, sorted(old - new), sorted(new - old))


def shares_most(before: Manifest, manifest: Manifest) -> bool:
    """Whether most rows lie in files that both snapshots have. If not, a patch would save nothing."""
    known = {file.path for files in before.tables.values() for file in files}
    files = [file for files in manifest.tables.values() for file in files]
    return 2 * sum(file.rows for file in files if file.path in known) > sum(file.rows for file in files)


def _patch_table(
    connection: duckdb.DuckDBPyConnection, table: Table, gone: Sequence[Path], come: Sequence[Path]
) -> None:
    """All rows with one value of `split_by` lie in one file, so they are replaced together if any of them differs."""
    differs = "true"
    if column := table.split_by:
        # A row that is in both an old and a new file cancels out.
        both = read_parquet([*gone, *come])
        changed = f"select {column} from {both} as entry group by all having bit_xor(hash(entry)) != 0"
        connection.execute(f"create or replace temporary table differing as {changed}")
        differs = f"{column} in (from differing)"
    connection.execute(f"delete from {table.name} where {differs}")
    connection.execute(f"insert into {table.name} from ({select_from(table, come)}) where {differs}")


@contextmanager
def _writing(path: Path, brain: BrainFolder, manifest: Manifest) -> Iterator[duckdb.DuckDBPyConnection]:
    """The file is not in place yet, so it needs no log. Without a limit, DuckDB keeps all that it wrote in memory."""
    with connect() as connection:
        connection.execute(
            f"""set threads = {min(MAX_THREADS, os.cpu_count() or 1)}; set memory_limit = '{MEMORY_LIMIT}';
                set temp_directory = {literal(temporary_beside(path))};
                attach {literal(path)} as brain (
                    storage_version '{STORAGE_VERSION}', row_group_size {ROW_GROUP_ROWS}, recovery_mode no_wal_writes);
                use brain"""
        )
        yield connection
        for name, where in COPIED_FROM_THE_JOURNAL.items():
            connection.execute(f"drop table if exists {name}")
            copy_live_table(connection, brain, name, where)
            _describe(connection, ALL_TABLES[name])
        connection.execute(f"create or replace table {SNAPSHOT_TABLE} as select {literal(manifest.id)} as snapshot_id")
        connection.execute("checkpoint brain; use memory; detach brain")


def _describe(connection: duckdb.DuckDBPyConnection, table: Table) -> None:
    comments = (f'comment on column {table.name}."{c.name}" is {literal(c.meaning)}' for c in table.columns)
    connection.execute("; ".join([f"comment on table {table.name} is {literal(table.grain)}", *comments]))
