"""The jobs that look after a brain's snapshots: rollback, gc and check."""

import dagster as dg
from pydantic import Field

from brain_pipeline.assets.jobs import op_job
from brain_pipeline.assets.metadata import restored, snapshot_checks
from brain_pipeline.assets.reporting import report, report_checks
from brain_pipeline.assets.stage_ops import AFTER, run_stages
from brain_pipeline.core.errors import UsageError
from brain_pipeline.lake.audits import AUDITS
from brain_pipeline.lake.store import Lake
from brain_pipeline.maintenance.check import check
from brain_pipeline.maintenance.gc import collect
from brain_pipeline.maintenance.rollback import changed_days, restore
from brain_pipeline.pipeline.stages import BUILD, PROJECTIONS, Check
from brain_pipeline.resources.brains import BrainsResource
from brain_pipeline.resources.run_history import prune_runs


class GcConfig(dg.Config):
    keep: int | None = Field(default=None, ge=1)
    """Keep only this many snapshots, and the labelled ones; and as many runs of each job."""


@dg.op(ins=AFTER)
def collect_garbage(context: dg.OpExecutionContext, config: GcConfig, brains: BrainsResource) -> None:
    with brains.open(context) as runner:
        outcome = collect(runner.inputs, runner.progress, config.keep)
        outcome = outcome.model_copy(update=prune_runs(context.instance, context.partition_key, config.keep))
    # What was not erased is only counted: the name of a page is source text.
    counts = {name: len(value) if isinstance(value, list) else value for name, value in outcome if name != "dry_run"}
    context.add_output_metadata(counts)


@dg.op
def check_storage(context: dg.OpExecutionContext, brains: BrainsResource) -> None:
    runner = brains.hold(context)
    outcome = check(runner.brain, runner.progress)
    if not outcome.ok:
        failed = ", ".join(sorted({problem.check for problem in outcome.problems if problem.severity == "error"}))
        raise dg.Failure(f"These checks failed: {failed}. `brain check` names each file and its repair.")
    context.add_output_metadata({"files_checked": outcome.files_checked, "skipped": len(outcome.skipped)})


@dg.op(
    out=dg.Out(dg.Nothing),
    config_schema={
        "to": dg.Field(
            dg.Any,
            description="A snapshot's id or label, or HEAD~1 for the one before the current one.",
        )
    },
)
def lead_rollback(context: dg.OpExecutionContext, brains: BrainsResource) -> None:
    """Publishes the old tables, and records them as the assets' latest materializations."""
    with brains.open(context) as runner:
        lake = Lake(runner.brain.lake)
        manifest = restore(lake, _snapshot_name(context.op_config["to"], lake), context.run.run_id)
        runner.refresh()
        days = changed_days(lake, manifest)
        for stage in BUILD:
            for each in restored(runner.inputs, stage, days):
                report(context, stage, each)
        # It passed its audits when it was first published, and its checksums have just been verified.
        checks = [*(Check("snapshot", audit.__name__, None) for audit in AUDITS), *snapshot_checks(runner.inputs)]
        report_checks(context, checks)


def _snapshot_name(given: object, lake: Lake) -> str:
    """The launchpad's YAML reads an id as a number, and as an octal one if it begins with 0."""
    if isinstance(given, int) and given > 7 and (octal := int(f"{given:o}")) < int(lake.next_id()):
        raise UsageError(f'YAML reads both {octal:06} and {given} as {given}. Put the id in quotes: to: "{octal:06}".')
    return str(given)


@op_job(name="rollback")
def rollback_job() -> None:
    """Brings back a snapshot with all its outputs, and pauses the brain's automation until a person compiles it."""
    run_stages(PROJECTIONS, lead_rollback())


@op_job(name="gc")
def gc_job() -> None:
    """Drops one brain's old snapshots, all that only they held, and its old runs."""
    collect_garbage()


@op_job(name="check")
def check_job() -> None:
    """Verifies one brain's checksums, keys, quotes and outputs."""
    check_storage()
