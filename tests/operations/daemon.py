"""`brain ui` for a test: the real web server and daemon."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import Request, urlopen

from brain_pipeline.resources.tags import LOCATION, NAMING_A_BRAIN
from tests.support import PROGRAM


@contextmanager
def running_ui():
    """Yields the process, with the UI's address as its `url`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [PROGRAM, "ui", "--port", str(port), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            process.url = json.loads(process.stdout.readline())["url"]
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(1)
    return result


FINISHED = ("SUCCESS", "FAILURE", "CANCELED")
ANSWER = "__typename ... on Error { message }"
REPOSITORY = {"repositoryLocationName": LOCATION, "repositoryName": "__repository__"}


class Client:
    """Sends the web server the GraphQL that its pages send."""

    def __init__(self, url):
        self.url = url

    def ask(self, query, **variables):
        """The answer to a query with one field."""
        body = json.dumps({"query": query, "variables": variables}).encode()
        with urlopen(Request(f"{self.url}/graphql", body, {"Content-Type": "application/json"})) as response:
            answer = json.load(response)
        assert "errors" not in answer, answer["errors"]
        (value,) = answer["data"].values()
        return value

    def asset(self, name, fields):
        query = (
            f"query($key: AssetKeyInput!) {{ assetNodeOrError(assetKey: $key) {{ ... on AssetNode {{ {fields} }} }} }}"
        )
        return self.ask(query, key={"path": name.split("/")})

    def launch(self, job, brain, config=""):
        """Run a job to its end. `config` is YAML, as typed in the launchpad."""
        tags = [{"key": "dagster/partition", "value": brain}]
        params = {
            "selector": REPOSITORY | {"jobName": job},
            "runConfigData": config,
            "executionMetadata": {"tags": tags},
        }
        return self._run("launchRun", "executionParams", "ExecutionParams", params)

    def reexecute(self, run, strategy="ALL_STEPS"):
        params = {"parentRunId": run["id"], "strategy": strategy}
        return self._run("launchRunReexecution", "reexecutionParams", "ReexecutionParams", params)

    def assets(self):
        """Each asset that can be materialized, and whether it has a partition per day."""
        nodes = self.ask("{ assetNodes { assetKey { path } isMaterializable partitionDefinition { type } } }")
        return {
            "/".join(node["assetKey"]["path"]): node["partitionDefinition"]["type"] == "MULTIPARTITIONED"
            for node in nodes
            if node["isMaterializable"]
        }

    def backfill(self, assets, brain, first_day, last_day):
        """Run a backfill to its end. Returns its `id` and `status`."""
        per_day = self.assets()
        ranges = {
            True: {"start": f"{brain}|{first_day}", "end": f"{brain}|{last_day}"},
            False: {"start": brain, "end": brain},
        }
        selected = [
            {"assetKey": {"path": name.split("/")}, "partitions": {"range": ranges[per_day[name]]}} for name in assets
        ]
        launched = self.ask(
            f"""mutation($params: LaunchBackfillParams!) {{ launchPartitionBackfill(backfillParams: $params) {{
                {ANSWER} ... on LaunchBackfillSuccess {{ backfillId }} }} }}""",
            params={"partitionsByAssets": selected},
        )
        assert "backfillId" in launched, launched
        query = """query($id: String!) { partitionBackfillOrError(backfillId: $id) {
            ... on PartitionBackfill { id status } } }"""
        wait_for(lambda: self.ask(query, id=launched["backfillId"])["status"] not in ("REQUESTED", "FAILING"))
        return self.ask(query, id=launched["backfillId"])

    def runs(self, **filters):
        """Oldest first, each with its tags as a dict."""
        query = """query($filters: RunsFilter) { runsOrError(filter: $filters) { ... on Runs { results {
            id jobName status parentRunId tags { key value } repositoryOrigin { repositoryLocationName } } } } }"""
        runs = reversed(self.ask(query, filters=filters)["results"])
        return [run | {"tags": {tag["key"]: tag["value"] for tag in run["tags"]}} for run in runs]

    def runs_of(self, brain):
        return [run for run in self.runs() if brain in map(run["tags"].get, NAMING_A_BRAIN)]

    def failures(self, run):
        """The message of each step that failed."""
        query = """query($id: ID!) { logsForRun(runId: $id) { ... on EventConnection { events {
            ... on ExecutionStepFailureEvent { stepKey error { message causes { message } } } } } } }"""
        return {event["stepKey"]: str(event["error"]) for event in self.ask(query, id=run["id"])["events"] if event}

    def _run(self, mutation, argument, kind, params):
        launched = self.ask(
            f"""mutation($params: {kind}!) {{ {mutation}({argument}: $params) {{ {ANSWER}
                ... on LaunchRunSuccess {{ run {{ id }} }}
                ... on RunConfigValidationInvalid {{ errors {{ message }} }} }} }}""",
            params=params,
        )
        assert "run" in launched, launched
        return wait_for(lambda: self.runs(runIds=[launched["run"]["id"]], statuses=FINISHED))[0]
