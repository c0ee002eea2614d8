"""The sensors, the schedule and the jobs that they launch, on a real instance and without the daemon."""

import shutil
import sys
import threading
from contextlib import closing, nullcontext
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import dagster as dg
import pytest
import yaml
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from brain_pipeline import UsageError, assets
from brain_pipeline.assets import schedules
from brain_pipeline.assets.maintenance import _snapshot_name
from brain_pipeline.definitions import build_definitions, defs
from brain_pipeline.lake.store import Lake
from brain_pipeline.maintenance.rollback import restore
from brain_pipeline.pipeline import marts
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.resources import runs, services, watchlist
from brain_pipeline.resources.brains import Brains, options_of
from brain_pipeline.resources.instance import open_instance
from brain_pipeline.resources.launch import QUIET
from brain_pipeline.resources.tags import AFTER_DAYS, BACKFILL, LOCATION, PARTITIONS, TRIGGER, UNDER_LOCK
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
    assert all(each.description for each in (*defs.sensors, *defs.schedules))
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
    restore(Lake(others["paused"].folder.lake), "1")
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


def test_unattended_runs_redo_nothing_and_a_persons_asset_does(daemon):
    for request in [*daemon.tick("changed_files"), *daemon.night(datetime.now(UTC))]:
        options = options_of(dg.DagsterRun("any", tags=request.tags), "budget")
        assert options.unattended and not (options.replace_stale or options.reread or options.yes)
    by_hand = options_of(dg.DagsterRun("any"), "budget")
    assert (by_hand.replace_stale, by_hand.unattended) == (True, False)


@pytest.mark.slow
def test_an_asset_alone_reads_new_files_first_but_does_not_retry_what_a_cap_left(daemon, space, llm_server):
    llm_server.attach(space.brain, extractor="llm", llm_pack_tokens=1, max_llm_calls=1)
    space.write(NOTE | {"b.md": "Another letter."})
    space.brain.compile(dry_run=True)
    for _ in range(2):
        result = daemon.run("compile_brain", asset_selection=[dg.AssetKey("snapshot")])
        assert (space.brain.status().pending_chunks, len(llm_server.requests)) == (1, 1)
    assert [each.check_name for each in result.get_asset_check_evaluations() if not each.passed] == ["complete"]


def test_one_run_takes_a_range_of_days_and_counts_each_days_rows(daemon, space):
    space.write(NOTE)
    first, last = (f"brain|{datetime.now(UTC) - timedelta(days=age):%Y-%m-%d}" for age in (2, 0))
    tags = {"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": last}
    made = daemon.run("compile_day", None, tags).asset_materializations_for_node("parsed_chunks")
    rows = {each.partition: each.metadata["dagster/partition_row_count"].value for each in made}
    assert (len(rows), rows[first], rows[last]) == (3, 0, 1)


@pytest.mark.slow
def test_the_night_is_one_run_in_which_a_part_that_fails_stops_no_other(daemon, space, home, monkeypatch):
    space.build(NOTE)
    first = space.state()
    space.write({"b.md": "A letter came from Ivo Brennick."})
    space.brain.remember("The lamp is in the attic.")
    space.brain.set_config("sync.jobs", [{"name": "gone", "kind": "git", "url": str(home / "nowhere")}])
    monkeypatch.setattr(marts, "build_marts", lambda *_: 1 / 0)
    (request,) = daemon.night(datetime.now(UTC))
    result = daemon.run("night", tags=request.tags, raise_on_error=False)
    assert [event.step_key for event in result.get_step_failure_events()] == ["make_synced", "make_marts"]
    started = [event.step_key for event in result.all_events if event.is_step_start]
    stages = [f"make_{name}" for name in STAGES]
    assert started == ["lead_night", *stages[:-1], "require_complete", stages[-1], "collect_garbage"]
    assert len(daemon.instance.get_runs()) == 1 and space.brain.status().rows["sources"] == 3
    assert "Brennick" not in str(daemon.instance.all_logs(result.run_id))

    daemon.run("rollback", config={"ops": {"lead_rollback": {"config": {"to": "HEAD~1"}}}})
    assert space.brain.check().problems == []
    assert daemon.run("night", tags=request.tags).success  # As if it had been queued before the rollback.
    assert space.state() == first and space.brain.status().paused

    assert daemon.run("gc", config={"ops": {"collect_garbage": {"config": {"keep": 1}}}}).success
    assert len(daemon.instance.get_materialized_partitions(dg.AssetKey("extractions"))) == 1


OWN_JOBS = """
import dagster as dg
from brain_pipeline import Brain
from brain_pipeline.assets.jobs import nightly
from brain_pipeline.assets.partitions import per_brain

seen = []

@dg.op
def look(context, label: str):
    seen.append((label, Brain(context.partition_key).status().snapshot))

@dg.op(config_schema={"text": str})
def label(context):
    return context.op_config["text"]

@dg.graph
def inner():
    look(label())

@dg.job(partitions_def=per_brain, tags=nightly(-30), config={"ops": {"label": {"config": {"text": "before"}}}})
def early():
    look(label())

LAST = {"ops": {"label": {"config": {"text": "last"}}}}

@dg.job(partitions_def=per_brain, tags=nightly(7), config={"ops": {"inner": LAST}})
def late():
    inner()

@dg.asset(partitions_def=per_brain, deps=["snapshot"])
def digest(context):
    seen.append(("asset", Brain(context.partition_key).status().snapshot))

mail = dg.define_asset_job("mail", [digest], tags=nightly(5))
"""


@pytest.mark.slow
def test_a_users_own_jobs_take_their_places_in_the_nights_run(daemon, space, tmp_path, monkeypatch):
    (tmp_path / "own_jobs.py").write_text(OWN_JOBS)
    monkeypatch.setattr(assets, "__path__", [*assets.__path__, str(tmp_path)])
    monkeypatch.setattr(marts, "build_marts", lambda *_: 1 / 0)
    space.write(NOTE)
    night = build_definitions().resolve_job_def("night")
    night.execute_in_process(instance=daemon.instance, partition_key="brain", raise_on_error=False)
    seen = sys.modules.pop("brain_pipeline.assets.own_jobs").seen
    assert seen == [("before", None), ("asset", "000001"), ("last", "000001")]
    assert daemon.instance.get_materialized_partitions(dg.AssetKey("digest")) == {"brain"}
    assert len(daemon.instance.get_runs()) == 1


IMPORTING_JOB = """
import dagster as dg
from brain_pipeline import Brain
from brain_pipeline.assets.jobs import nightly
from brain_pipeline.assets.partitions import per_brain

@dg.op
def bring_in(context):
    Brain(context.partition_key).remember("The granary key hangs behind the barometer.")

@dg.job(partitions_def=per_brain, tags=nightly(-1))
def last_before_the_compile():
    bring_in()
"""


@pytest.mark.slow
def test_the_night_compiles_what_a_users_job_has_just_put_into_the_journal(daemon, space, tmp_path, monkeypatch):
    (tmp_path / "importing_job.py").write_text(IMPORTING_JOB)
    monkeypatch.setattr(assets, "__path__", [*assets.__path__, str(tmp_path)])
    monkeypatch.setattr(marts, "build_marts", lambda *_: 1 / 0)
    space.write(NOTE)
    night = build_definitions().resolve_job_def("night")
    del sys.modules["brain_pipeline.assets.importing_job"]
    night.execute_in_process(instance=daemon.instance, partition_key="brain", raise_on_error=False)
    assert space.brain.sql("from chunks where text like '%barometer%'")


@pytest.mark.parametrize(("given", "meant"), [(1, "1"), (8, None), (9, "9"), ("000010", "000010")])
def test_an_id_that_yaml_may_have_read_as_octal_is_refused(tmp_path, given, meant):
    (tmp_path / "snapshots").mkdir()
    (tmp_path / "snapshots/000010.json").touch()
    (tmp_path / "HEAD").write_text("000010")
    with nullcontext() if meant else pytest.raises(UsageError, match='to: "000010"'):
        assert _snapshot_name(given, Lake(tmp_path)) == meant


@pytest.mark.parametrize(
    ("now", "night"), [("2026-03-28T01:00Z", "2026-03-28T02:00+01:00"), ("2026-07-02T23:59Z", "2026-07-02T02:00+02:00")]
)
def test_the_last_night_is_in_the_machines_time(monkeypatch, now, night):
    monkeypatch.setattr(schedules, "TIMEZONE", "Europe/Berlin")
    assert schedules.last_night(datetime.fromisoformat(now).timestamp()).isoformat(timespec="minutes") == night


def test_a_cron_that_is_none_is_refused(home, monkeypatch):
    monkeypatch.setenv("BRAIN_NIGHTLY_CRON", "at two")
    with pytest.raises(UsageError, match="five cron fields"), services.serving(home, 0):
        pass


def test_a_night_that_was_missed_or_killed_is_caught_up_once(daemon, space, monkeypatch):
    space.build(NOTE)
    assert daemon.tick("missed_nights") == daemon.tick("missed_nights") == []
    night = datetime.now(UTC) + timedelta(days=3)
    monkeypatch.setattr(schedules, "last_night", lambda now: night)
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
    restore(Lake(space.folder.lake), "1")
    tags = {UNDER_LOCK: "killed", "dagster/partition": "brain"}
    location = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(LOCATION), "__repository__")
    origin = RemoteJobOrigin(location, "compile_brain")
    again = dg.DagsterRun("compile_brain", tags=tags, status=dg.DagsterRunStatus.QUEUED, remote_job_origin=origin)
    for run in (dg.DagsterRun("compile_brain", "killed", tags=tags, status=dg.DagsterRunStatus.STARTED), again):
        daemon.instance.add_run(run)
    assert daemon.tick("changed_files") == []
    assert [run.run_id for run in runs.unfinished_runs(daemon.instance, "brain")] == [again.run_id]


def test_each_brain_of_one_backfill_run_goes_on_with_its_budget(tmp_path):
    spaces = [Workspace(tmp_path / name, name) for name in ("mill", "pond two")]
    with dg.instance_for_test() as instance:

        def budgets(tags, *of):
            run = instance.add_run(dg.DagsterRun("any", tags=tags))
            context = SimpleNamespace(instance=instance, run=run, log=None)
            with closing(Brains()) as brains:
                return [brains.hold(context, space.brain.name).options.budget_id for space in of]

        assert budgets({BACKFILL: "one"}, *spaces) == ["one", "one"]
        assert [budgets({TRIGGER: AFTER_DAYS}, space) for space in spaces] == [["one"], ["one"]]
