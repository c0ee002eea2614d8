"""What a graph database must do. The pipeline is its only writer; people add to the graph through sources."""

from typing import Protocol

import polars as pl

from brain_pipeline.core.progress import Progress
from brain_pipeline.graph.walk import Adjacency
from brain_pipeline.schema.analytics import GraphStats


class GraphBackend(Adjacency, Protocol):
    """Frames have the columns of `nodes` and `edges`. Any thread may call any method."""

    def load(self, nodes: pl.DataFrame, edges: pl.DataFrame, progress: Progress | None = None) -> dict[str, int]:
        """Hold exactly this graph. Returns the counts of what was written."""

    def dump(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """All nodes and all edges, by which two backends can be compared."""

    def stats(self) -> GraphStats:
        """Count the nodes and edges of each type."""

    def close(self) -> None:
        """Let go of the database."""


def count_types(nodes: pl.DataFrame, edges: pl.DataFrame) -> GraphStats:
    return GraphStats(
        node_types=dict(nodes.group_by("node_type").len().sort("node_type").iter_rows()),
        edge_types=dict(edges.group_by("edge_type").len().sort("edge_type").iter_rows()),
    )
