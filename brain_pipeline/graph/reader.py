"""Answers questions about the current graph, and keeps it loaded between them."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from brain_pipeline.graph.backend import GraphBackend
from brain_pipeline.graph.duckdb_backend import DuckDBGraph
from brain_pipeline.graph.entities import NodeDirectory
from brain_pipeline.graph.errors import BackendBehind
from brain_pipeline.graph.evidence import cited_edges
from brain_pipeline.graph.projection import graph_digest, open_neo4j, undirected_types
from brain_pipeline.graph.spine import SpineQuery
from brain_pipeline.graph.walk import EdgeFilter, reach, shortest_path
from brain_pipeline.lake.tables import Frames
from brain_pipeline.periods.as_of import graph_as_of
from brain_pipeline.periods.summary import sourced_periods
from brain_pipeline.schema.traversal import Entity, Neighbors, Period, Reached, ShortestPath, Spine
from brain_pipeline.snapshot import Snapshot

if TYPE_CHECKING:
    from brain_pipeline.graph.neo4j_backend import Neo4jGraph

Cached = TypeVar("Cached")


class WarmGraph:
    """What is costly to open, shared by all threads. A question that is under way keeps what it began with."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[str, tuple[Hashable, Any]] = {}

    def directory(self, snapshot: Snapshot) -> NodeDirectory:
        key = (graph_digest(snapshot.manifest), snapshot.forgotten)
        return self._keep("directory", key, lambda: NodeDirectory(snapshot.tables["nodes"]))

    def current_neo4j(self, snapshot: Snapshot) -> "Neo4jGraph":
        config = snapshot.brain.config
        key = (config.neo4j, config.brain.id, undirected_types(snapshot.domain))
        graph = self._keep("neo4j", key, lambda: open_neo4j(snapshot.brain, snapshot.domain))
        if graph.shown().get("graph") != graph_digest(snapshot.manifest):
            raise BackendBehind(f"Neo4j does not show snapshot {snapshot.manifest.id} yet. `brain compile` loads it.")
        return graph

    def reader(self, snapshot: Snapshot, as_of: date | None = None) -> "GraphReader":
        """The graph as of a day always comes from the snapshot's files, whatever the backend."""
        shown = (graph_digest(snapshot.manifest), snapshot.forgotten, undirected_types(snapshot.domain))
        if as_of:
            graph, periods = self._keep("as_of", (shown, snapshot.manifest.id, as_of), lambda: _as_of(snapshot, as_of))
            return GraphReader(snapshot, graph, self.directory(snapshot), periods, [], as_of)
        periods = self._keep("periods", shown, lambda: _by_ends(snapshot.tables))
        warnings = []
        if snapshot.brain.config.brain.graph_backend == "neo4j" and not snapshot.forgotten:
            try:
                return GraphReader(snapshot, self.current_neo4j(snapshot), self.directory(snapshot), periods, [])
            except BackendBehind as behind:
                warnings.append(f"{behind} This answer is from the snapshot's own files.")
        graph = self._keep("duckdb", shown, lambda: _in_memory(snapshot, snapshot.tables))
        return GraphReader(snapshot, graph, self.directory(snapshot), periods, warnings)

    def _keep(self, name: str, key: Hashable, make: Callable[[], Cached]) -> Cached:
        with self._lock:
            if name not in self._kept or self._kept[name][0] != key:
                self._kept[name] = key, make()
            kept: Cached = self._kept[name][1]
            return kept


@dataclass(frozen=True)
class GraphReader:
    snapshot: Snapshot
    graph: GraphBackend
    directory: NodeDirectory
    periods: pl.DataFrame
    """`edge_periods`, with each edge's ends."""
    warnings: list[str]
    as_of: date | None = None

    def spine(self, entity: str, query: SpineQuery) -> Spine:
        root, *namesakes = self._find(entity)
        spine = query.answer(self.graph, root)
        self._add_periods([item for group in spine.groups for item in group.items])
        return spine.model_copy(update={"namesakes": namesakes, "warnings": self.warnings, "as_of": self.as_of})

    def neighbors(self, entity: str, hops: int, follow: EdgeFilter, limit: int | None) -> Neighbors:
        root, *namesakes = self._find(entity)
        reached = reach(self.graph, root.id, hops, follow)
        items = [Reached(**row) for row in reached[:limit].to_dicts()]
        self._add_periods(items)
        return Neighbors(
            as_of=self.as_of,
            root=root,
            namesakes=namesakes,
            warnings=self.warnings,
            hops=hops,
            direction=follow.direction,
            total=reached.height,
            shown=len(items),
            capped=len(items) < reached.height,
            items=items,
        )

    def path(self, start: str, end: str, follow: EdgeFilter) -> ShortestPath:
        first, last = self._find(start)[0], self._find(end)[0]
        node_ids, edge_ids = shortest_path(self.graph, first.id, last.id, follow) or ([], [])
        rows = self.graph.get_nodes(node_ids).select("canonical_id", "name", "node_type").iter_rows()
        nodes = {node_id: Entity(id=node_id, name=name, type=node_type) for node_id, name, node_type in rows}
        return ShortestPath(
            start=first,
            end=last,
            found=bool(node_ids),
            nodes=[nodes[node_id] for node_id in node_ids],
            edges=cited_edges(self.snapshot, node_ids, edge_ids),
            warnings=self.warnings,
        )

    def _add_periods(self, items: Sequence[Reached]) -> None:
        by_ends = {frozenset(item.path[-2:]): item for item in items}
        ids = list(set[str]().union(*by_ends))
        for row in self.periods.filter(pl.col("from_node").is_in(ids), pl.col("to_node").is_in(ids)).to_dicts():
            if item := by_ends.get(frozenset((row.pop("from_node"), row.pop("to_node")))):
                item.periods.append(Period(**row))

    def _find(self, entity: str) -> list[Entity]:
        return self.directory.find(entity, self.snapshot.domain)


def _as_of(snapshot: Snapshot, day: date) -> tuple[DuckDBGraph, pl.DataFrame]:
    tables = graph_as_of(snapshot.tables, day)
    return _in_memory(snapshot, tables), _by_ends(tables)


def _by_ends(tables: Frames) -> pl.DataFrame:
    periods = sourced_periods(tables).join(tables["edges"].select("edge_id", "from_node", "to_node"), on="edge_id")
    return periods.sort("edge_id", "ordinal").select("from_node", "to_node", *Period.model_fields)


def _in_memory(snapshot: Snapshot, tables: Frames) -> DuckDBGraph:
    """Not `graph/brain.duckdb`, so that no reader of ours holds that file, or is held up by someone who does."""
    graph = DuckDBGraph(undirected=undirected_types(snapshot.domain))
    graph.load(tables["nodes"], tables["edges"])
    return graph
