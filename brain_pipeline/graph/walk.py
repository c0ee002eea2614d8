"""Breadth-first traversal, a level at a time. Every backend runs this code, so they give the same answers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import polars as pl

from brain_pipeline.linking.assemble import EDGE_ID_SEPARATOR
from brain_pipeline.schema.traversal import Direction

ADJACENT = pl.Schema({"origin": pl.String, "via": pl.String, "id": pl.String})
"""An edge as seen from `origin`: its type, and the node at its other end."""


class Adjacency(Protocol):
    undirected: frozenset[str]
    """The edge types that lead both ways."""

    def adjacent(self, ids: Sequence[str], *, outgoing: bool, edge_types: Collection[str] | None) -> pl.DataFrame:
        """One `ADJACENT` row per stored edge that starts, or else ends, at one of some distinct nodes."""

    def get_nodes(self, ids: Sequence[str]) -> pl.DataFrame:
        """The rows of `nodes` for those of some distinct ids that exist."""


@dataclass(frozen=True)
class EdgeFilter:
    """Which edges a walk takes."""

    edge_types: Collection[str] | None = None
    direction: Direction = "both"

    def reversed(self) -> "EdgeFilter":
        return replace(self, direction="in" if self.direction == "out" else "out" if self.direction == "in" else "both")

    def types(self, undirected: frozenset[str], *, outgoing: bool) -> Collection[str] | None:
        """The types to follow one way; None is all."""
        if self.direction in ("both", "out" if outgoing else "in"):
            return self.edge_types
        return undirected if self.edge_types is None else undirected.intersection(self.edge_types)


EVERY_EDGE = EdgeFilter()


class Walk:
    """A search from one node. Of equally short paths it keeps the one whose last step has the least id and type."""

    def __init__(self, graph: Adjacency, root: str, follow: EdgeFilter = EVERY_EDGE) -> None:
        self._graph, self._follow = graph, follow
        self.frontier = pl.DataFrame({"id": [root], "path": [[root]], "edge_ids": [[]]}).cast(
            {"edge_ids": pl.List(pl.String)}
        )
        """The nodes to go on from, each with the ids of the nodes and edges that lead to it."""
        self.seen = self.frontier

    def advance(self) -> pl.DataFrame:
        """Take one step. Returns the new frontier, with the type of each node's last edge as `via`."""
        ids = self.frontier["id"].to_list()
        steps = pl.concat(self._steps(ids, outgoing=outgoing) for outgoing in (True, False))
        level = (
            steps.join(self.seen.lazy(), on="id", how="anti")
            .sort("origin", "via", "edge_id")
            .unique("id", keep="first")
            .join(self.frontier.lazy().select("path", "edge_ids", origin="id"), on="origin")
            .select(
                "id",
                "via",
                "edge_id",
                path=pl.col("path").list.concat(pl.col("id")),
                edge_ids=pl.col("edge_ids").list.concat(pl.col("edge_id")),
            )
            .collect()
        )
        self.frontier = level.select(self.seen.columns)
        self.seen = pl.concat([self.seen, self.frontier])
        return level

    def _steps(self, ids: list[str], *, outgoing: bool) -> pl.LazyFrame:
        types = self._follow.types(self._graph.undirected, outgoing=outgoing)
        found = pl.DataFrame(schema=ADJACENT)
        if types is None or types:
            found = self._graph.adjacent(ids, outgoing=outgoing, edge_types=types)
        parts = ("origin", "via", "id") if outgoing else ("id", "via", "origin")
        return found.lazy().with_columns(edge_id=pl.concat_str(parts, separator=EDGE_ID_SEPARATOR))


def reach(
    graph: Adjacency, root: str, hops: int, follow: EdgeFilter = EVERY_EDGE, through: Collection[str] | None = None
) -> pl.DataFrame:
    """One row per other node within `hops` of the root. Past the root, only nodes of the types `through` lead on."""
    walk, levels = Walk(graph, root, follow), []
    for depth in range(1, hops + 1):
        level = walk.advance()
        nodes = graph.get_nodes(level["id"].to_list()).rename({"canonical_id": "id", "node_type": "type"})
        levels.append(level.join(nodes, on="id").with_columns(depth=depth))
        if through is not None:
            walk.frontier = levels[-1].filter(pl.col("type").is_in(list(through)))
        if walk.frontier.is_empty():
            break
    return pl.concat(levels).sort("depth", "name", "id")


def shortest_path(
    graph: Adjacency, start: str, end: str, follow: EdgeFilter = EVERY_EDGE
) -> tuple[list[str], list[str]] | None:
    """The ids of a shortest path's nodes and edges. It searches from both ends, growing the smaller frontier."""
    ahead, back = Walk(graph, start, follow), Walk(graph, end, follow.reversed())
    while (met := ahead.seen.join(back.seen, on="id", suffix="_back")).is_empty():
        if min(ahead, back, key=lambda walk: walk.frontier.height).advance().is_empty():
            return None
    best = met.sort(pl.col("path").list.len() + pl.col("path_back").list.len(), "id").row(0, named=True)
    return best["path"] + best["path_back"][-2::-1], best["edge_ids"] + best["edge_ids_back"][::-1]
