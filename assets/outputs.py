"""The assets that are made from a brain's snapshot. One that fails keeps no other from being made."""

import dagster as dg

from brain_pipeline.assets.reporting import Results, materialize
from brain_pipeline.assets.specs import stage_asset
from brain_pipeline.resources.brains import BrainsResource


@stage_asset("graph_load", kinds={"duckdb"})
def graph_load(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """The snapshot's tables, in `graph/brain.duckdb` and `graph/tables/`, and its graph in Neo4j if that is set."""
    yield from materialize(context, brains, "graph_load")


@stage_asset("search_index", kinds={"numpy"})
def search_index(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One entry per passage of the snapshot, with its terms, its vector and the things that it names."""
    yield from materialize(context, brains, "search_index")


@stage_asset("wiki_pages", kinds={"markdown"})
def wiki_pages(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One page per source, and per thing that two sources name or one is about."""
    yield from materialize(context, brains, "wiki_pages")


@stage_asset("lint_report", kinds={"markdown"})
def lint_report(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One line per finding, on a page of the wiki."""
    yield from materialize(context, brains, "lint_report")
