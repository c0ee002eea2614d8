"""What goes into `graph/brain.duckdb`: every table of a snapshot, or the rows that differ from an earlier one's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from brain_pipeline.analytics.sql import ALL_TABLES, copy_live_table
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.files import temporary_beside
from brain_pipeline.graph.connection import connect, literal, select_from
from brain_pipeline.lake.delta import Delta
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


def patch(path: Path, brain: BrainFolder, manifest: Manifest, delta: Delta) -> None:
    """Make a file that shows the snapshot before `delta` show `manifest`."""
    with _writing(path, brain, manifest) as connection:
        for name, table in TABLES.items():
            gone, come = delta[name]
            if gone.height:
                connection.register("gone", gone.select(table.key).to_arrow())
                # With `=`, DuckDB can skip rows while it reads them.
                equal = {each.name: "is not distinct from" if each.nullable else "=" for each in table.columns}
                same_key = " and ".join(f'{name}."{each}" {equal[each]} gone."{each}"' for each in table.key)
                connection.execute(f"delete from {name} using gone where {same_key}")
            if come.height:
                connection.register("come", come.to_arrow())
                connection.execute(f"insert into {name} from come")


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
