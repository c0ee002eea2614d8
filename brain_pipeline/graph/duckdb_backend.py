"""The graph in DuckDB: in memory for the product's own readers, or in a file."""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import duckdb
import polars as pl

from brain_pipeline.core.progress import Progress
from brain_pipeline.graph.backend import GraphBackend
from brain_pipeline.graph.connection import connect, literal, select_from, typed_columns
from brain_pipeline.graph.walk import ADJACENT
from brain_pipeline.schema.analytics import GraphStats
from brain_pipeline.schema.tables.graph import EDGES, NODES

LOOKUPS_BEFORE_INDEXING = 30
"""Indexes cost as much as some dozens of scans, so a command that asks one question is quicker without them."""
MAX_IDS_IN_A_LIST = 500
"""A short list of constants uses an index. For more ids, a join with a scan is quicker."""

_LOOKED_UP = (("nodes", "canonical_id"), ("edges", "from_node"), ("edges", "to_node"))


class DuckDBGraph(GraphBackend):
    def __init__(self, path: Path | None = None, *, undirected: Collection[str] = (), read_only: bool = False) -> None:
        self.undirected = frozenset(undirected)
        self._connection, self._local, self._lookups = connect(), threading.local(), count(1)
        self._read_only = read_only
        self._connection.execute(f"attach {literal(path or ':memory:')} as graph (read_only {read_only})")
        self._connection.execute("set enable_external_access = false")
        for table in () if read_only else (NODES, EDGES):
            self._cursor.execute(f"create table if not exists {table.name} as {select_from(table, [])}")

    def load(self, nodes: pl.DataFrame, edges: pl.DataFrame, progress: Progress | None = None) -> dict[str, int]:
        for table, frame in ((NODES, nodes), (EDGES, edges)):
            with self._given(frame):
                rows = f"select {typed_columns(table)} from given"
                self._cursor.execute(f"create or replace table {table.name} as {rows}")
        self._lookups = count(1)
        return {"nodes_written": nodes.height, "edges_written": edges.height}

    def dump(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        return NODES.conform(self._frame("from nodes")), EDGES.conform(self._frame("from edges"))

    def get_nodes(self, ids: Sequence[str]) -> pl.DataFrame:
        return self._look_up("from nodes where canonical_id", ids, NODES.schema) if ids else NODES.frame()

    def adjacent(self, ids: Sequence[str], *, outgoing: bool, edge_types: Collection[str] | None) -> pl.DataFrame:
        near, far = ("from_node", "to_node") if outgoing else ("to_node", "from_node")
        query = f"select {near} as origin, edge_type as via, {far} as id from edges where {near}"
        found = self._look_up(query, ids, ADJACENT)
        # A second condition in the query would keep DuckDB from using its index.
        return found if edge_types is None else found.filter(pl.col("via").is_in(list(edge_types)))

    def stats(self) -> GraphStats:
        def counts(column: str, table: str) -> dict[str, int]:
            return dict(self._frame(f"select {column}, count(*) from {table} group by 1 order by 1").iter_rows())

        return GraphStats(node_types=counts("node_type", "nodes"), edge_types=counts("edge_type", "edges"))

    def close(self) -> None:
        self._connection.close()

    @property
    def _cursor(self) -> duckdb.DuckDBPyConnection:
        """A DuckDB connection serves one thread at a time, so each has its own."""
        if not hasattr(self._local, "cursor"):
            self._local.cursor = self._connection.cursor()
            self._local.cursor.execute("use graph; set TimeZone = 'UTC'; set enable_progress_bar = false")
        cursor: duckdb.DuckDBPyConnection = self._local.cursor
        return cursor

    @contextmanager
    def _given(self, frame: pl.DataFrame) -> Iterator[None]:
        """Show a frame as the view `given`."""
        self._cursor.register("given", frame.to_arrow())
        try:
            yield
        finally:
            self._cursor.unregister("given")

    def _frame(self, query: str) -> pl.DataFrame:
        return pl.DataFrame(self._cursor.sql(query).to_arrow_table())

    def _look_up(self, query_to_column: str, ids: Sequence[str], schema: pl.Schema) -> pl.DataFrame:
        if not self._read_only and next(self._lookups) == LOOKUPS_BEFORE_INDEXING:
            for table, column in _LOOKED_UP:
                self._cursor.execute(f"create index if not exists by_{column} on {table} ({column})")
        if 0 < len(ids) <= MAX_IDS_IN_A_LIST and not any("\0" in node_id for node_id in ids):
            query = f"{query_to_column} in ({', '.join(map(literal, ids))})"
            return pl.DataFrame(self._cursor.execute(query).fetchall(), schema=schema, orient="row")
        with self._given(pl.DataFrame({"id": ids}, schema={"id": pl.String})):
            return self._frame(f"{query_to_column} in (from given)")
