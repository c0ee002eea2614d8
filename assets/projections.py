"""The assets that are made from a brain's snapshot. None waits for another's success, so one failure costs one."""

import dagster as dg

from brain_pipeline.assets.graph import snapshot
from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.resources.brains import Brains
from brain_pipeline.steps.projecting import project


@dg.asset(partitions_def=per_brain, deps=[snapshot], group_name="outputs", kinds={"duckdb"})
def graph_load(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """The snapshot's tables, in `graph/brain.duckdb` and `graph/tables/`."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata=project(build, "graph_load"))


@dg.asset(partitions_def=per_brain, deps=[snapshot], group_name="outputs", kinds={"markdown"})
def wiki_pages(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One page per source, and per thing that two sources name or one is about."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata=project(build, "wiki_pages"))


@dg.asset(partitions_def=per_brain, deps=[wiki_pages], group_name="outputs", kinds={"markdown"})
def lint_report(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One line per finding, on a page of the wiki."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata=project(build, "lint_report"))
