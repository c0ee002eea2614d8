"""Daily learning. Its assets live in the journal, and enter the graph at the next compile as generated sources."""

from functools import partial

import dagster as dg

from brain_pipeline.assets.jobs import nightly
from brain_pipeline.assets.metadata import columns_of
from brain_pipeline.assets.partitions import every_day_of, per_brain, per_brain_and_day
from brain_pipeline.resources.brains import Brains, day_of
from brain_pipeline.resources.runner import Runner
from brain_pipeline.steps import learning


@dg.asset(partitions_def=per_brain_and_day, group_name="learning", kinds={"sqlite"}, metadata=columns_of("events"))
def events(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One row per event that reached the journal on this day, whenever it happened."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata=learning.count_events(build, day_of(context)))


@dg.asset(
    partitions_def=per_brain_and_day,
    deps=[events],
    group_name="learning",
    kinds={"sqlite"},
    metadata=columns_of("memories"),
)
def memory_candidates(
    context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]
) -> dg.MaterializeResult[None]:
    """One scored draft per statement that stands out in a cluster of the day's pending events."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata=learning.draft_candidates(build, day_of(context)))


@dg.asset(
    partitions_def=per_brain,
    deps=[every_day_of(memory_candidates)],
    group_name="learning",
    kinds={"sqlite"},
    metadata=columns_of("memories"),
)
def memories(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One row per candidate, promoted or rejected with a reason, and per active day's diary entry."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata=learning.decide_candidates(build))


@dg.asset(
    partitions_def=per_brain,
    deps=[every_day_of(events)],
    group_name="learning",
    kinds={"sqlite"},
    metadata=columns_of("rollups"),
)
def rollups(context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]) -> dg.MaterializeResult[None]:
    """One row per language and week's leaderboard, and per language, entity and active week or month."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata=learning.write_rollups(build))


learn_day = dg.define_asset_job(
    "learn_day", [events, memory_candidates], description="Drafts candidates from one brain's events of one day."
)
learn_brain = dg.define_asset_job(
    "learn_brain",
    [memories, rollups],
    description="Decides one brain's candidates, and refreshes its diary, tags and rollups.",
)


@dg.op
def lead_learning(
    context: dg.OpExecutionContext, brains: dg.ResourceParam[Brains], runner: dg.ResourceParam[Runner]
) -> None:
    with brains.open(context) as build:
        if learning.has_work(build.brain):
            learning.run_learning(build, partial(runner.run, context.instance, build))
        for warning in learning.learn_report(build).warnings:
            context.log.warning(warning)


@dg.job(name="learn", partitions_def=per_brain, tags=nightly(-10))
def learn_job() -> None:
    """Runs each of one brain's days that has pending events, and then the brain, as `brain learn` does."""
    lead_learning()
