"""A prompt bump, backfilled through Dagster's web server and daemon as the UI does it."""

import json
from datetime import UTC, datetime, timedelta
from urllib.request import Request, urlopen

import pytest

from brain_pipeline.models.llm.ledger import Ledger
from brain_pipeline.sources import scan
from tests.llm.notes import founded, notes
from tests.llm_server import foundings
from tests.operations.daemon import running_ui, wait_for

pytestmark = pytest.mark.daemon

LAUNCH = """mutation($params: LaunchBackfillParams!) { launchPartitionBackfill(backfillParams: $params) {
    ... on LaunchBackfillSuccess { backfillId } ... on Error { message } } }"""
ASSETS = "{ assetNodes { assetKey { path } } }"


def graphql(url, query, **variables):
    body = json.dumps({"query": query, "variables": variables}).encode()
    with urlopen(Request(f"{url.rstrip('/')}/graphql", body, {"Content-Type": "application/json"})) as response:
        return json.load(response)["data"]


def test_the_graph_follows_a_backfill_of_several_days_within_one_cap(space, server, monkeypatch):
    space.brain.update_config({"automation.watch": False, "automation.nightly": False})
    days = [f"{datetime.now(UTC) - timedelta(days=age):%Y-%m-%d}" for age in (3, 2, 1)]
    for number, day in enumerate(days):
        space.write(notes(2, first=2 * number))
        with monkeypatch.context() as then:
            then.setattr(scan, "today", lambda day=day: day)
            space.build(yes=True)
    space.brain.compile()  # It makes the brain a partition.
    assert founded(space) == 6 and space.table("sources")["day"].n_unique() == 3

    server.attach(space.brain, prompt_version="v2", llm_pack_tokens=1, max_llm_calls=5)
    server.script, server.requests = lambda request: json.dumps(foundings(request)).replace("FOUNDED", "WORKS_FOR"), []
    with running_ui() as ui:
        wait_for(lambda: graphql(ui.url, ASSETS)["assetNodes"])
        params = {"assetSelection": [{"path": ["extractions"]}], "partitionNames": [f"brain|{day}" for day in days]}
        launched = graphql(ui.url, LAUNCH, params=params)["launchPartitionBackfill"]
        assert "backfillId" in launched, launched
        wait_for(lambda: (status := space.brain.status()).stale_chunks < 6 and all(status.projections.values()), 900)

    assert len(server.requests) == 5
    assert (len(space.edges("WORKS_FOR")), founded(space), space.brain.status().stale_chunks) == (5, 1, 1)
    calls = Ledger(space.folder).calls().filter(prompt_version="v2")
    assert set(calls["budget_id"]) == {launched["backfillId"]} and calls["run_id"].n_unique() == 3

    report = space.brain.backfill()
    assert (report.llm.calls, report.stale_chunks, len(space.edges("WORKS_FOR"))) == (1, 0, 6)
