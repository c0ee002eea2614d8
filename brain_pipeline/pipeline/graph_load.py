"""`graph_load`: writes the analysts' files, and loads Neo4j where it is the backend."""

from brain_pipeline.analytics.analyst_files import write_analyst_files
from brain_pipeline.analytics.checks import verify_analyst_files
from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.progress import Progress
from brain_pipeline.graph import projection
from brain_pipeline.graph.projection import load_neo4j, uses_neo4j
from brain_pipeline.snapshot import ProjectionResult, Snapshot


def run(snapshot: Snapshot, progress: Progress) -> ProjectionResult:
    """A failure of either is raised only after the other has had its turn."""
    shown = ProjectionResult()
    try:
        shown = write_analyst_files(snapshot, progress)
    finally:
        if uses_neo4j(snapshot.brain):
            try:
                shown.counts |= {f"neo4j_{name}": count for name, count in load_neo4j(snapshot, progress).items()}
            except BrainError:
                for warning in shown.warnings:  # A projection that fails reports nothing else.
                    progress.note(warning)
                raise
    return shown


def verify(snapshot: Snapshot) -> list[str]:
    return [*verify_analyst_files(snapshot), *projection.verify(snapshot)]
