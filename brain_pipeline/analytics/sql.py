"""Read-only SQL over the snapshot, the journal and the marts. It reads Parquet, so no DuckDB file can block it."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import duckdb

from brain_pipeline.analytics.marts import Marts
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import DamageError, UsageError
from brain_pipeline.core.read_only_sql import run_read_only
from brain_pipeline.graph.connection import (
    connect,
    identifier,
    literal,
    read_parquet,
    select_from,
    typed_columns,
)
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.store import Lake
from brain_pipeline.schema.live import LIVE_TABLES
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.schema.tables.llm import LLM_CALLS

ALL_TABLES = TABLES | LIVE_TABLES
READ_LIVE = {*LIVE_TABLES, LLM_CALLS.name}
"""These change without a compile, so they are read from the journal or the ledger."""


@contextmanager
def open_tables(
    brain: BrainFolder, head: Manifest | None, live: Collection[str]
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection that sees every table and can touch no other file. `live` are those of `READ_LIVE` to read now."""
    files = {name: Lake(brain.lake).paths(head, name) if head else [] for name in TABLES}
    marts = Marts(brain).files()
    with connect() as connection:
        try:
            for name, table in ALL_TABLES.items():
                connection.execute(f"create view {name} as {select_from(table, files.get(name, []))}")
        except duckdb.Error as error:
            raise DamageError(f"cannot open the snapshot: {error}. `brain check` says what to restore.") from error
        for name in live:
            connection.execute(f"drop view {name}")
            copy_live_table(connection, brain, name)
        connection.execute("create schema marts")
        for path in marts:
            try:
                connection.execute(f"create view marts.{identifier(path.stem)} as from {read_parquet([path])}")
            except duckdb.Error as error:
                raise DamageError(f"cannot read {path}. `brain analytics` makes it again.") from error
        allowed = ", ".join(literal(path) for paths in (*files.values(), marts) for path in paths)
        connection.execute(f"set allowed_paths = [{allowed}]; set enable_external_access = false")
        connection.execute("set lock_configuration = true; begin transaction read only")
        yield connection


def copy_live_table(connection: duckdb.DuckDBPyConnection, brain: BrainFolder, name: str, where: str = "true") -> None:
    from brain_pipeline.journal.tables import live_table
    from brain_pipeline.models.llm.ledger import Ledger

    rows = Ledger(brain).calls().to_arrow() if name == LLM_CALLS.name else live_table(Journal(brain.journal), name)
    connection.register("live_rows", rows)
    columns = typed_columns(ALL_TABLES[name])
    connection.execute(f"create table {name} as select {columns} from live_rows where {where}")
    connection.unregister("live_rows")


@contextmanager
def running(brain: BrainFolder, query: str) -> Iterator[duckdb.DuckDBPyRelation]:
    """Yield a query's result, to be read within the block."""
    words = set(re.findall(r"\w+", query.lower()))
    with Lake(brain.lake).reading() as head, open_tables(brain, head, words & READ_LIVE) as connection:
        try:
            yield run_read_only(connection, query)
        except duckdb.CatalogException as error:
            marts = [f"marts.{path.stem}" for path in Marts(brain).files()]
            unbuilt = "" if marts else " `brain analytics` builds those of the schema marts."
            tables = ", ".join([*ALL_TABLES, *marts])
            raise UsageError(f"the query failed. {error}\nThe tables are {tables}.{unbuilt}") from error
        except duckdb.PermissionException as error:
            raise UsageError(f"a query reads the brain's tables, and no other file. {error}") from error
        except duckdb.Error as error:
            raise UsageError(f"the query failed. {error}") from error
