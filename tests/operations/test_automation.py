"""The sensors, the schedule and the jobs that they launch, on a real instance and without the daemon."""

import shutil
import threading
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest
import yaml
from dagster._core.execution.backfill import BulkActionStatus, PartitionBackfill
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from brain_pipeline.analytics import dbt_run
from brain_pipeline.assets import nights
from brain_pipeline.definitions import defs
from brain_pipeline.lake.history import History
from brain_pipeline.lake.receipts import FollowUp
from brain_pipeline.lake.store import Lake
from brain_pipeline.resources import runs, services, watchlist
from brain_pipeline.resources.brains import options_of
from brain_pipeline.resources.instance import open_instance
from brain_pipeline.resources.runner import LOCATION, PARTITIONS, QUIET, Runner
from brain_pipeline.resources.tags import UNDER_LOCK
from tests.support import REPOSITORY, Workspace

NOTE = {"a.md": "A letter came from Marta Okonedo."}


class Daemon:
    """Does by hand what the daemon does."""

    def __init__(self, instance):
        self.instance, self._cursors = instance, {}

    def tick(self, name):
        cursor = self._cursors.get(name)
        with dg.build_sensor_context(self.instance, cursor, definitions=defs) as context:
            result = defs.resolve_sensor_def(name).evaluate_tick(context)
        self._cursors[name] = result.cursor
        for request in result.dynamic_partitions_requests or ():
            for key in request.partition_keys:
                if isinstance(request, dg.AddDynamicPartitionsRequest):
                    self.instance.add_dynamic_partitions(PARTITIONS, [key])
                else:
                    self.instance.delete_dynamic_partition(PARTITIONS, key)
        self.skipped = result.skip_message
        return result.run_requests

    def night(self, at):
        with dg.build_schedule_context(self.instance, at, repository_def=defs.get_repository_def()) as context:
            return defs.resolve_schedule_def("every_night").evaluate_tick(context).run_requests

    def run(self, job, key="brain", tags=None, config=None, **options):
        job = defs.resolve_job_def(job)
        return job.execute_in_process(QUIET | (config or {}), self.instance, key, tags=tags, **options)

    def record(self, job, request, status):
        return self.instance.add_run(dg.DagsterRun(job, tags=request.tags, status=status))


@pytest.fixture
def daemon(home, space):
    space.brain.set_config("automation.settle_seconds", 0)
    with open_instance(home) as instance:
        daemon = Daemon(instance)
        daemon.tick("registered_brains")
        with dg.partition_loading_context(dynamic_partitions_store=instance):
            yield daemon


def keys(requests):
    return [request.partition_key for request in requests]


def test_every_asset_is_described_and_the_workspaces_agree():
    for spec in defs.resolve_all_asset_specs():
        assert spec.description and spec.group_name != "default", spec.key
    (entry,) = yaml.safe_load((REPOSITORY / "workspace.yaml").read_text())["load_from"]
    assert list(entry["python_module"].values()) == [*services.DEFINITIONS[1::2], LOCATION]


def test_partitions_follow_the_registry(daemon, space, tmp_path):
    Workspace(tmp_path, "Zoë's notes")
    config = space.brain.path / "config.toml"
    config.write_text(config.read_text().replace('name = "brain"', 'name = "renamed"'))
    daemon.tick("registered_brains")
    assert sorted(daemon.instance.get_dynamic_partitions(PARTITIONS)) == ["Zoë's notes", "renamed"]


def test_a_brain_that_is_broken_gone_paused_or_hanging_stops_no_other(daemon, space, tmp_path, monkeypatch):
    others = {name: Workspace(tmp_path, name) for name in ("broken", "gone", "paused", "off")}
    daemon.tick("registered_brains")
    (others["broken"].brain.path / "config.toml").write_text("[")
    shutil.rmtree(others["gone"].brain.path)
    others["off"].brain.update_config({"automation.watch": False, "automation.nightly": False})
    others["paused"].brain.set_config("automation.settle_seconds", 0)
    others["paused"].build(NOTE)
    History(Lake(others["paused"].folder.lake)).restore("1")
    assert keys(daemon.tick("changed_files")) == keys(daemon.night(datetime.now(UTC))) == ["brain"]
    assert daemon.tick("changed_files") == []
    assert all(f"{name}: " in daemon.skipped for name in ("broken", "gone", "paused"))

    monkeypatch.setattr(watchlist, "DEADLINE_S", 2)
    released, log = threading.Event(), dg.get_dagster_logger()
    answers, silent = watchlist.ask_each_brain(
        daemon.instance, log, lambda brain: brain.config.brain.name == "off" or released.wait()
    )
    released.set()
    assert answers == {"off": True} and "do not answer" in silent["brain"]


def test_unattended_runs_redo_nothing_and_a_backfill_has_one_budget(daemon):
    for request in [*daemon.tick("changed_files"), *daemon.night(datetime.now(UTC))]:
        options = options_of(dg.DagsterRun("any", tags=request.tags))
        assert options.unattended and not (options.replace_stale or options.reread or options.yes)
    by_hand = options_of(dg.DagsterRun("any", tags={"dagster/backfill": "abc"}))
    assert (by_hand.replace_stale, by_hand.unattended, by_hand.budget_id) == (True, False, "abc")


def test_a_backfilled_day_is_followed_by_its_brain_once_the_backfill_ends(daemon, space):
    space.write(NOTE)
    backfill = PartitionBackfill("abc", BulkActionStatus.REQUESTED, False, {}, 0.0, partition_names=[])
    daemon.instance.add_backfill(backfill)
    day = dg.MultiPartitionKey({"brain": "brain", "day": f"{datetime.now(UTC):%Y-%m-%d}"})
    result = daemon.run("compile_day", day, {"dagster/backfill": "abc"})
    metadata = result.asset_materializations_for_node("extractions")[0].metadata
    assert metadata["dagster/partition_row_count"].value > 0 and metadata["llm_cost_usd"].value == 0
    daemon.run("learn_day", day, {"dagster/backfill": "abc"})
    assert daemon.tick("finished_days") == []

    daemon.instance.update_backfill(backfill.with_status(BulkActionStatus.COMPLETED_SUCCESS))
    (request,) = daemon.tick("finished_days")
    assert request.tags["brain/budget"] == "abc"
    daemon.run("compile", tags=request.tags)
    assert [run.job_name for run in daemon.instance.get_runs(limit=2)] == ["compile_brain", "learn_brain"]
    assert space.pages() and not FollowUp(space.folder).asked()
    assert daemon.tick("finished_days") == daemon.tick("changed_files") == []
    events = [event for run in daemon.instance.get_runs() for event in daemon.instance.all_logs(run.run_id)]
    assert "Okonedo" not in str(events)


def test_a_snapshot_of_files_that_no_model_has_read_is_followed_by_a_compile(daemon, space, llm_server):
    llm_server.attach(space.brain, extractor="llm")
    space.write(NOTE)
    result = daemon.run("compile_brain", asset_selection=[dg.AssetKey("snapshot")])
    assert space.brain.status().pending_chunks == 1
    assert [request.tags["brain/budget"] for request in daemon.tick("finished_days")] == [result.run_id]


def test_the_night_compiles_and_collects_and_a_rollback_job_pauses_it(daemon, space, home, monkeypatch):
    space.build(NOTE)
    first = space.state()
    space.write({"b.md": "Another letter."})
    monkeypatch.setattr(dbt_run, "build_marts", lambda *_: 1 / 0)  # A part that fails stops no other.
    (request,) = daemon.night(datetime.now(UTC))
    with pytest.raises(dg.Failure, match=r"^analytics: ZeroDivisionError: division by zero$"):
        daemon.run("night", tags=request.tags)
    done = [run.job_name for run in daemon.instance.get_runs(ascending=True) if run.is_success]
    assert [name for name in done if name in ("compile_day", "compile_brain", "gc")] == [
        "compile_day",
        "compile_brain",
        "gc",
    ]
    assert {run.tags["brain/budget"] for run in daemon.instance.get_runs()} == {request.tags["brain/budget"]}

    daemon.run("rollback", config={"ops": {"lead_rollback": {"config": {"to": "HEAD~1"}}}})
    assert space.brain.check().problems == []
    daemon.run("night", tags=request.tags)  # As if it had been queued before the rollback.
    assert space.state() == first and space.brain.status().paused

    monkeypatch.setattr(runs, "RUNS_KEPT_FOR", timedelta(seconds=-5))
    runs.drop_old_runs(daemon.instance, "brain")
    (day_run,) = daemon.instance.get_runs()
    assert {path.stem for path in home.glob("dagster/history/runs/*.db")} == {"index", day_run.run_id}
    assert len(daemon.instance.get_materialized_partitions(dg.AssetKey("extractions"))) == 1


def test_a_night_that_was_missed_or_killed_is_caught_up_once(daemon, space, monkeypatch):
    space.build(NOTE)
    assert daemon.tick("missed_nights") == daemon.tick("missed_nights") == []
    night = datetime.now(UTC) + timedelta(days=3)
    monkeypatch.setattr(nights, "last_night", lambda now: night)
    assert daemon.tick("missed_nights") == []
    (request,) = daemon.tick("missed_nights")

    daemon.record("night", request, dg.DagsterRunStatus.STARTED)
    assert daemon.tick("missed_nights") == daemon.tick("missed_nights") == daemon.tick("changed_files") == []
    monkeypatch.setattr(runs, "SILENCE_OF_THE_DEAD_S", -1e6)
    assert keys([*daemon.tick("missed_nights"), *daemon.tick("missed_nights")]) == ["brain"]

    daemon.record("night", request, dg.DagsterRunStatus.SUCCESS)
    assert daemon.tick("missed_nights") == daemon.tick("missed_nights") == daemon.night(night) == []


@pytest.mark.parametrize("is_canceled", [False, True])
def test_a_night_that_a_shutdown_stopped_is_due_again_and_a_canceled_one_is_not(daemon, monkeypatch, is_canceled):
    def stop(*_):
        if is_canceled:
            daemon.instance.report_run_canceling(daemon.instance.get_runs()[0])
        raise KeyboardInterrupt

    monkeypatch.setattr(Runner, "run", stop)
    (request,) = daemon.night(now := datetime.now(UTC))
    assert not daemon.run("night", tags=request.tags, raise_on_error=False).success
    assert keys(daemon.night(now)) == ["brain"] * (not is_canceled)


def test_a_killed_command_leaves_the_queue_of_a_paused_brain_and_its_re_execution_stays(daemon, space):
    space.build(NOTE)
    History(Lake(space.folder.lake)).restore("1")
    tags = {UNDER_LOCK: "true", "dagster/partition": "brain"}
    location = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(LOCATION), "__repository__")
    origin = RemoteJobOrigin(location, "compile_brain")
    again = dg.DagsterRun("compile_brain", tags=tags, status=dg.DagsterRunStatus.QUEUED, remote_job_origin=origin)
    for run in (dg.DagsterRun("compile_brain", tags=tags, status=dg.DagsterRunStatus.STARTED), again):
        daemon.instance.add_run(run)
    assert daemon.tick("changed_files") == []
    assert [run.run_id for run in runs.unfinished_runs(daemon.instance, "brain")] == [again.run_id]
