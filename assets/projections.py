"""The assets that are made from a brain's snapshot. None waits for another's success, so one failure costs one."""

from typing import Any

import dagster as dg

from brain_pipeline.assets.graph import snapshot
from brain_pipeline.assets.metadata import ROW_COUNT, columns_of, lint_preview
from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.resources.brains import Brains
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.projecting import project


def shown(build: Build, name: str, table: str | None = None) -> dict[str, Any]:
    """Bring a projection up to date, and describe it. `table` has a row for each of its own."""
    counts, head = project(build, name), build.snapshot.manifest
    return {"snapshot": head.id, **({ROW_COUNT: head.rows(table)} if table else {}), **counts}


@dg.asset(partitions_def=per_brain, deps=[snapshot], group_name="outputs", kinds={"duckdb"})
def graph_load(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """The snapshot's tables, in `graph/brain.duckdb` and `graph/tables/`."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata=shown(build, "graph_load"))


@dg.asset(
    partitions_def=per_brain,
    deps=[snapshot],
    group_name="outputs",
    kinds={"markdown"},
    metadata=columns_of("wiki_pages"),
)
def wiki_pages(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One page per source, and per thing that two sources name or one is about."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata=shown(build, "wiki_pages", "wiki_pages"))


@dg.asset(
    partitions_def=per_brain,
    deps=[wiki_pages],
    group_name="outputs",
    kinds={"markdown"},
    metadata=columns_of("lint_findings"),
)
def lint_report(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One line per finding, on a page of the wiki."""
    with brains.open(context) as build:
        return dg.MaterializeResult(
            metadata=shown(build, "lint_report", "lint_findings") | {"preview": lint_preview(build)}
        )
