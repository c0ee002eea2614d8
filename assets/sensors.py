"""The sensors that keep each brain fresh between nights."""

import json
import time
from dataclasses import asdict
from datetime import UTC, datetime

import dagster as dg
from dagster._core.execution.backfill import BULK_ACTION_TERMINAL_STATUSES

from brain_pipeline.assets.leading import compile_job
from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.registry import Registry
from brain_pipeline.lake.receipts import FollowUp
from brain_pipeline.resources.runner import PARTITIONS
from brain_pipeline.resources.tags import BRAIN, BUDGET, TRIGGER
from brain_pipeline.resources.watchlist import ask_each_brain, is_busy
from brain_pipeline.steps.watching import Watch, look

RUNNING = dg.DefaultSensorStatus.RUNNING


def tick(requests: list[dg.RunRequest], silent: dict[str, str], cursor: object = None) -> dg.SensorResult:
    reason = " ".join(["Nothing is due.", *(f"{name}: {why}" for name, why in silent.items())])
    return dg.SensorResult(requests, None if requests else reason, None if cursor is None else json.dumps(cursor))


@dg.sensor(minimum_interval_seconds=15, default_status=RUNNING)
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


@dg.sensor(job=compile_job, minimum_interval_seconds=15, default_status=RUNNING)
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


@dg.sensor(job=compile_job, minimum_interval_seconds=15, default_status=RUNNING)
def finished_days(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Follows days that were materialized from the UI with their brain's assets, once for a whole backfill."""
    instance = context.instance

    def follow(brain: BrainFolder) -> dg.RunRequest | None:
        if is_busy(instance, brain) or not (asked := FollowUp(brain).asked()):
            return None
        backfill = instance.get_backfill(asked["budget_id"])
        if backfill and backfill.status not in BULK_ACTION_TERMINAL_STATUSES:
            return None
        name = brain.config.brain.name
        tags = {BRAIN: name, TRIGGER: "days", BUDGET: asked["budget_id"]}
        return dg.RunRequest(run_key=asked["run_id"], partition_key=name, tags=tags)

    answers, silent = ask_each_brain(instance, context.log, follow)
    return tick([request for request in answers.values() if request], silent)
