"""Loads a snapshot into Neo4j, and checks what the server holds. Importing this loads no database."""

from contextlib import closing
from typing import TYPE_CHECKING

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.graph.errors import BackendError
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.store import Lake
from brain_pipeline.schema.analytics import GraphStats
from brain_pipeline.snapshot import Snapshot

if TYPE_CHECKING:
    from brain_pipeline.graph.backend import GraphBackend
    from brain_pipeline.graph.neo4j_backend import Neo4jGraph


def load_neo4j(snapshot: Snapshot, progress: Progress) -> dict[str, int]:
    """Patch the server from the snapshot that it shows. If it shows none, or has lost something, load it anew."""
    from brain_pipeline.graph.neo4j_changes import edge_changes, statement_changes
    from brain_pipeline.graph.neo4j_rows import LAYOUT
    from brain_pipeline.lake.delta import Delta
    from brain_pipeline.periods.summary import with_periods

    lake, manifest, tables = Lake(snapshot.brain.lake), snapshot.manifest, snapshot.tables
    with closing(open_neo4j(snapshot.brain, snapshot.domain)) as graph:
        shown = graph.shown()
        before = lake.manifest(shown["snapshot"]) if shown.get("snapshot") in lake.ids() else None
        if before and (shown["graph"], shown.get("layout")) == (graph_digest(before), LAYOUT) and _holds(graph, before):
            delta = Delta(lake, before, manifest)
            sent = graph.patch(delta["nodes"], edge_changes(delta, tables), progress)
        else:
            delta = None
            sent = graph.load(tables["nodes"], with_periods(tables["edges"], tables["edge_periods"]), progress)
        nodes, edges = statement_changes(delta, tables)
        sent |= graph.patch_statements(nodes, edges, progress)
        try:
            verify_counts(graph, snapshot, "Neo4j")
        except BackendError:
            graph.unmark()  # So the next load starts afresh.
            raise
        name = snapshot.brain.config.brain.name
        graph.mark_shown(name=name, snapshot=manifest.id, graph=graph_digest(manifest), layout=LAYOUT)
    return sent


def server_shows(brain: BrainFolder, head: Manifest) -> bool:
    """No receipt can tell whether a server was emptied or replaced, so it is asked."""
    if not uses_neo4j(brain):
        return True
    try:
        with closing(open_neo4j(brain)) as graph:
            return graph.shown().get("graph") == graph_digest(head) and _holds(graph, head)
    except BrainError:
        return False  # The load that follows names the cause.


def _holds(graph: "Neo4jGraph", manifest: Manifest) -> bool:
    held = graph.stats()
    return [held.nodes, held.edges, graph.count_statements()] == [*map(manifest.rows, ("nodes", "edges", "statements"))]


def verify_counts(graph: "GraphBackend", snapshot: Snapshot, name: str) -> GraphStats:
    """Compare the number of nodes and edges of each type with the snapshot's."""
    from brain_pipeline.graph.backend import count_types

    held, wanted = graph.stats(), count_types(snapshot.tables["nodes"], snapshot.tables["edges"])
    if held != wanted:
        raise BackendError(
            f"{name} holds {held.nodes} nodes and {held.edges} edges, which type by type are not the snapshot's "
            f"{wanted.nodes} and {wanted.edges}. Something else writes there, such as a copy of this brain with the "
            "same brain.id. Stop it, or give the copy another id; `brain compile` then mends it."
        )
    return held


def verify(snapshot: Snapshot) -> list[str]:
    """For `brain check`: whether Neo4j holds what it says that it shows."""
    if not uses_neo4j(snapshot.brain):
        return []
    try:
        with closing(open_neo4j(snapshot.brain)) as graph:
            if graph.shown().get("graph") == graph_digest(snapshot.manifest):
                verify_counts(graph, snapshot, "Neo4j")
                return []
    except BrainError as error:
        return [str(error)]
    return [f"Neo4j does not show snapshot {snapshot.manifest.id}. `brain compile` loads it."]


def open_neo4j(brain: BrainFolder, domain: Domain | None = None) -> "Neo4jGraph":
    from brain_pipeline.graph.neo4j_backend import Neo4jGraph

    return Neo4jGraph(brain.config.neo4j, brain.config.brain.id, undirected=undirected_types(domain) if domain else ())


def graph_digest(manifest: Manifest) -> str:
    """Equal for two snapshots that have the same nodes, edges, periods and statements: a file's name is its digest."""
    shown = ("nodes", "edges", "edge_periods", "statements")
    return digest([[file.path for file in manifest.tables.get(name, [])] for name in shown])


def undirected_types(domain: Domain) -> frozenset[str]:
    return frozenset(name for name, spec in domain.edges.items() if not spec.directed)


def uses_neo4j(brain: BrainFolder) -> bool:
    return brain.config.brain.graph_backend == "neo4j"
