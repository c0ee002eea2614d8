"""The assets that search reads."""

import dagster as dg

from brain_pipeline.assets.days import parsed_chunks
from brain_pipeline.assets.graph import snapshot
from brain_pipeline.assets.partitions import every_day_of, per_brain, per_brain_and_day
from brain_pipeline.resources.brains import Brains, day_of
from brain_pipeline.steps.embedding import embed_chunks
from brain_pipeline.steps.projecting import project


@dg.asset(partitions_def=per_brain_and_day, deps=[parsed_chunks], group_name="sources", kinds={"sqlite"})
def chunk_embeddings(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One vector per distinct passage and embedder."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata=embed_chunks(build, day_of(context)))


@dg.asset(
    partitions_def=per_brain,
    deps=[snapshot, every_day_of(chunk_embeddings)],
    group_name="outputs",
    kinds={"numpy"},
)
def search_index(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One entry per passage of the snapshot, with its terms, its vector and the things that it names."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata=project(build, "search_index"))
