"""What Dagster shows of past days, also once gc has deleted their runs."""

from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest
from dagster._core.asset_graph_view.asset_graph_view import AssetGraphView
from dagster._core.definitions.data_version import CachingStaleStatusResolver

from brain_pipeline.assets.reporting import recipe_change
from brain_pipeline.core.files import size_of
from brain_pipeline.definitions import defs
from brain_pipeline.resources import run_history
from brain_pipeline.resources.instance import open_instance
from brain_pipeline.resources.launch import QUIET
from brain_pipeline.resources.run_history import prune_runs
from brain_pipeline.resources.tags import BACKFILL, BRAIN, TRIGGER
from brain_pipeline.sources import scan

pytestmark = pytest.mark.slow

DAYS = [f"{datetime.now(UTC) - timedelta(days=age):%Y-%m-%d}" for age in (3, 2, 1)]
COMPLETE = dg.AssetCheckKey(dg.AssetKey("snapshot"), "complete")
SHOWN = [(asset, f"brain|{day}") for asset in ("raw_files", "parsed_chunks", "extractions") for day in DAYS]
SHOWN += [("nodes", "brain"), ("snapshot", "brain"), ("wiki_pages", "brain")]


def statuses(instance):
    """From the class behind the UI's `staleStatus`."""
    graph = defs.get_repository_def().asset_graph
    resolver = CachingStaleStatusResolver(instance, graph, AssetGraphView.for_test(defs, instance))
    return {(asset, key): resolver.get_status(dg.AssetKey(asset), key).value for asset, key in SHOWN}


def rows(instance, day):
    wanted = dg.AssetRecordsFilter(dg.AssetKey("parsed_chunks"), [f"brain|{day}"])
    (record,) = instance.fetch_materializations(wanted, 1).records
    return record.asset_materialization.metadata["dagster/partition_row_count"].value


def follow(instance, cursor=None):
    return dg.evaluate_automation_conditions(defs, instance, dg.AssetSelection.assets("nodes"), cursor=cursor)


def test_gc_gives_the_space_back_and_each_day_keeps_its_status(space, home, monkeypatch):
    monkeypatch.setattr(run_history, "RECORDS_PER_PAGE", 2)
    for day in DAYS:
        monkeypatch.setattr(scan, "today", lambda day=day: day)
        space.write({f"{day}.md": "A letter came from Marta Okonedo."})
        space.brain.compile()
    with open_instance(home) as instance, dg.partition_loading_context(dynamic_partitions_store=instance):
        last, _, first = (run.run_id for run in instance.get_runs())
        size, cursor = size_of(home), follow(instance).cursor
        assert space.brain.gc().runs_removed == space.brain.gc(keep=1, dry_run=True).runs_removed == 0

        report = space.brain.gc(keep=1)
        assert report.runs_removed == 1 and report.history_bytes_freed > 100_000 and size_of(home) < size - 100_000
        assert [run.run_id for run in instance.get_runs()] == [last, first]  # The first one observed the recipe.
        assert {path.stem for path in home.glob("dagster/history/runs/*-*.db")} == {first, last}
        assert set(statuses(instance).values()) == {"FRESH"} and rows(instance, DAYS[1]) == 1
        checked = instance.event_log_storage.get_asset_check_execution_history(COMPLETE, limit=9)
        assert [each.run_id for each in checked] == [last, first]
        assert recipe_change(instance, space.inputs) is None
        assert (after_gc := follow(instance, cursor)).total_requested == 0

        instance.report_runless_asset_event(
            dg.AssetObservation("recipe", partition="brain", tags={"dagster/data_version": "another"})
        )
        stale = {shown for shown, status in statuses(instance).items() if status != "FRESH"}
        assert stale == {("extractions", f"brain|{day}") for day in DAYS}

        defs.resolve_job_def("compile_day").execute_in_process(QUIET, instance, f"brain|{DAYS[1]}")
        assert follow(instance, after_gc.cursor).total_requested == 1


def test_a_day_that_a_source_has_left_shows_its_new_row_count(space, home, monkeypatch):
    monkeypatch.setattr(scan, "today", lambda: DAYS[0])
    space.build({"edited.md": "One.", "deleted.md": "Two.", "kept.md": "Three."})
    monkeypatch.setattr(scan, "today", lambda: DAYS[1])
    space.write({"edited.md": "Four."})
    (space.notes / "deleted.md").unlink()
    space.brain.compile()
    with open_instance(home) as instance:
        assert (rows(instance, DAYS[0]), rows(instance, DAYS[1])) == (1, 1)


def test_the_last_of_each_kind_and_what_is_under_way_or_anothers_stay():
    done, tags = dg.DagsterRunStatus.SUCCESS, {BRAIN: "brain"}
    runs = {
        "old": ("compile", done, tags),
        "another brain's": ("compile", done, {BRAIN: "other"}),
        "the last night": ("night", done, tags | {TRIGGER: "night"}),
        "a night by hand": ("night", done, tags),
        "of a backfill": ("compile", done, tags | {BACKFILL: "one"}),
        "under way": ("compile", dg.DagsterRunStatus.STARTED, tags),
        "last": ("compile", done, tags),
    }
    with dg.instance_for_test() as instance:
        for name, (job, status, own) in runs.items():
            instance.add_run(dg.DagsterRun(job, name, status=status, tags=own))
        assert prune_runs(instance, "brain", keep=1)["runs_removed"] == 1
        assert {run.run_id for run in instance.get_runs()} == runs.keys() - {"old"}


def test_an_instance_that_cannot_be_opened_is_named_and_stops_no_gc(space, home):
    space.build({"a.md": "One."})
    space.build({"a.md": "Two."})
    (home / "dagster").mkdir(parents=True)
    (home / "dagster/dagster.yaml").write_text("[")
    report = space.brain.gc(keep=1)
    assert report.removed == ["000001"] and "not valid YAML" in report.not_erased[-1]
