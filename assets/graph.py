"""The assets of one brain, up to its snapshot."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from brain_pipeline.assets.days import extractions
from brain_pipeline.assets.learning import memories, rollups
from brain_pipeline.assets.metadata import ROW_COUNT, columns_of, spending
from brain_pipeline.assets.partitions import every_day_of, per_brain
from brain_pipeline.lake.audits import AUDITS
from brain_pipeline.resources.brains import Brains
from brain_pipeline.steps.drafting import draft_graph
from brain_pipeline.steps.publishing import publish


@dg.asset(
    partitions_def=per_brain,
    deps=[every_day_of(extractions), memories, rollups],
    group_name="graph",
    kinds={"polars", "parquet"},
    metadata=columns_of("nodes"),
)
def nodes(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One row per document, and per thing that the documents name."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata={ROW_COUNT: draft_graph(build).rows("nodes")})


@dg.asset(
    partitions_def=per_brain,
    deps=[nodes],
    group_name="graph",
    kinds={"polars", "parquet"},
    metadata=columns_of("edges"),
)
def edges(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One row per type of relation between two nodes. They are linked in one pass with the nodes."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata={ROW_COUNT: draft_graph(build).rows("edges")})


@dg.asset(
    partitions_def=per_brain,
    deps=[edges, "contradictions"],
    group_name="graph",
    kinds={"parquet"},
    check_specs=[dg.AssetCheckSpec(audit.__name__, asset="snapshot", description=audit.__doc__) for audit in AUDITS],
)
def snapshot(
    context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    """One manifest that names every table's files. It is published with one swap, if the audits pass."""
    faults: dict[str, list[str]] = {}
    try:
        with brains.open(context) as build, spending(build) as spent:
            before, manifest = build.head, publish(build, faults.update)
        state: dict[str, Any] = {
            "snapshot": manifest.id,
            "changed": manifest != before,
            "pending_chunks": manifest.summary.pending_chunks,
            "stale_chunks": manifest.summary.stale_chunks(build.recipe.id),
            "rows": {name: manifest.rows(name) for name in manifest.tables},
        }
        yield dg.MaterializeResult(metadata=state | spent)
    finally:
        for name, found in faults.items():
            yield dg.AssetCheckResult(check_name=name, passed=not found, description="; ".join(found) or None)
