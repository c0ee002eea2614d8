"""Cuts small views out of a graph of any size, for drawing. The best connected nodes of each type come first."""

import json
from collections.abc import Sequence
from copy import copy
from datetime import date
from typing import cast

import polars as pl

from brain_pipeline.core.errors import NotFoundError, UsageError
from brain_pipeline.core.names import fold
from brain_pipeline.graph.entities import type_order
from brain_pipeline.lake.tables import Frames
from brain_pipeline.periods.as_of import edges_not_holding
from brain_pipeline.schema.memories import Page
from brain_pipeline.schema.server import GraphEdge, GraphNode, GraphView
from brain_pipeline.snapshot import Snapshot

NODES_PER_HUB = 6


class Explorer:
    """A node is known by its rank, 0 being the best connected. It never changes, so threads share it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot_id, self._domain = snapshot.manifest.id, snapshot.domain
        columns = "name", "aliases", "properties", "low_confidence"
        nodes = snapshot.tables["nodes"].select(*columns, id="canonical_id", type="node_type").sort("id")
        names = nodes.select(pl.concat_list("name", "aliases").list.join("\n")).to_series()
        nodes = nodes.with_columns(names=pl.Series([f"\n{fold(each)}\n" for each in names], dtype=pl.String))
        nodes = nodes.with_row_index("key")
        edges = (
            snapshot.tables["edges"]
            .select("from_node", "to_node", "confidence", id="edge_id", type="edge_type")
            .join(nodes.select(from_node="id", from_key="key"), on="from_node")
            .join(nodes.select(to_node="id", to_key="key"), on="to_node")
        )
        self._rank(nodes, edges)

    def first_days(self, first_stated: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        """For `as_of`: the first day of each node and of each edge, in the order in which they are held here."""
        nodes, edges = (
            rows.select(subject_id="id").join(first_stated, on="subject_id", how="left", maintain_order="left")["day"]
            for rows in (self._nodes, self._edges)
        )
        return nodes, edges

    def as_of(self, day: date, first_days: tuple[pl.Series, pl.Series], tables: Frames) -> "Explorer":
        """The same nodes and edges as `graph_as_of` gives, without another pass over the evidence."""
        nodes = self._nodes.filter(first_days[0] <= day).drop("rank", "degree")
        keys, ended = nodes["key"].implode(), edges_not_holding(tables, day).implode()
        edges = self._edges.filter(
            first_days[1] <= day,
            pl.col("from_key").is_in(keys),
            pl.col("to_key").is_in(keys),
            ~pl.col("id").is_in(ended),
        )
        earlier = copy(self)
        earlier._rank(nodes, edges.drop("start", "end"))
        return earlier

    def _rank(self, nodes: pl.DataFrame, edges: pl.DataFrame) -> None:
        """A node's `key` is its place in the order of the ids. Numbers join and sort faster than those."""
        degrees = pl.concat([edges["from_key"], edges["to_key"]]).alias("key").value_counts(name="degree")
        self._nodes = (
            nodes.join(degrees, on="key", how="left")
            .with_columns(pl.col("degree").fill_null(0).cast(pl.Int64))
            .sort(-pl.col("degree"), "key")
            .with_row_index("rank")
        )
        self._names = self._nodes["names"]
        ranks = pl.zeros(cast(int, nodes["key"].max() or 0) + 1, self._nodes["rank"].dtype, eager=True)
        ranks.scatter(self._nodes["key"], self._nodes["rank"])
        self._edges = edges.with_columns(start=ranks[edges["from_key"]], end=ranks[edges["to_key"]]).rechunk()
        counts = dict(nodes["type"].value_counts().iter_rows())
        self._node_types = {name: counts[name] for name in [*type_order(self._domain), *counts] if name in counts}
        self._edge_types = dict(edges["type"].value_counts(sort=True).iter_rows())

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
        if root_id and root.is_empty():
            raise NotFoundError(f"no source had named {root_id} by that day. Choose a later one.")
        wanted = (self._nodes[self._neighbours(root)["rank"].sort()] if root_id else self._nodes).filter(
            self._is_of(types)
        )
        held = self._nodes.filter(pl.col("id").is_in(list(have)))
        missing = wanted.filter(~pl.col("rank").is_in(held["rank"].implode()))
        chosen = _by_turns(missing, limit) if root_id else self._opening(missing, limit)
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
        hubs = _by_turns(nodes, -(-limit // NODES_PER_HUB))
        near = nodes.join(self._neighbours(hubs), on="rank").join(hubs, on="rank", how="anti")
        joining = near.sort("shared", "rank", descending=[True, False]).drop("shared")
        chosen = pl.concat([hubs, _by_turns(joining, limit - hubs.height), nodes.head(limit)])
        return chosen.unique("rank", keep="first", maintain_order=True).head(limit)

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


def _by_turns(nodes: pl.DataFrame, limit: int) -> pl.DataFrame:
    """The first of each type, then the second of each, and so on. Else a team's minutes would crowd out all else."""
    firsts = nodes.filter(pl.int_range(pl.len()).over("type") < limit)
    return firsts.sort(pl.int_range(pl.len()).over("type"), maintain_order=True).head(limit)


def _described(nodes: pl.DataFrame) -> list[GraphNode]:
    return [GraphNode(**row | {"properties": json.loads(row["properties"])}) for row in nodes.to_dicts()]
