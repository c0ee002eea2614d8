"""Cuts small views out of a graph of any size, for drawing. The best connected nodes come first."""

import json
from collections.abc import Sequence

import polars as pl

from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.names import fold
from brain_pipeline.graph.entities import type_order
from brain_pipeline.schema.memories import Page
from brain_pipeline.schema.server import GraphEdge, GraphNode, GraphView
from brain_pipeline.snapshot import Snapshot

NODES_PER_HUB = 6


class Explorer:
    """A node is known by its rank, 0 being the best connected. It never changes, so threads share it."""

    def __init__(self, snapshot: Snapshot) -> None:
        nodes, edges = snapshot.tables["nodes"], snapshot.tables["edges"]
        self._snapshot_id, self._domain = snapshot.manifest.id, snapshot.domain
        degrees = pl.concat([edges["from_node"], edges["to_node"]]).alias("id").value_counts(name="degree")
        self._nodes = (
            nodes.select("name", "aliases", "properties", "low_confidence", id="canonical_id", type="node_type")
            .join(degrees, on="id", how="left")
            .with_columns(pl.col("degree").fill_null(0).cast(pl.Int64))
            .sort(-pl.col("degree"), "id")
            .with_row_index("rank")
        )
        names = self._nodes.select(pl.concat_list("name", "aliases").list.join("\n")).to_series()
        self._names = pl.Series([f"\n{fold(each)}\n" for each in names], dtype=pl.String)
        self._edges = (
            edges.select("from_node", "to_node", "confidence", id="edge_id", type="edge_type")
            .join(self._nodes.select(from_node="id", start="rank"), on="from_node")
            .join(self._nodes.select(to_node="id", end="rank"), on="to_node")
            .rechunk()
        )
        counts = dict(nodes["node_type"].value_counts().iter_rows())
        self._node_types = {name: counts[name] for name in [*type_order(self._domain), *counts] if name in counts}
        self._edge_types = dict(edges["edge_type"].value_counts(sort=True).iter_rows())

    def search(self, text: str, types: Sequence[str], limit: int, offset: int) -> Page[GraphNode]:
        """Whole names and ids first, then names that begin with the text, then those that hold it."""
        wanted = fold(text := text.strip())
        is_whole = self._names.str.contains(f"\n{wanted}\n", literal=True) | (self._nodes["id"] == text)
        begins, holds = (self._names.str.contains(part, literal=True) for part in (f"\n{wanted}", wanted))
        found = (
            self._nodes.with_columns(is_whole=is_whole, begins=begins)
            .filter(holds | is_whole, self._is_of(types))
            .sort(~pl.col("is_whole"), ~pl.col("begins"), "rank")
        )
        return Page(items=_described(found.slice(offset, limit)), total=found.height, limit=limit, offset=offset)

    def view(self, root_id: str | None, types: Sequence[str], have: Sequence[str], limit: int) -> GraphView:
        """The root's next neighbours. Without a root, the hubs and what joins most of them."""
        root = self._nodes.filter(pl.col("id") == root_id) if root_id else self._nodes.clear()
        wanted = (self._nodes[self._neighbours(root)["rank"].sort()] if root_id else self._nodes).filter(
            self._is_of(types)
        )
        held = self._nodes.filter(pl.col("id").is_in(list(have)))
        missing = wanted.filter(~pl.col("rank").is_in(held["rank"].implode()))
        chosen = missing.head(limit) if root_id else self._opening(missing, limit)
        shown = pl.concat([root, held, chosen])["rank"].implode()
        edges = self._edges.filter(pl.col("start").is_in(shown), pl.col("end").is_in(shown)).sort("id")
        return GraphView(
            snapshot=self._snapshot_id,
            root=next(iter(_described(root)), None),
            nodes=_described(chosen),
            edges=[GraphEdge(**row, directed=self._is_directed(row["type"])) for row in edges.to_dicts()],
            total=wanted.height,
            remaining=missing.height - chosen.height,
            node_types=self._node_types,
            edge_types=self._edge_types,
        )

    def _opening(self, nodes: pl.DataFrame, limit: int) -> pl.DataFrame:
        """The best connected nodes alone seldom touch each other, and would be drawn as scattered dots."""
        hubs = nodes.head(-(-limit // NODES_PER_HUB))
        others = nodes.slice(hubs.height).join(self._neighbours(hubs), on="rank", how="left")
        joining = others.sort(pl.col("shared").fill_null(0), "degree", "id", descending=[True, True, False])
        return pl.concat([hubs, joining.drop("shared").head(limit - hubs.height)])

    def _neighbours(self, nodes: pl.DataFrame) -> pl.DataFrame:
        """Each `rank` next to some of the nodes, and with how many of them it has `shared` an edge."""
        ranks = nodes["rank"].implode()
        pairs = [
            self._edges.lazy().filter(pl.col(near).is_in(ranks)).select(near=near, rank=far)
            for near, far in (("start", "end"), ("end", "start"))
        ]
        return pl.concat(pairs).group_by("rank").agg(shared=pl.col("near").n_unique()).collect()

    def _is_of(self, types: Sequence[str]) -> pl.Expr:
        known = {name.lower(): name for name in (*self._domain.nodes, *self._node_types)}
        if unknown := [name for name in types if name.lower() not in known]:
            raise UsageError(f"there is no node type {unknown[0]}. Allowed: {', '.join(known.values())}.")
        return pl.col("type").is_in([known[name.lower()] for name in types or known])

    def _is_directed(self, edge_type: str) -> bool:
        return edge_type not in self._domain.edges or self._domain.edges[edge_type].directed


def _described(nodes: pl.DataFrame) -> list[GraphNode]:
    return [GraphNode(**row | {"properties": json.loads(row["properties"])}) for row in nodes.to_dicts()]
