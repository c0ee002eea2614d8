"""The asset that compares what the sources say."""

import dagster as dg

from brain_pipeline.assets.metadata import ROW_COUNT, columns_of
from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.resources.brains import Brains
from brain_pipeline.steps.reviewing import find_contradictions


@dg.asset(
    partitions_def=per_brain,
    deps=["edges"],
    group_name="graph",
    kinds={"onnx", "parquet"},
    metadata=columns_of("contradictions"),
)
def contradictions(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One row per pair of statements, in two sources, that cannot both be true."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata={ROW_COUNT: find_contradictions(build).rows("contradictions")})
