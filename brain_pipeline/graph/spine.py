"""The spine: everything about one entity, grouped by role. A role is a node type in lower case."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from brain_pipeline.core.errors import UsageError
from brain_pipeline.domains.spec import Domain
from brain_pipeline.graph.arguments import Names, chosen, within
from brain_pipeline.graph.entities import type_order
from brain_pipeline.graph.node_times import moment
from brain_pipeline.graph.walk import Adjacency, reach
from brain_pipeline.graph.window import Moment, bounds
from brain_pipeline.schema.traversal import Entity, Spine, SpineGroup, SpineItem, Window

MAX_DEPTH = 4
MAX_PER_GROUP = 200


@dataclass(frozen=True)
class SpineQuery:
    """A question whose arguments have been checked. Its lists hold node types."""

    depth: int
    per_group: int
    types: list[str]
    keeps_empty: bool
    hubs: list[str]
    timed: list[str]
    since: datetime | None
    until: datetime | None

    @classmethod
    def of(
        cls,
        domain: Domain,
        *,
        depth: int,
        per_group: int,
        roles: Names,
        hubs: Names,
        time_roles: Names,
        window: str | None,
        since: Moment,
        until: Moment,
    ) -> "SpineQuery":
        every = type_order(domain)
        asked, hub_types, timed = (chosen("role", names, every) for names in (roles, hubs, time_roles))
        first, last = bounds(window, since, until)
        timed = list(domain.time_roles) if timed is None else timed
        if (first or last) and not timed:
            raise UsageError("no role is a time role here, so a window would bind none. Name some, or * for all.")
        return cls(
            depth=within("depth", depth, 1, MAX_DEPTH),
            per_group=within("the number of items per group", per_group, 0, MAX_PER_GROUP),
            types=asked or every,
            keeps_empty=bool(asked),
            hubs=list(domain.hubs) if hub_types is None else hub_types,
            timed=timed,
            since=first,
            until=last,
        )

    def answer(self, graph: Adjacency, root: Entity) -> Spine:
        """The window filters what is shown, and never the walk: an old feed still leads to its new items."""
        reached = reach(graph, root.id, self.depth, through=self.hubs).with_columns(at=moment(pl.col("properties")))
        reached = reached.sort("depth", -pl.col("source_count"), maintain_order=True)
        by_type = reached.partition_by("type", as_dict=True)
        groups = [
            self._group(node_type, by_type.get((node_type,), reached.clear()))
            for node_type in self.types
            if self.keeps_empty or (node_type,) in by_type
        ]
        window = Window(since=self.since, until=self.until, applied_to=_roles(self.timed))
        return Spine(
            root=root,
            depth=self.depth,
            hubs=_roles(self.hubs),
            window=window if self.since or self.until else None,
            groups=[group for group in groups if self.keeps_empty or group.total or group.undated],
        )

    def _group(self, node_type: str, nodes: pl.DataFrame) -> SpineGroup:
        undated = 0
        if node_type in self.timed:
            if self.since or self.until:
                undated = nodes["at"].null_count()
            if self.since:
                nodes = nodes.filter(pl.col("at") >= self.since)
            if self.until:
                nodes = nodes.filter(pl.col("at") <= self.until)
            nodes = nodes.sort("at", descending=True, nulls_last=True, maintain_order=True)
        items = [SpineItem(**row) for row in nodes.head(self.per_group).to_dicts()]
        return SpineGroup(
            role=node_type.lower(),
            total=nodes.height,
            shown=len(items),
            capped=len(items) < nodes.height,
            undated=undated,
            items=items,
        )


def _roles(types: Iterable[str]) -> list[str]:
    return [name.lower() for name in types]
