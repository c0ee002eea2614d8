"""The assets of one brain and day. A day selects the sources first seen on it, and owns no rows."""

import dagster as dg

from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.assets.reporting import Results, materialize
from brain_pipeline.assets.specs import RECIPE, stage_asset
from brain_pipeline.resources.brains import BrainsResource

recipe = dg.AssetSpec(
    RECIPE,
    description="One brain's extractor, model and prompt. When they change, its days of `extractions` are stale.",
    partitions_def=per_brain,
    group_name="settings",
    kinds={"toml"},
)


@stage_asset("raw_files", kinds={"file"})
def raw_files(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One entry per file whose current version was first seen on this day."""
    yield from materialize(context, brains, "raw_files")


@stage_asset("parsed_chunks", kinds={"parquet"})
def parsed_chunks(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One row per passage of the day's sources."""
    yield from materialize(context, brains, "parsed_chunks")


@stage_asset("chunk_embeddings", kinds={"sqlite"})
def chunk_embeddings(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One vector per distinct passage and embedder."""
    yield from materialize(context, brains, "chunk_embeddings")


@stage_asset("extractions", kinds={"parquet"})
def extractions(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One row per fact that a chunk asserts, with the place of its quote."""
    yield from materialize(context, brains, "extractions")
