"""Daily learning. Its assets live in the journal, and enter the graph at the next compile as generated sources."""

import dagster as dg

from brain_pipeline.assets.reporting import Results, materialize
from brain_pipeline.assets.specs import stage_asset
from brain_pipeline.resources.brains import BrainsResource


@stage_asset("events", kinds={"sqlite"})
def events(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One row per event that reached the journal on this day, whenever it happened."""
    yield from materialize(context, brains, "events")


@stage_asset("memory_candidates", kinds={"sqlite"})
def memory_candidates(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One scored draft per statement that stands out in a cluster of the day's pending events."""
    yield from materialize(context, brains, "memory_candidates")


@stage_asset("memories", kinds={"sqlite"})
def memories(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One row per candidate, promoted or rejected with a reason, and per active day's diary entry."""
    yield from materialize(context, brains, "memories")


@stage_asset("rollups", kinds={"sqlite"})
def rollups(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    """One row per language and week's leaderboard, and per language, entity and active week or month."""
    yield from materialize(context, brains, "rollups")
