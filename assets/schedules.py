"""The nightly schedule, and the sensor that catches up a night on which the machine was off."""

import json
import os
import time
from datetime import UTC, datetime

import dagster as dg

from brain_pipeline.assets.night import NIGHT_JOB
from brain_pipeline.assets.sensors import sensor, tick
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.machine import machine_timezone
from brain_pipeline.lake.history import History
from brain_pipeline.lake.store import Lake
from brain_pipeline.resources.tags import BRAIN, BUDGET, KILLED, NIGHT, TRIGGER
from brain_pipeline.resources.watchlist import ask_each_brain, is_busy

CRON = os.environ.get("BRAIN_NIGHTLY_CRON") or "0 2 * * *"
TIMEZONE = machine_timezone()
MAX_TRIES = 3


@dg.schedule(
    job_name=NIGHT_JOB,
    cron_schedule=CRON,
    execution_timezone=TIMEZONE,
    default_status=dg.DefaultScheduleStatus.RUNNING,
    description="Runs the night of each brain that is not paused.",
)
def every_night(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
    instance, night = context.instance, context.scheduled_execution_time
    answers, silent = ask_each_brain(instance, context.log, lambda brain: _is_due(instance, brain, night))
    requests = [_request(name, night, run_key=name) for name, is_due in answers.items() if is_due]
    return requests or tick([], silent).skip_reason or []


@sensor(every_s=60, job_name=NIGHT_JOB)
def missed_nights(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Runs the last night for a brain that missed it, or whose run was killed. Many missed nights need one run."""
    instance, night = context.instance, last_night(time.time())
    states = instance.all_instigator_state()
    if any(state.name == every_night.name and state.status.value == "STOPPED" for state in states):
        return dg.SensorResult(skip_reason="The nightly schedule is switched off.")

    def missed(brain: BrainFolder) -> bool:
        if is_busy(instance, brain) or not _is_due(instance, brain, night):
            return False
        return any(snapshot.published_at < night for snapshot in History(Lake(brain.lake)).readable()[0])

    answers, silent = ask_each_brain(instance, context.log, missed)
    # The schedule may be about to run the same night, so a night counts as missed on the second look.
    suspected = set(json.loads(context.cursor or "[]"))
    late = {name: f"{name} {night.isoformat()}" for name, is_missed in answers.items() if is_missed}
    requests = [_request(name, night) for name, mark in late.items() if mark in suspected]
    return tick(requests, silent, sorted(set(late.values()) - suspected))


def last_night(now: float) -> datetime:
    """The start of the period between two nights that `now` lies in."""
    periods = dg.TimeWindowPartitionsDefinition(
        "2000-01-01T00:00+0000", fmt="%Y-%m-%dT%H:%M%z", timezone=TIMEZONE, cron_schedule=CRON, end_offset=1
    )
    with dg.partition_loading_context(effective_dt=datetime.fromtimestamp(now, UTC)):
        return datetime.fromisoformat(periods.get_last_partition_key() or "")


def _is_due(instance: dg.DagsterInstance, brain: BrainFolder, night: datetime) -> bool:
    runs = instance.get_runs(dg.RunsFilter(tags={BRAIN: brain.config.brain.name, NIGHT: _name(night)}))
    return brain.config.automation.nightly and len(runs) < MAX_TRIES and all(KILLED in run.tags for run in runs)


def _request(name: str, night: datetime, run_key: str | None = None) -> dg.RunRequest:
    tags = {BRAIN: name, TRIGGER: "night", NIGHT: _name(night), BUDGET: f"night-{_name(night)}"}
    return dg.RunRequest(run_key=run_key, partition_key=name, tags=tags)


def _name(night: datetime) -> str:
    return f"{night:%Y-%m-%dT%H:%M}"
