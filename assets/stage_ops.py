"""An op for each stage, for the jobs that span days and the brain. An asset job cannot mix partition definitions."""

from collections.abc import Iterable
from typing import Any

import dagster as dg

from brain_pipeline.assets.reporting import run_and_report
from brain_pipeline.pipeline.stages import BUILD, PROJECTIONS, STAGES, Stage, parents
from brain_pipeline.resources.brains import BrainsResource
from brain_pipeline.resources.tags import PRIORITY, UNDER_LOCK

ORDERS = {"sync": -20, "learning": -10, "analytics": 10}
"""Each group's place in the night. The compile's is 0."""
AFTER = {"after": dg.In(dg.Nothing)}


def _op_for(stage: Stage) -> dg.OpDefinition:
    @dg.op(name=f"make_{stage.name}", ins=AFTER, out=dg.Out(dg.Nothing), description=f"Runs the stage {stage.name}.")
    def run_stage(context: dg.OpExecutionContext, brains: BrainsResource) -> None:
        with brains.open(context) as runner:
            # A user's nightly job may just have written to the journal. A command has no such job, and keeps its scan.
            if stage is BUILD[0] and UNDER_LOCK not in context.run.tags:
                runner.refresh()
            run_and_report(context, runner, stage)
            if stage.name == "parsed_chunks":
                from brain_pipeline.pipeline.early_snapshots import publish_early

                publish_early(runner)
        if stage not in BUILD and (left := runner.results[stage.name].work_left):
            raise dg.Failure(left)

    return run_stage


_OPS = {stage: _op_for(stage) for stage in STAGES.values()}


def priority(order: int, step: int = 0) -> dict[str, str]:
    """The tags by which, of the steps that could run, the one of the lowest order and then step runs first."""
    return {PRIORITY: str(-(order * 100 + step))}


def run_stages(stages: Iterable[Stage], *start: Any) -> dict[str, Any]:
    """In the body of a job: invoke the stages' ops after any `start`, and return their outputs by name.

    Syncing and learning only come first, and nothing waits for their success.
    """
    outputs: dict[str, Any] = {}
    for step, stage in enumerate(stages):
        needed = [outputs[each.name] for each in parents(stage) if each.name in outputs and each.group not in ORDERS]
        op = _OPS[stage].tag(priority(ORDERS.get(stage.group, 0), step))
        outputs[stage.name] = op(after=needed or list(start))
    return outputs


@dg.op(ins=AFTER, out=dg.Out(dg.Nothing), tags=priority(0, 99))
def require_complete(context: dg.OpExecutionContext, brains: BrainsResource) -> None:
    """Fails if chunks are left for a model, or something is away. It comes last, so that the rest is published."""
    with brains.open(context) as runner:
        if "extractions" not in runner.results:  # "Re-execute from failure" leaves out the steps that succeeded.
            for stage in (*BUILD, *PROJECTIONS):
                run_and_report(context, runner, stage)
        result, pending = runner.results.get("extractions"), runner.inputs.snapshot.manifest.summary.pending_chunks
        away = len(runner.inputs.scan.away)
    if left := (result and result.work_left) or (pending and f"{pending} chunks are pending. Launch compile again."):
        raise dg.Failure(left)
    if away:  # Their names stay out of Dagster's history.
        raise dg.Failure(f"Files or folders are away ({away}), and keep their last content. `brain status` names them.")
