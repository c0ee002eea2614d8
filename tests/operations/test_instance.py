"""Commands record their runs through a storage of our own. Dagster's own must find nothing different in its files."""

import sqlite3
from contextlib import closing

import dagster as dg

from brain_pipeline.resources.instance import instance_folder, open_instance
from brain_pipeline.resources.storage import KeptOpenEventLog


@dg.asset(check_specs=[dg.AssetCheckSpec("sound", asset="counted")])
def counted():
    return dg.MaterializeResult(metadata={"rows": 3}, check_results=[dg.AssetCheckResult(passed=True)])


def layout(instance, run_id):
    with closing(sqlite3.connect(instance.event_log_storage.path_for_shard(run_id))) as database:
        queries = "select sql from sqlite_master order by name", "select * from alembic_version", "pragma journal_mode"
        return [database.execute(query).fetchall() for query in queries]


def test_dagster_reads_our_runs_as_it_does_its_own(home):
    with open_instance(home) as instance:
        assert isinstance(instance.event_log_storage, KeptOpenEventLog)
        first, ours = (dg.materialize([counted], instance=instance).run_id for _ in range(2))
        assert instance.all_logs(first)
    assert not list(home.rglob("*-wal"))

    with dg.DagsterInstance.from_config(str(instance_folder(home))) as plain:
        assert not isinstance(plain.event_log_storage, KeptOpenEventLog)
        assert plain.get_latest_materialization_event(counted.key).run_id == ours
        theirs = dg.materialize([counted], instance=plain).run_id
        assert [run.is_success for run in plain.get_runs()] == [True] * 3
        assert layout(plain, ours) == layout(plain, theirs)
        kinds = [[entry.dagster_event_type for entry in plain.all_logs(run_id)] for run_id in (ours, theirs)]
        assert kinds[0] == kinds[1]


def test_a_storage_that_the_owner_chose_is_used(home, tmp_path):
    settings = instance_folder(home) / "dagster.yaml"
    shipped = settings.read_text()
    settings.write_text(f"{shipped}storage: {{sqlite: {{base_dir: {tmp_path / 'moved'}}}}}\n")
    with open_instance(home) as instance:
        run_id = dg.materialize([counted], instance=instance).run_id
    assert (tmp_path / "moved" / "history" / "runs" / f"{run_id}.db").exists()

    storage = "{module: dagster._core.storage.event_log, class: InMemoryEventLogStorage}"
    settings.write_text(f"{shipped}event_log_storage: {storage}\n")
    with open_instance(home) as instance:
        run_id = dg.materialize([counted], instance=instance).run_id
        assert instance.all_logs(run_id)
    assert not list(home.rglob(f"{run_id}.db"))
