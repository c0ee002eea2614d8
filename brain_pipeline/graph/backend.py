"""What a graph database must do. The pipeline is its only writer; people add to the graph through sources."""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

import polars as pl

from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.files import write_atomically
from brain_pipeline.core.progress import Progress
from brain_pipeline.graph.walk import Adjacency, Follow, reach
from brain_pipeline.lake.tables import read_files, to_parquet
from brain_pipeline.linking.assemble import EDGE_ID_SEPARATOR
from brain_pipeline.schema.analysis import GraphStats
from brain_pipeline.schema.tables.graph import EDGES, NODES
from brain_pipeline.schema.traversal import Direction, Reached


@dataclass(frozen=True, kw_only=True)
class _Asserted:
    properties: Mapping[str, Any] = field(default_factory=dict)
    confidence: float = 1.0
    low_confidence: bool = False
    source_count: int = 1

    def row(self) -> dict[str, Any]:
        return asdict(self) | {"properties": json.dumps(self.properties, ensure_ascii=False, sort_keys=True)}


@dataclass(frozen=True)
class Node(_Asserted):
    canonical_id: str
    node_type: str
    name: str
    aliases: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Edge(_Asserted):
    from_node: str
    edge_type: str
    to_node: str

    def row(self) -> dict[str, Any]:
        return super().row() | {"edge_id": EDGE_ID_SEPARATOR.join((self.from_node, self.edge_type, self.to_node))}


class GraphBackend(Adjacency, Protocol):
    """A backend supplies the bulk operations, and inherits the rest. Frames have the columns of `nodes` and `edges`.

    Any thread may call any method; a transaction covers the calls of its own thread.
    """

    def load(self, nodes: pl.DataFrame, edges: pl.DataFrame, progress: Progress | None = None) -> dict[str, int]:
        """Hold exactly this graph. Returns the counts of what was written."""

    def dump(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """All nodes and all edges."""

    def upsert_nodes(self, nodes: pl.DataFrame) -> None:
        """Add nodes, or replace those of the same ids and keep their edges."""

    def upsert_edges(self, edges: pl.DataFrame) -> None:
        """Add edges between nodes that exist, or replace those of the same ends and type."""

    def transaction(self) -> AbstractContextManager[None]:
        """Keep all the writes of a block, or none if it raises. An inner block is part of the outer one."""

    def query(self, text: str, parameters: Mapping[str, Any] | None = None) -> list[dict[str, Any]]:
        """Run one read-only query in the backend's language, where `$name` is a parameter."""

    def stats(self) -> GraphStats:
        """Count the nodes and edges of each type."""

    def close(self) -> None:
        """Let go of the database."""

    def get_node(self, node_id: str) -> Node | None:
        for row in self.get_nodes([node_id]).iter_rows(named=True):
            return Node(**row | {"properties": json.loads(row["properties"])})
        return None

    def upsert_node(self, node: Node) -> None:
        self.upsert_nodes(NODES.frame([node.row()]))

    def upsert_edge(self, edge: Edge) -> None:
        ends = {edge.from_node, edge.to_node}
        if missing := ends - set(self.get_nodes(list(ends))["canonical_id"]):
            raise BrainError(f"cannot add an edge to {min(missing)}: there is no such node. Add the node first.")
        if edge.edge_type in self.undirected:
            edge = Edge(**asdict(edge) | {"from_node": min(ends), "to_node": max(ends)})
        self.upsert_edges(EDGES.frame([edge.row()]))

    def neighbors(
        self,
        node_id: str,
        *,
        edge_types: Collection[str] | None = None,
        hops: int = 1,
        direction: Direction = "both",
    ) -> Sequence[Reached]:
        """Each other node within some hops, once, the nearest first. An undirected type leads in every direction."""
        return [Reached(**row) for row in reach(self, node_id, hops, Follow(edge_types, direction)).to_dicts()]

    def snapshot(self, folder: Path) -> None:
        """Save the graph as `nodes.parquet` and `edges.parquet`, which any backend can restore."""
        for table, frame in zip((NODES, EDGES), self.dump(), strict=True):
            write_atomically(folder / f"{table.name}.parquet", to_parquet(frame.sort(table.key)))

    def restore(self, folder: Path) -> None:
        self.load(read_files(NODES, [folder / "nodes.parquet"]), read_files(EDGES, [folder / "edges.parquet"]))


def count_types(nodes: pl.DataFrame, edges: pl.DataFrame) -> GraphStats:
    return GraphStats(
        node_types=dict(nodes.group_by("node_type").len().sort("node_type").iter_rows()),
        edge_types=dict(edges.group_by("edge_type").len().sort("edge_type").iter_rows()),
    )
