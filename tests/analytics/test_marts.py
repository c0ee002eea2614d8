"""dbt takes seconds, so one build serves most of these checks."""

import re
import shutil
import subprocess
import sys

import duckdb
import pytest

from brain_pipeline.analytics import dbt_run
from brain_pipeline.analytics.dbt_models import PROJECT, mart_names, models
from brain_pipeline.analytics.marts import Marts, sweep
from brain_pipeline.lake.retention import RetainedSnapshots
from brain_pipeline.lake.store import Lake
from brain_pipeline.schema.tables.graph import NODES
from tests.analytics.meetings import FIRST_MEETING, SECOND_MEETING
from tests.analytics.storage import opens_in_duckdb_1_2
from tests.graph.test_worked_queries import examples
from tests.llm_server import LlmServer, foundings
from tests.support import Workspace

pytestmark = pytest.mark.slow

NOTES = {
    "2026-01-05.md": "Ada Brennick set up Quillon Mill. See [[nowhere]].",
    "2026-02-05.md": "Ada Brennick set up Quillon Mill. Tomas Okonedo set up Harrow Mill.",
    "photo.xyz": "?",
    "roles.graph.jsonl": '{"type": "WORKS_FOR", "from": "person:tomas-okonedo", "to": "organization:harrow-mill", '
    '"properties": {"label": "miller"}}',
}


def with_an_invention(request):
    reply = foundings(request)
    return reply | {"nodes": [*reply["nodes"], {"type": "Person", "name": "Nobody Known"}]}


def test_the_marts_tell_the_truth_and_go_with_their_snapshot(tmp_path, monkeypatch):
    monkeypatch.setenv("DBT_TARGET", "meant-for-another-project")
    space = Workspace(tmp_path / "Ada's [own]")
    with LlmServer() as server:
        server.script = with_an_invention
        server.attach(space.brain, extractor="llm", prompt_version="v7")
        space.build(NOTES, yes=True)
        built = space.build({"nowhere.md": "Found."}, yes=True)
    report = space.brain.analytics()
    assert list(report.marts) == mart_names() and report.tests_passed > len(report.marts)

    def mart(name, where="true"):
        return space.brain.sql(f"from marts.{name} where {where}")

    [ada] = mart("entity_profiles", "name = 'Ada Brennick'")
    assert (ada["sources"], ada["edges_out"], ada["edges_in"], ada["related_entities"]) == (2, 1, 2, 1)
    assert (str(ada["first_stated_on"]), str(ada["last_stated_on"])) == ("2026-01-05", "2026-02-05")
    pairs = mart("co_occurrence", "other_name = 'Ada Brennick'")
    assert {p["name"]: (p["chunks"], p["jaccard"]) for p in pairs} == {"Quillon Mill": (2, 1), "Harrow Mill": (1, 0.5)}
    coverage = {row["path"]: (row["status"], row["entities"], row["cited_share"]) for row in mart("source_coverage")}
    assert (coverage["2026-02-05.md"], coverage["photo.xyz"]) == (("ok", 4, 1), ("skipped", 0, None))
    [held] = mart("role_holders")
    assert [held[name] for name in ("holder", "organization", "role", "is_open")] == [
        "Tomas Okonedo",
        "Harrow Mill",
        "miller",
        True,
    ]
    days = mart("growth_by_day")
    assert [sum(day[name] for day in days) for name in ("snapshots", "nodes_gained")] == [2, built.nodes]
    [quality] = mart("extraction_quality", "prompt_version = 'v7'")
    assert quality["evidence"] and quality["rejects"] == space.table("rejects").height > 0
    assert sum(row["calls"] for row in mart("llm_spend", "prompt_version = 'v7'")) == len(server.requests)
    assert mart("lint_trends", "kind = 'broken_link'")[-1]["findings"] == 0

    marts, lake = Marts(space.folder), Lake(space.folder.lake)
    ran = [(each.model, each.name) for each in dbt_run._outcomes(marts.workspace / "target") if each.model]
    assert sorted(ran) == sorted((model.name, name) for model in models() for name in model.tests)
    assert opens_in_duckdb_1_2(marts.database)
    with duckdb.connect(marts.database) as held_for_writing:
        for model in (model for model in models() if model.layer == "marts"):
            columns = held_for_writing.sql(f"from duckdb_columns() where table_name = '{model.name}'")
            assert columns.select("column_name, comment").fetchall() == list(model.columns.items())
            assert dict(columns.select("column_name, data_type").fetchall()) == model.types
        assert mart("entity_profiles")

    assert (sweep(space.folder, RetainedSnapshots(lake, [lake.head()])), space.brain.marts_are_stale()) == ([], False)
    (space.notes / "2026-02-05.md").unlink()
    space.build(yes=True)
    assert space.brain.marts_are_stale() and mart("entity_profiles")
    sweep(space.folder, RetainedSnapshots(lake, [lake.head()]))
    assert not marts.database.exists() and not marts.files()


def test_the_marts_of_meetings_and_their_worked_queries(space):
    space.build(FIRST_MEETING | SECOND_MEETING | {"2026-03-10.md": "- [ ] Tom Weller to call the roofer by 2026-03-12"})
    space.brain.analytics()

    def rows(query):
        return [tuple(map(str, row.values())) for row in space.brain.sql(query)]

    assert rows("select status, closed_on from marts.decisions order by first_stated_on") == [
        ("superseded", "2026-03-09"),
        ("standing", "None"),
    ]
    assert rows("select owner, status, times_stated, days_to_close, due_on from marts.tasks order by owner") == [
        ("Nora Quill", "done", "2", "7", "None"),
        ("Tom Weller", "open", "1", "None", "2026-03-12"),
    ]
    assert rows("select person, held_on, attendees from marts.attendance order by all") == [
        ("Nora Quill", "2026-03-02", "2"),
        ("Nora Quill", "2026-03-09", "1"),
        ("Tom Weller", "2026-03-02", "2"),
    ]
    for query in examples("sql", of_marts=True):
        assert rows(query), query


def test_a_failing_dbt_test_is_named_and_the_earlier_marts_stay(space, tmp_path, monkeypatch):
    project = shutil.copytree(PROJECT, tmp_path / "project", ignore=shutil.ignore_patterns("models"))
    (project / "models").mkdir()
    (project / "models/lint_trends.sql").write_text("select null as day")
    (project / "models/_.yml").write_text(
        "models: [{name: lint_trends, columns: [{name: day, data_tests: [not_null]}]}]"
    )
    monkeypatch.setattr(dbt_run, "PROJECT", project)
    space.build()
    Marts(space.folder).folder.mkdir(parents=True)
    NODES.frame().write_parquet(Marts(space.folder).folder / "earlier.parquet")
    with pytest.raises(dbt_run.MartsFailed, match="not_null_lint_trends_day"):
        space.brain.analytics()
    assert [path.stem for path in Marts(space.folder).files()] == ["earlier"]


def test_every_model_is_described():
    assert {model.name for model in models()} == {path.stem for path in (PROJECT / "models").rglob("*.sql")}


def test_every_dbt_test_has_a_name_of_its_own_that_dagster_takes():
    names = [name for model in models() for name in model.tests]
    assert len(set(names)) == len(names) and all(re.fullmatch(r"[a-z0-9_]+", name) for name in names)


def test_loading_the_definitions_imports_no_dbt():
    code = "import sys, brain_pipeline.definitions; print([m for m in sys.modules if m.startswith(('dbt', 'neo4j'))])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
