"""The sensors that keep each brain fresh between nights."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import dagster as dg

from brain_pipeline.assets.jobs import compile_job
from brain_pipeline.assets.metadata import snapshot_checks
from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.assets.reporting import evaluations, recipe_change
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.registry import Registry
from brain_pipeline.memory.sync.jobs import due_jobs
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.watch import Watch, look
from brain_pipeline.resources.tags import AFTER_DAYS, BRAIN, BUDGET, PARTITIONS, TRIGGER
from brain_pipeline.resources.watchlist import ask_each_brain, is_busy

RUNNING = dg.DefaultSensorStatus.RUNNING


def sensor(every_s: int, **target: Any) -> Callable[[Callable[..., dg.SensorResult]], dg.SensorDefinition]:
    """`@dg.sensor`, on from the start, and with its docstring as the description that the UI shows."""
    return lambda evaluate: dg.sensor(
        minimum_interval_seconds=every_s, default_status=RUNNING, description=evaluate.__doc__, **target
    )(evaluate)


def tick(requests: list[dg.RunRequest], silent: dict[str, str], cursor: object = None) -> dg.SensorResult:
    reason = " ".join(["Nothing is due.", *(f"{name}: {why}" for name, why in silent.items())])
    return dg.SensorResult(requests, None if requests else reason, None if cursor is None else json.dumps(cursor))


@sensor(every_s=15)
def registered_brains(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Keeps the brain partitions in step with `brain list`."""
    registry = Registry()
    # Partitions are read first: a command registers its brain before it adds the partition.
    known = set(context.instance.get_dynamic_partitions(PARTITIONS))
    registry.follow_renames()
    wanted = set(registry.brains())
    if wanted == known:
        return dg.SensorResult(skip_reason="The partitions match the registry.")
    return dg.SensorResult(
        dynamic_partitions_requests=[
            per_brain.build_add_request(sorted(wanted - known)),
            per_brain.build_delete_request(sorted(known - wanted)),
        ]
    )


@sensor(every_s=15, job=compile_job)
def changed_files(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Compiles a brain once its files have changed and settled."""
    before = {name: Watch(**values) for name, values in json.loads(context.cursor or "{}").items()}
    instance = context.instance

    def examine(brain: BrainFolder) -> tuple[Watch, bool]:
        if not brain.config.automation.watch:
            return Watch(), False
        watch = before.get(brain.config.brain.name, Watch())
        return look(brain, watch, time.time(), is_busy=is_busy(instance, brain))

    answers, silent = ask_each_brain(instance, context.log, examine)
    # However often files change, a day's compiles stay within one cap.
    tags = {TRIGGER: "files", BUDGET: f"watch-{datetime.now(UTC):%Y-%m-%d}"}
    due = [dg.RunRequest(partition_key=name, tags={BRAIN: name, **tags}) for name, (_, go) in answers.items() if go]
    watches = {name: before[name] for name in silent.keys() & before.keys()}
    watches |= {name: watch for name, (watch, _) in answers.items()}
    return tick(due, silent, {name: asdict(watch) for name, watch in watches.items()})


@sensor(every_s=15)
def changed_recipes(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Observes each brain's extractor, model and prompt, so that a change shows what it has made stale."""

    def events(brain: BrainFolder) -> list[Any]:
        if (change := recipe_change(context.instance, inputs := Inputs(brain))) is None:
            return []
        checks = snapshot_checks(inputs) if inputs.head else []
        return [change, *evaluations(context.instance, checks, brain.config.brain.name)]

    answers, silent = ask_each_brain(context.instance, context.log, events)
    found = [event for each in answers.values() for event in each]
    return dg.SensorResult(asset_events=found) if found else tick([], silent)


@sensor(every_s=30, job_name="sync_brain")
def due_syncs(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Runs the sync jobs whose intervals have passed."""

    def due(brain: BrainFolder) -> list[str]:
        names = due_jobs(brain)
        return names if names and not is_busy(context.instance, brain) else []

    answers, silent = ask_each_brain(context.instance, context.log, due)
    requests = [
        dg.RunRequest(
            partition_key=name,
            run_config={"ops": {"synced": {"config": {"jobs": jobs}}}},
            tags={BRAIN: name, TRIGGER: "sync"},
        )
        for name, jobs in answers.items()
        if jobs
    ]
    return tick(requests, silent)


finished_days = dg.AutomationConditionSensorDefinition(
    "finished_days",
    target=dg.AssetSelection.groups("learning", "graph", "outputs"),
    run_tags={TRIGGER: AFTER_DAYS},
    minimum_interval_seconds=15,
    default_status=RUNNING,
    description="Follows days that were materialized from the UI with their brain's assets, once for a whole backfill.",
)
