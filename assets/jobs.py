"""The jobs that a compile is made of. One run cannot mix partition definitions, so days and the brain run apart."""

import dagster as dg

from brain_pipeline.resources.tags import NIGHTLY_ORDER

compile_day = dg.define_asset_job(
    "compile_day",
    dg.AssetSelection.groups("sources"),
    description="Reads and extracts the sources that one brain first saw on one day.",
)
compile_brain = dg.define_asset_job(
    "compile_brain",
    dg.AssetSelection.groups("graph", "outputs"),
    description="Links one brain's sources, publishes the snapshot, and brings its outputs up to date.",
)
refresh_outputs = dg.define_asset_job(
    "refresh_outputs",
    dg.AssetSelection.groups("outputs"),
    description="Makes one brain's outputs from its current snapshot, and compiles nothing.",
)


def nightly(order: int) -> dict[str, str]:
    """The tags by which a job joins each brain's night: below 0 before the compile, above 0 after it."""
    return {NIGHTLY_ORDER: str(order)}
