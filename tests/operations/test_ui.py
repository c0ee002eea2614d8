"""What an operator launches and is shown in Dagster's UI. The tests share one web server and daemon."""

from datetime import UTC, datetime, timedelta

import pytest

from brain_pipeline.analytics.dbt_models import ALL_TESTS, mart_names
from brain_pipeline.models.llm.ledger import Ledger
from brain_pipeline.resources.tags import AFTER_DAYS, BACKFILL, TRIGGER
from brain_pipeline.sources import scan
from tests.llm.notes import founded, notes
from tests.llm_server import Reply, foundings
from tests.operations.daemon import FINISHED, Client, running_ui, wait_for
from tests.support import Workspace

pytestmark = pytest.mark.daemon

DAYS = [f"{datetime.now(UTC) - timedelta(days=age):%Y-%m-%d}" for age in (3, 2, 1)]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BRAIN_HOME", str(folder := tmp_path_factory.mktemp("home")))
        patch.setenv("OPENAI_API_KEY", "sk-test-key")
        patch.delenv("BRAIN_DIR", raising=False)
        yield folder


@pytest.fixture(scope="module")
def ui(home):
    with running_ui() as process:
        client = Client(process.url)
        wait_for(client.assets)
        yield client


@pytest.fixture
def name(request):
    """Of the test's own brain."""
    return "-".join(request.node.name.split("_")[1:5])


@pytest.fixture
def space(ui, tmp_path, name):
    space = Workspace(tmp_path, name)
    space.brain.update_config({"automation.watch": False, "automation.nightly": False})
    return space


@pytest.fixture
def compile_on(space, monkeypatch):
    def compile_on(day, files):
        space.write(files)
        with monkeypatch.context() as then:
            then.setattr(scan, "today", lambda: day)
            space.brain.compile(yes=True)

    return compile_on


def wait_for_partition(ui, name):
    wait_for(lambda: name in ui.asset("snapshot", "partitionKeys")["partitionKeys"])


def stale(ui, name, days):
    """The assets, each with its day if it has one, that the UI shows as unsynced."""
    found = set()
    for asset, per_day in ui.assets().items():
        for key in [f"{name}|{day}" for day in days] if per_day else [name]:
            if ui.asset(asset, f'staleStatus(partition: "{key}")')["staleStatus"] == "STALE":
                found.add(asset + key.removeprefix(name))
    return found


def rows(ui, asset, partition):
    fields = "metadataEntries { label ... on IntMetadataEntry { intValue } }"
    [[latest]] = ui.asset(
        asset, f'latestMaterializationByPartition(partitions: ["{partition}"]) {{ {fields} }}'
    ).values()
    (count,) = (entry["intValue"] for entry in latest["metadataEntries"] if entry["label"].endswith("row_count"))
    return count


def checks(ui, asset, name):
    """The latest outcome of each of an asset's checks for one brain."""
    (declared,) = ui.asset(asset, "assetChecksOrError { ... on AssetChecks { checks { name } } }").values()
    query = """query($key: AssetKeyInput!, $check: String!, $brain: String) {
        assetCheckExecutions(assetKey: $key, checkName: $check, partition: $brain, limit: 1) { status } }"""
    return {
        check["name"]: execution["status"]
        for check in declared["checks"]
        for execution in ui.ask(query, key={"path": asset.split("/")}, check=check["name"], brain=name)
    }


def failed_checks(ui, name):
    outcomes = checks(ui, "snapshot", name)
    assert len(outcomes) > 2
    return {check for check, status in outcomes.items() if status != "SUCCEEDED"}


def test_a_prompt_bump_shows_as_stale_until_a_backfill_and_the_one_run_after_it(
    ui, space, name, llm_server, compile_on
):
    llm_server.attach(space.brain, extractor="llm", llm_pack_tokens=1)
    for number, day in enumerate(DAYS):
        compile_on(day, notes(2, first=2 * number))
    assert stale(ui, name, DAYS) == failed_checks(ui, name) == set()

    llm_server.attach(space.brain, prompt_version="v2", max_llm_calls=5)
    llm_server.requests = []
    llm_server.script = lambda request: {
        **(said := foundings(request)),
        "edges": [edge | {"type": "WORKS_FOR"} for edge in said["edges"]],
    }
    wait_for(lambda: stale(ui, name, DAYS))  # The bump may arrive between the questions about two days.
    assert stale(ui, name, DAYS) == {f"extractions|{day}" for day in DAYS}
    assert wait_for(lambda: failed_checks(ui, name)) == {"current_recipe"}

    backfill = ui.backfill(["extractions"], name, DAYS[0], DAYS[-1])
    wait_for(lambda: (last := ui.runs_of(name)[-1])["status"] in FINISHED and TRIGGER in last["tags"])
    of_days, follower = ui.runs_of(name)[len(DAYS) :]
    assert (of_days["tags"][BACKFILL], of_days["status"]) == (backfill["id"], "FAILURE")  # The cap left one chunk.
    assert (follower["tags"][TRIGGER], follower["status"]) == (AFTER_DAYS, "SUCCESS")
    assert (len(llm_server.requests), len(space.edges("WORKS_FOR")), founded(space)) == (5, 5, 1)
    assert set(Ledger(space.folder).calls().filter(prompt_version="v2")["budget_id"]) == {backfill["id"]}
    assert all(space.brain.status().projections.values())
    (left,) = (each.removeprefix("extractions|") for each in stale(ui, name, DAYS))

    assert ui.backfill(["extractions"], name, left, left)["status"] == "COMPLETED_SUCCESS"
    wait_for(lambda: (last := ui.runs_of(name)[-1])["status"] in FINISHED and TRIGGER in last["tags"])
    assert (len(llm_server.requests), len(space.edges("WORKS_FOR"))) == (6, 6)
    assert stale(ui, name, DAYS) == failed_checks(ui, name) == set()
    assert len(ui.runs_of(name)) == len(DAYS) + 4


def test_a_failing_server_makes_the_run_red_and_re_execution_mends_it(ui, space, name, llm_server):
    llm_server.attach(space.brain, extractor="llm")
    llm_server.script = lambda _: Reply("It broke.", status=500)
    space.write(notes(1))
    space.brain.compile(dry_run=True)
    wait_for_partition(ui, name)
    run = ui.launch("compile", name)
    assert run["status"] == "FAILURE" and "has not read 1 chunk" in ui.failures(run)["require_complete"]
    assert failed_checks(ui, name) == {"complete"}

    llm_server.script = foundings
    assert ui.reexecute(run, "FROM_FAILURE")["status"] == "SUCCESS"
    assert (founded(space), failed_checks(ui, name)) == (1, set())


def test_a_commands_run_says_so_and_can_be_re_executed(ui, space, name):
    space.write(notes(1))
    space.run("compile")
    (run,) = ui.runs_of(name)
    assert (run["jobName"], run["tags"]["user"]) == ("compile", "command line")
    space.write(notes(1, first=1))
    again = ui.reexecute(run)
    assert (again["status"], again["parentRunId"], space.brain.status().rows["sources"]) == ("SUCCESS", run["id"], 2)
    assert again["tags"]["user"] == "re-execution" and len(ui.runs_of(name)) == 2


def test_a_rollback_shows_its_rows_and_a_night_by_hand_keeps_its_pause(ui, space, name, compile_on):
    partitions = {"nodes": name, "edges": name, "wiki_pages": name, "parsed_chunks": f"{name}|{DAYS[0]}"}
    compile_on(DAYS[0], notes(1))
    before = {asset: rows(ui, asset, key) for asset, key in partitions.items()}
    compile_on(DAYS[0], notes(3))
    assert all(rows(ui, asset, key) > before[asset] for asset, key in partitions.items())

    assert ui.launch("rollback", name, "ops: {lead_rollback: {config: {to: 000001}}}")["status"] == "SUCCESS"
    assert {asset: rows(ui, asset, key) for asset, key in partitions.items()} == before
    assert stale(ui, name, DAYS) == failed_checks(ui, name) == set()

    night = ui.launch("night", name)
    assert night["status"] == "FAILURE" and "was rolled back" in ui.failures(night)["lead_night"]
    status = space.brain.status()
    assert status.paused and status.rows["sources"] == 1


def test_materialize_all_on_a_new_brain_takes_few_runs_and_names_dbts_tests(ui, space, name):
    space.write(notes(2))
    wait_for_partition(ui, name)
    # The button selects every day since FIRST_DAY. Those take as few runs as a month does, and minutes more.
    month = [f"{datetime.now(UTC) - timedelta(days=age):%Y-%m-%d}" for age in (30, 0)]
    assert ui.backfill(ui.assets(), name, *month)["status"] == "COMPLETED_SUCCESS"
    assert len(ui.runs_of(name)) < 10
    assert (space.brain.status().rows["sources"], failed_checks(ui, name)) == (2, set())
    outcomes = checks(ui, f"marts/{mart_names()[0]}", name)
    assert set(outcomes.values()) == {"SUCCEEDED"} and outcomes.keys() > {ALL_TESTS}


def test_synced_leads_into_files_and_events(ui):
    (followers,) = ui.asset("synced", "dependedByKeys { path }").values()
    assert {name for key in followers for name in key["path"]} == {"raw_files", "events"}


@pytest.mark.parametrize("mart", mart_names())
def test_a_marts_columns_have_types(ui, mart):
    fields = "metadataEntries { ... on TableSchemaMetadataEntry { schema { columns { type } } } }"
    (entry,) = filter(None, ui.asset(f"marts/{mart}", fields)["metadataEntries"])
    types = {column["type"] for column in entry["schema"]["columns"]}
    assert types and not types & {"", "string"}  # Dagster says "string" where it is told nothing.
