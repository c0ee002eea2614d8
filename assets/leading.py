"""The jobs that lead others. Each holds one brain's lock from start to end, and spends from one budget."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import dagster as dg

from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.core.errors import BrainError, describe
from brain_pipeline.lake.history import History
from brain_pipeline.lake.receipts import FollowUp
from brain_pipeline.lake.store import Lake
from brain_pipeline.resources.brains import Brains, Logged, options_of
from brain_pipeline.resources.runner import Runner
from brain_pipeline.resources.runs import close_dead_runs, drop_old_runs, mark_unless_canceled
from brain_pipeline.sources.scan import distrust_signatures
from brain_pipeline.steps.build import Build

COMPILE = "compile"
BETWEEN_DAYS_AND_GRAPH = {"learning": "learn_brain"}
"""For a group of day assets, the job of the brain's assets that lie between them and the graph."""


class OutputsFailed(BrainError):
    """The snapshot is published, and some of what is made from it is not."""


class CompileConfig(dg.Config):
    replace_stale: bool = False
    """Redo stale chunks, as `brain backfill` does."""
    allow_empty: bool = False
    """Accept a source folder that has become empty."""


class RollbackConfig(dg.Config):
    to: str
    """A snapshot's id or label, or HEAD~1 for the one before the current one."""


class Leader:
    def __init__(
        self, context: dg.OpExecutionContext, brains: Brains, runner: Runner, config: CompileConfig | None = None
    ) -> None:
        self.brain, self._context, self._runner = brains.hold(context), context, runner
        self._options = replace(options_of(context.run), reread=False, **(config or CompileConfig()).model_dump())
        close_dead_runs(context.instance, self.brain.config.brain.name)

    def gives_way(self) -> bool:
        """A rollback may have come while the run waited for its turn."""
        lake = Lake(self.brain.lake)
        if is_paused := self._options.unattended and lake.is_paused(lake.head()):
            self._context.log.info("The brain was rolled back, so nothing runs until a person compiles it.")
        return is_paused

    def compile(self) -> None:
        from brain_pipeline.steps.backlog import days_with_work

        self._lead(lambda build: self._runner.compile(self._context.instance, build, days_with_work(build)))

    def run(self, job_name: str) -> None:
        self._lead(partial(self._runner.run, self._context.instance, job_name=job_name))

    def _lead(self, work: Callable[[Build], None]) -> None:
        """Each job gets a build of its own, and so sees the files and the journal that the one before it left."""
        build = Build(self.brain, self._options, Logged(self._context))
        work(build)
        if build.head and (pending := build.head.summary.pending_chunks):
            self._context.log.warning(f"{pending} chunks are pending. The next night or `brain compile` goes on.")
        if failed := build.tally.failed_projections:
            raise OutputsFailed("; ".join(f"{name} failed: {why}" for name, why in failed.items()))


@dg.op
def lead_compile(
    context: dg.OpExecutionContext,
    config: CompileConfig,
    brains: dg.ResourceParam[Brains],
    runner: dg.ResourceParam[Runner],
) -> None:
    leader = Leader(context, brains, runner, config)
    if not leader.gives_way():
        for group in FollowUp(leader.brain).asked().get("groups", ()):
            if group in BETWEEN_DAYS_AND_GRAPH:
                leader.run(BETWEEN_DAYS_AND_GRAPH[group])
        leader.compile()


@dg.op
def lead_night(
    context: dg.OpExecutionContext, brains: dg.ResourceParam[Brains], runner: dg.ResourceParam[Runner]
) -> None:
    leader, failures = Leader(context, brains, runner), []
    if leader.gives_way():
        return
    distrust_signatures(leader.brain)
    for _, name in sorted([*runner.nightly_jobs(), (0, COMPILE)]):
        try:
            leader.compile() if name == COMPILE else leader.run(name)
        except (KeyboardInterrupt, dg.DagsterExecutionInterruptedError):
            mark_unless_canceled(context.instance, context.run.run_id)
            raise
        except Exception as error:
            failures.append(f"{name}: {describe(error)}")
            # After a compile that published nothing, gc could take results that are paid for and not yet used.
            if name == COMPILE and not isinstance(error, OutputsFailed):
                break
    drop_old_runs(context.instance, context.partition_key)
    if failures:
        raise dg.Failure("\n".join(failures))


@dg.op
def lead_rollback(
    context: dg.OpExecutionContext,
    config: RollbackConfig,
    brains: dg.ResourceParam[Brains],
    runner: dg.ResourceParam[Runner],
) -> None:
    leader = Leader(context, brains, runner)
    manifest = History(Lake(leader.brain.lake)).restore(config.to, context.run.run_id)
    metadata = {"snapshot": manifest.id, "restores": manifest.restores}
    context.log_event(dg.AssetMaterialization("snapshot", partition=context.partition_key, metadata=metadata))
    leader.run("refresh_outputs")


@dg.job(name=COMPILE, partitions_def=per_brain)
def compile_job() -> None:
    """Runs each of one brain's days that has work, and then the brain, as `brain compile` does."""
    lead_compile()


@dg.job(name="night", partitions_def=per_brain)
def night_job() -> None:
    """One brain's night: the jobs that bring things in, the compile, and then upkeep."""
    lead_night()


@dg.job(name="rollback", partitions_def=per_brain)
def rollback_job() -> None:
    """Brings back a snapshot with all its outputs, and pauses the brain's automation until a person compiles it."""
    lead_rollback()
