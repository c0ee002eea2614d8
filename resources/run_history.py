"""Prunes Dagster's history of a brain's runs, which Dagster would keep for ever.

A partition's status is read from its latest record, and its staleness from the records that this one points at.
Deleting a run deletes its records, so a run stays while it has one of those. That would keep a run for every day, so
an old day's records are first reported again, outside any run.
"""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

import dagster as dg

from brain_pipeline.core.files import size_of
from brain_pipeline.resources.runs import is_of_brain
from brain_pipeline.resources.tags import BACKFILL, INPUT_POINTER, TRIGGER

LAST_RUNS = 10
BACKFILLS_KEPT_FOR = timedelta(days=7)
"""Until a backfill has ended, Dagster reads its runs to tell what is left of it."""
WAIT_FOR_WRITERS_S = 30
RECORDS_PER_PAGE = 5000


def prune_runs(instance: dg.DagsterInstance, brain: str, keep: int | None = None) -> dict[str, int]:
    """The caller holds the brain's lock. Returns the counts that `GcReport` has of it."""
    folder = Path(instance.root_directory, "history")
    size_before = size_of(folder)
    if old := set(_old_runs(instance, brain, keep or LAST_RUNS)):
        for day in _old_days(_latest(_records(instance)), brain, old):
            _report_again(instance, day)
        records = _records(instance)
        inputs = {value for record in _latest(records) for value in _pointers(record).values()}
        old -= {record.run_id for record in _latest(records)}
        old -= {record.run_id for record in records if str(record.storage_id) in inputs}
    for run_id in old:
        instance.delete_run(run_id)
    if old and (folder / "runs" / "index.db").exists():
        _shrink_sqlite(instance, folder, old)
    return {"runs_removed": len(old), "history_bytes_freed": max(0, size_before - size_of(folder))}


def _old_runs(instance: dg.DagsterInstance, brain: str, keep: int) -> Iterator[str]:
    """Each job and trigger is counted apart, so that a day of edits or syncs does not push out the last night."""
    seen: Counter[tuple[str, str | None]] = Counter()
    for record in instance.get_run_records():
        if (run := record.dagster_run).is_finished and is_of_brain(run, brain):
            seen[kind := (run.job_name, run.tags.get(TRIGGER))] += 1
            is_recent = record.update_timestamp > datetime.now(UTC) - BACKFILLS_KEPT_FOR
            if seen[kind] > keep and not (BACKFILL in run.tags and is_recent):
                yield run.run_id


def _records(instance: dg.DagsterInstance) -> list[dg.EventLogRecord]:
    """Oldest first. They are those of every brain, since a backfill's run may span several."""
    found: list[dg.EventLogRecord] = []
    fetches = (instance.fetch_materializations, instance.fetch_observations)
    for asset, fetch in product(instance.get_asset_keys(), fetches):
        found += (page := fetch(asset, RECORDS_PER_PAGE)).records
        while page.has_more:
            found += (page := fetch(asset, RECORDS_PER_PAGE, page.cursor)).records
    return sorted(found, key=lambda record: record.storage_id)


def _latest(records: list[dg.EventLogRecord]) -> list[dg.EventLogRecord]:
    latest = {(record.asset_key, record.partition_key, record.event_type): record.storage_id for record in records}
    ids = set(latest.values())
    return [record for record in records if record.storage_id in ids]


def _pointers(record: dg.EventLogRecord) -> dict[str, str]:
    tags = (record.asset_event and record.asset_event.tags) or {}
    return {key: value for key, value in tags.items() if key.startswith(INPUT_POINTER)}


def _old_days(latest: list[dg.EventLogRecord], brain: str, old: set[str]) -> Iterator[list[dg.EventLogRecord]]:
    """The records of each day that no run but old ones has made. One outside any run has no run id."""
    days = defaultdict(list)
    for record in latest:
        if (record.partition_key or "").rpartition("|")[0] == brain:
            days[record.partition_key].append(record)
    for day in days.values():
        if (runs := {record.run_id for record in day if record.run_id}) and runs <= old:
            yield day


def _report_again(instance: dg.DagsterInstance, day: list[dg.EventLogRecord]) -> None:
    """Each copy points at the copies of its inputs, so the day is as stale or as fresh as it was."""
    copies: dict[str, str] = {}
    for record in day:
        if not (made := record.asset_materialization) or not made.partition:
            continue
        pointers = {key: copies.get(value, value) for key, value in _pointers(record).items()}
        if (synced := f"{INPUT_POINTER}/synced") in pointers:  # It outdates nothing, and would keep each night's run.
            pointers[synced] = "NULL"
        metadata = {"materialized_at": dg.MetadataValue.timestamp(record.timestamp), **made.metadata}
        tags = {**(made.tags or {}), **pointers}
        instance.report_runless_asset_event(
            dg.AssetMaterialization(made.asset_key, "gc has deleted its run.", metadata, made.partition, tags)
        )
        (copy,) = instance.fetch_materializations(dg.AssetRecordsFilter(made.asset_key, [made.partition]), 1).records
        copies[str(record.storage_id)] = str(copy.storage_id)


def _shrink_sqlite(instance: dg.DagsterInstance, folder: Path, deleted: set[str]) -> None:
    """Deleting a run only empties its own file, and leaves its checks' results and free pages in the shared ones."""
    for path in list(folder.glob("runs/*-*.db*")):
        if not instance.get_run_by_id(path.name.partition(".")[0]):
            path.unlink(missing_ok=True)
    for path in (folder / "runs.db", folder / "runs" / "index.db"):
        with closing(sqlite3.connect(path, timeout=WAIT_FOR_WRITERS_S)) as connection:
            if path.stem == "index":  # Dagster has no call that deletes these.
                query = "delete from asset_check_executions where run_id in (select value from json_each(?))"
                connection.execute(query, [json.dumps(list(deleted))])
                connection.commit()
            connection.executescript("vacuum; pragma wal_checkpoint(truncate)")
