"""Projections: outputs that are made from HEAD, can be deleted, and catch up on the next run."""

from pkgutil import resolve_name

from brain_pipeline.core.errors import describe
from brain_pipeline.graph.projection import server_shows
from brain_pipeline.lake.receipts import Receipt
from brain_pipeline.snapshot import ProjectionResult
from brain_pipeline.steps.build import Build

PROJECTIONS = {
    "graph_load": "brain_pipeline.steps.graph_load:load_graph",
    "search_index": "brain_pipeline.search.index.builder:write_index",
    "wiki_pages": "brain_pipeline.wiki.sync:sync_wiki",
    "lint_report": "brain_pipeline.lint.report:write_lint_page",
}
"""Each asset's function from a `Snapshot` and a `Progress` to `ProjectionResult`."""


def shows_head(build: Build, name: str) -> bool:
    if build.head is None or not Receipt(build.brain, name).holds(build.head_stamp(build.settings_id)):
        return False
    return name != "graph_load" or server_shows(build.brain, build.head)


def project(build: Build, name: str) -> dict[str, int]:
    """Bring one projection up to HEAD. A failure is recorded under its name before it is raised."""
    snapshot, receipt = build.snapshot, Receipt(build.brain, name)
    if shows_head(build, name) and not build.options.reread:
        return {}
    try:
        receipt.revoke()
        shown: ProjectionResult = resolve_name(PROJECTIONS[name])(snapshot, build.progress)
        receipt.issue(build.head_stamp(build.settings_id), shown.files, shown.signatures)
    except Exception as error:
        build.tally.failed_projections[name] = describe(error)
        raise
    build.tally.counts.update(shown.counts)
    build.tally.warnings += shown.warnings
    return shown.counts
