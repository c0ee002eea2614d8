"""`brain migrate`. Each backend is a projection of the snapshot, so nothing is copied from one to the other."""

from contextlib import closing

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.progress import Progress
from brain_pipeline.graph.duckdb_backend import DuckDBGraph
from brain_pipeline.graph.projection import open_neo4j, verify_counts
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.schema.analytics import MigrationReport


def load_and_verify(before: BrainFolder, after: BrainFolder, progress: Progress | None) -> MigrationReport:
    """`after` is the brain with the new backend in its settings. The caller holds the lock."""
    runner = Runner(after, Options(reread=True), progress)
    snapshot = runner.inputs.snapshot
    backend, previous = after.config.brain.graph_backend, before.config.brain.graph_backend
    warnings = runner.run(STAGES["graph_load"]).warnings
    graph = open_neo4j(after) if backend == "neo4j" else DuckDBGraph(after.graph / "brain.duckdb", read_only=True)
    with closing(graph):
        held = verify_counts(graph, snapshot, backend)
    if (previous, backend) == ("neo4j", "duckdb"):
        warnings.append(
            "Neo4j keeps its copy, which is no longer updated. To delete it, run there: MATCH "
            f"(n:BrainNode|BrainStatement|BrainSnapshot {{brain: {after.config.brain.id!r}}}) DETACH DELETE n"
        )
    return MigrationReport(
        backend=backend,
        previous=previous,
        snapshot=snapshot.manifest.id,
        nodes=held.nodes,
        edges=held.edges,
        warnings=warnings,
    )
