"""The jobs that compile, learn and sync. Each is one run, under one brain's lock and one budget."""

from collections.abc import Callable, Iterator

import dagster as dg

from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.assets.stage_ops import require_complete, run_stages
from brain_pipeline.pipeline.runner import PAUSED
from brain_pipeline.pipeline.stages import BUILD, PROJECTIONS, Group, stages_in
from brain_pipeline.resources.brains import BrainsResource, CompileConfig
from brain_pipeline.resources.tags import NIGHTLY_ORDER, SPANS_DAYS


def op_job(name: str) -> Callable[[Callable[[], None]], dg.JobDefinition]:
    return dg.job(name=name, partitions_def=per_brain, executor_def=dg.in_process_executor, tags={SPANS_DAYS: "true"})


def nightly(order: int) -> dict[str, str]:
    """The tags by which a job of your own joins each brain's night: below 0 before the compile, above 0 after it."""
    return {NIGHTLY_ORDER: str(order)}


def _assets_of(group: Group, *, per_day: bool) -> dg.AssetSelection:
    return dg.AssetSelection.assets(*(stage.name for stage in stages_in(group) if stage.per_day == per_day))


_groups = dg.AssetSelection.groups
ASSET_JOBS = [
    dg.define_asset_job(name, selection, description=description)
    for name, selection, description in (
        ("sync_brain", _groups("sync"), "Runs one brain's sync jobs. One that fails stops no other."),
        ("learn_day", _assets_of("learning", per_day=True), "Drafts candidates from one brain's events of some days."),
        (
            "learn_brain",
            _assets_of("learning", per_day=False),
            "Decides candidates; refreshes diary, tags and rollups.",
        ),
        ("compile_day", _groups("sources"), "Reads and extracts the sources that one brain first saw on some days."),
        ("compile_brain", _groups("graph", "outputs"), "Links one brain's sources, publishes, and makes the outputs."),
        ("refresh_outputs", _groups("outputs"), "Makes one brain's outputs from its snapshot, and compiles nothing."),
        ("analytics", _groups("analytics"), "Builds and tests the dbt models on one brain's current snapshot."),
    )
]


@dg.op(out=dg.Out(dg.Nothing, is_required=False))
def lead_compile(
    context: dg.OpExecutionContext, config: CompileConfig, brains: BrainsResource
) -> Iterator[dg.Output[None]]:
    """Takes the brain's lock. Its config holds the options of the whole run."""
    with brains.open(context) as runner:
        if runner.must_pause():  # A rollback came while the run waited for its turn.
            context.log.warning(PAUSED)
            return
    yield dg.Output(None)


@op_job(name="compile")
def compile_job() -> None:
    """Compiles each of one brain's days that has work, and then the brain, as `brain compile` does."""
    require_complete(after=run_stages([*BUILD, *PROJECTIONS], lead_compile())["snapshot"])


@op_job(name="learn")
def learn_job() -> None:
    """Learns from each of one brain's days that has pending events, as `brain learn` does."""
    run_stages(stages_in("learning"))
