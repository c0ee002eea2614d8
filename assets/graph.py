"""The assets of one brain, up to its snapshot."""

import dagster as dg

from brain_pipeline.assets.reporting import Results, materialize
from brain_pipeline.assets.specs import check_spec, declared, stage_asset
from brain_pipeline.lake.audits import AUDITS
from brain_pipeline.resources.brains import BrainsResource

CHECKS = {
    **{audit.__name__: audit.__doc__ for audit in AUDITS},
    "complete": "No chunk, pair of claims or lead still waits for a model.",
    "current_recipe": "Every chunk was extracted with the configured extractor, model and prompt.",
}
_GRAINS = {
    "nodes": "One row per document, and per thing that the documents name.",
    "edges": "One row per type of relation between two nodes.",
}


@dg.multi_asset(
    specs=[
        dg.AssetSpec(name, **declared("nodes", name), description=grain, kinds={"polars", "parquet"}, skippable=True)
        for name, grain in _GRAINS.items()
    ],
    can_subset=True,
)
def nodes_and_edges(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """Both are linked in one pass."""
    yield from materialize(context, brains, "nodes")


@stage_asset("edge_periods", kinds={"polars", "parquet"})
def edge_periods(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One row per period and label of each edge between two entities."""
    yield from materialize(context, brains, "edge_periods")


@stage_asset("statements", kinds={"onnx", "parquet"})
def statements(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One row per place in a source that states a decision or a task, with whether it still holds."""
    yield from materialize(context, brains, "statements")


@stage_asset("contradictions", kinds={"onnx", "parquet"})
def contradictions(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One row per pair of statements, in two sources, that cannot both be true."""
    yield from materialize(context, brains, "contradictions")


@stage_asset("page_plan", kinds={"parquet"})
def page_plan(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One row per page that the wiki will have. The themes, and any leads by an LLM, are made with it."""
    yield from materialize(context, brains, "page_plan")


@stage_asset("lint_findings", kinds={"parquet"})
def lint_findings(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One row per thing in the tables that a person may want to mend."""
    yield from materialize(context, brains, "lint_findings")


@stage_asset("snapshot", kinds={"parquet"}, check_specs=[check_spec("snapshot", *each) for each in CHECKS.items()])
def snapshot(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One manifest that names every table's files. It is published with one swap, if the audits pass."""
    yield from materialize(context, brains, "snapshot")
