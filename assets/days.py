"""The assets of one brain and day. A day selects the sources first seen on it, and owns no rows."""

import dagster as dg

from brain_pipeline.assets.metadata import ROW_COUNT, columns_of, rows_of_day, spending
from brain_pipeline.assets.partitions import per_brain_and_day
from brain_pipeline.resources.brains import Brains, day_of
from brain_pipeline.steps.extracting import extract_sources
from brain_pipeline.steps.parsing import parse_sources, record_files


@dg.asset(partitions_def=per_brain_and_day, group_name="sources", kinds={"file"}, metadata=columns_of("sources"))
def raw_files(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One entry per file whose current version was first seen on this day."""
    with brains.open(context) as build:
        counts = record_files(build, day_of(context))
    return dg.MaterializeResult(metadata={ROW_COUNT: counts["files"], **counts})


@dg.asset(
    partitions_def=per_brain_and_day,
    deps=[raw_files],
    group_name="sources",
    kinds={"parquet"},
    metadata=columns_of("chunks"),
)
def parsed_chunks(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One row per passage of the day's sources."""
    with brains.open(context) as build:
        counts = parse_sources(build, day_of(context)) | rows_of_day(build, "chunks", day_of(context))
    return dg.MaterializeResult(metadata=counts)


@dg.asset(
    partitions_def=per_brain_and_day,
    deps=[parsed_chunks],
    group_name="sources",
    kinds={"parquet"},
    metadata=columns_of("extractions"),
)
def extractions(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One row per fact that a chunk asserts, with the place of its quote."""
    with brains.open(context) as build, spending(build) as spent:
        counts = extract_sources(build, day_of(context)) | rows_of_day(build, "extractions", day_of(context))
    return dg.MaterializeResult(metadata=counts | spent)
