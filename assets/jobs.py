"""The two jobs of a compile. One run cannot mix partition definitions, so days and the brain run apart."""

import dagster as dg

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
