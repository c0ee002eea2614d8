"""`Brain`'s methods that query the graph, and `migrate`, which changes its backend."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from brain_pipeline.api.setup import SetupApi
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.settings import parse_config
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.registry import load_domain
from brain_pipeline.lake.store import Lake
from brain_pipeline.schema.analytics import GraphStats, MigrationReport
from brain_pipeline.schema.traversal import Direction, Entity, Neighbors, Quote, ShortestPath, Spine

if TYPE_CHECKING:
    from brain_pipeline.extraction.records import RecordFault
    from brain_pipeline.graph.arguments import Names
    from brain_pipeline.graph.reader import WarmGraph
    from brain_pipeline.graph.window import Moment


class GraphApi(SetupApi):
    """The graph stays loaded between calls, follows new snapshots, and may be asked from many threads.

    An entity is an id or a name. One that is not found raises `UnknownEntity`, which has `candidates`.
    """

    def spine(
        self,
        entity: str,
        *,
        depth: int = 2,
        per_group: int = 10,
        roles: "Names" = None,
        hubs: "Names" = None,
        window: str | None = None,
        since: "Moment" = None,
        until: "Moment" = None,
        time_roles: "Names" = None,
        as_of: "Moment" = None,
    ) -> Spine:
        """Everything about one entity, grouped by role. `as_of` keeps what was stated by a day and held on it."""
        from brain_pipeline.graph.spine import SpineQuery
        from brain_pipeline.graph.window import day_of

        snapshot, day = self._snapshot(), day_of(as_of)
        query = SpineQuery.of(
            snapshot.domain,
            depth=depth,
            per_group=per_group,
            roles=roles,
            hubs=hubs,
            time_roles=time_roles,
            window=window,
            since=since,
            until=until or (day if window else None),
        )
        return self._warm_graph.reader(snapshot, day).spine(entity, query)

    def neighbors(
        self,
        entity: str,
        *,
        hops: int = 1,
        edge_types: "Names" = None,
        direction: Direction = "both",
        limit: int | None = None,
        as_of: "Moment" = None,
    ) -> Neighbors:
        """The nodes within some hops of an entity. `limit` never changes the total."""
        from brain_pipeline.graph.arguments import following, within
        from brain_pipeline.graph.window import day_of

        snapshot = self._snapshot()
        follow = following(snapshot.domain, edge_types, direction)
        within("the number of hops", hops, 1)
        within("the limit", limit or 0, 0)
        return self._warm_graph.reader(snapshot, day_of(as_of)).neighbors(entity, hops, follow, limit)

    def shortest_path(
        self, start: str, end: str, *, edge_types: "Names" = None, direction: Direction = "both"
    ) -> ShortestPath:
        """The fewest edges that join two entities, each with its evidence."""
        from brain_pipeline.graph.arguments import following

        snapshot = self._snapshot()
        follow = following(snapshot.domain, edge_types, direction)
        return self._warm_graph.reader(snapshot).path(start, end, follow)

    def find_entities(self, text: str, *, limit: int = 20) -> list[Entity]:
        """The nodes whose name or id holds some text, in the order of the domain's types."""
        from brain_pipeline.graph.arguments import within

        snapshot = self._snapshot()
        return self._warm_graph.directory(snapshot).containing(text, snapshot.domain, within("the limit", limit, 0))

    def evidence(self, subject_id: str) -> list[Quote]:
        """All the evidence for a node's or an edge's id, the surest first. An unknown id has none."""
        from brain_pipeline.graph.evidence import quotes_for

        return quotes_for(self._snapshot(), [subject_id])[subject_id]

    def graph_stats(self) -> GraphStats:
        """The number of nodes and edges of each type."""
        return self._warm_graph.reader(self._snapshot()).graph.stats()

    def cypher(self, query: str, parameters: Mapping[str, Any] | None = None) -> list[dict[str, Any]]:
        """Run one read-only Cypher query on the brain's Neo4j server. `$brain` is the brain's id."""
        snapshot = self._snapshot()
        if snapshot.brain.config.brain.graph_backend != "neo4j":
            raise UsageError("this brain's graph is not in Neo4j. Use `brain sql`, or `brain migrate --to neo4j`.")
        return self._warm_graph.current_neo4j(snapshot).query(query, parameters)

    def check_records(self, records: Iterable[object]) -> "list[RecordFault]":
        """What a compile would refuse of some graph records, given the domain and the current graph."""
        from brain_pipeline.extraction.records import check_records

        folder = self._folder()
        if Lake(folder.lake).head_id() is None:
            return check_records(records, load_domain(folder))
        snapshot = self._snapshot()
        return check_records(records, snapshot.domain, self._warm_graph.directory(snapshot).type_of)

    def migrate(self, to: str, *, progress: Progress | None = None) -> MigrationReport:
        """Load the current snapshot into a backend, verify its counts, and only then switch to it."""
        from brain_pipeline.maintenance.backends import load_and_verify

        if to not in ("duckdb", "neo4j"):
            raise UsageError(f"there is no backend {to!r}. Allowed: duckdb, neo4j.")
        with self._locked(progress) as folder:
            values = folder.config.model_dump()
            values["brain"]["graph_backend"] = to
            report = load_and_verify(folder, BrainFolder(self.path, parse_config(values, self.path)), progress)
            self.set_config("brain.graph_backend", to)
        return report

    @cached_property
    def _warm_graph(self) -> "WarmGraph":
        from brain_pipeline.graph.reader import WarmGraph

        return WarmGraph()
