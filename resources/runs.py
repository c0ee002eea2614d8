"""What Dagster's instance knows of a brain's runs."""

import time

import dagster as dg

from brain_pipeline.resources.tags import KILLED, NAMING_A_BRAIN, UNDER_LOCK

Status = dg.DagsterRunStatus
UNFINISHED = [Status.QUEUED, Status.NOT_STARTED, Status.STARTING, Status.STARTED, Status.CANCELING]
SILENCE_OF_THE_DEAD_S = 300


def is_of_brain(run: dg.DagsterRun, name: str) -> bool:
    return any(run.tags.get(tag) == name for tag in NAMING_A_BRAIN)


def unfinished_runs(instance: dg.DagsterInstance, name: str) -> list[dg.DagsterRun]:
    return [run for run in instance.get_runs(dg.RunsFilter(statuses=UNFINISHED)) if is_of_brain(run, name)]


def close_dead_runs(instance: dg.DagsterInstance, name: str, *, lock_was_free: bool = False) -> None:
    """Mark as failed the runs whose process was killed, or they would hold the brain's place in the queue for ever.

    The caller holds the brain's lock, so no run that works under it is alive. A run that takes the lock itself may
    be waiting for it, or just starting; that one is dead only if it has long been silent and left the lock free.
    """
    for run in unfinished_runs(instance, name):
        was_under_lock = run.tags.get(UNDER_LOCK) == run.run_id
        if was_under_lock or (lock_was_free and run.status != Status.QUEUED and _is_silent(instance, run)):
            instance.add_run_tags(run.run_id, {KILLED: "true"})
            instance.report_run_failed(run, "The run's process was killed. The next run picks up its finished work.")


def mark_unless_canceled(instance: dg.DagsterInstance, run_id: str) -> None:
    """For a run that is being interrupted. After a shutdown it is due again, but not after a person ended it."""
    if (run := instance.get_run_by_id(run_id)) and run.status not in (Status.CANCELING, Status.CANCELED):
        instance.add_run_tags(run_id, {KILLED: "true"})


def _is_silent(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    last = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
    record = instance.get_run_record_by_id(run.run_id)
    heard_at = last[0].timestamp if last else record.update_timestamp.timestamp() if record else 0
    return time.time() - heard_at > SILENCE_OF_THE_DEAD_S
