"""The program and Dagster."""

import json
import os
import subprocess
import sys

import dagster as dg
import pytest
from typer.testing import CliRunner

from brain_pipeline.cli.main import build_app
from brain_pipeline.definitions import defs
from tests.memory.helpers import event, texts
from tests.support import PROGRAM, run_program

WRITER = """
import sys, time
from datetime import UTC, datetime
from pathlib import Path
from brain_pipeline import Brain

brain, name, count = Brain(sys.argv[1]), sys.argv[2], 0
while not Path(sys.argv[3]).exists():
    brain.remember(f"Note {count} of {name}.")
    brain.remember(f"Shared note {count}.")
    brain.add_events([{"source": "task", "ref": name, "action": "noted", "at": datetime.now(UTC), "text": str(count)}])
    print(count := count + 1, flush=True)
    time.sleep(0.1)
"""


@pytest.mark.slow
def test_writers_in_several_processes_lose_nothing_during_a_compile(space, tmp_path):
    space.write({f"{n}.md": f"Note {n} on the tide." for n in range(50)})
    command = [sys.executable, "-c", WRITER, space.brain.path]
    writers = [
        subprocess.Popen([*command, name, tmp_path / "stop"], stdout=subprocess.PIPE, text=True) for name in "abc"
    ]
    try:
        assert all(writer.stdout.readline() for writer in writers)
        space.brain.compile()
    finally:
        (tmp_path / "stop").touch()
        counts = [int(["1", *writer.stdout.read().split()][-1]) for writer in writers]
        assert [writer.stdout.close() or writer.wait(60) for writer in writers] == [0, 0, 0]
    written = sum(counts) + max(counts)
    assert (space.brain.memories().total, space.brain.events(sources="task").total) == (written, sum(counts))
    assert space.table("nodes").filter(node_type="Memory").height < written, "nothing was written during the compile"
    space.build()
    assert space.table("nodes").filter(node_type="Memory").height == written


def test_events_come_from_a_pipe_and_a_failed_sync_exits_with_3(space):
    lines = f"{json.dumps(event('Tea.'))}\nnot json\n"
    command = [PROGRAM, "events", "add", "-", "--brain", space.brain.path, "--json"]
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    assert (json.loads(done.stdout)["added"], "line 2" in done.stderr) == (1, True)
    space.brain.set_config("sync.jobs", [{"name": "gone", "kind": "git", "repository": "gone"}])
    result = CliRunner().invoke(build_app(), ["sync", "--brain", str(space.brain.path)])
    assert result.exit_code == 3 and "not a folder" in result.stdout


@pytest.mark.slow
def test_each_command_prints_for_people_and_as_json(space):
    def run(*arguments):
        results = [
            CliRunner().invoke(app, [*arguments, "--brain", str(space.brain.path), *more]) for more in ([], ["--json"])
        ]
        assert [result.exit_code for result in results] == [0, 0], results[0].exception or results[1].exception
        return results[0].stdout, json.loads(results[1].stdout)

    app = build_app()
    space.brain.add_events([event("Remember this: tea is at [b]4[/b].", tags=["tea"], actor="Ana")])
    assert "1 promoted" in run("learn")[0]
    (memory,) = run("memory", "list", "--kind", "fact")[1]["items"]
    for command in (
        ["memory"],
        ["memory", "show", memory["id"]],
        ["memory", "search", "tea"],
        ["memory", "recall", "tea"],
        ["timeline"],
    ):
        assert "is at [b]4[/b]" in run(*command)[0]
    assert run("remember", "Mud.", "--kind", "rule", "--trigger", "boots")[1]["decision"] == "duplicate"
    assert run("memory", "outcome", memory["id"], "failed")[1]["confidence"] < memory["confidence"]
    assert run("memory", "archive", memory["id"])[1]["state"] == "archived"
    assert run("memory", "promote", memory["id"])[1]["state"] == "active"
    run("diary", "Walked.", "--day", "2026-03-02")
    assert "Most active" not in run("memory")[0] and "Most active" in run("memory", "list", "--kind", "rollup")[0]
    assert "Walked." in run("diary", "2026-03-02")[0] and "Ana (1)" in run("diary")[0]
    assert run("tags", "promote", "tea")[1]["level"] == "important" and "promoted" in run("tags")[0]
    before = CliRunner().invoke(app, ["memory", "--brain", str(space.brain.path), "--json", "forget", memory["id"]])
    assert json.loads(before.stdout)["ids"] == [memory["id"]]


def test_a_day_in_place_of_the_diarys_text_is_never_written_down(brain):
    def diary(*arguments):
        return CliRunner().invoke(build_app(), ["diary", *arguments, "--brain", str(brain.path)])

    diary("Walked.", "--day", "yesterday")
    assert diary("yesterday").stdout.split() == ["2026-03-10", "Walked."]
    assert diary("2026-02-30").exit_code and brain.memories().total == 1


def test_the_job_learn_reports_each_asset(space):
    space.brain.add_events([event("Remember this: tea is at 4.")])
    with dg.DagsterInstance.ephemeral() as instance:
        instance.add_dynamic_partitions("brains", ["brain"])
        assert defs.resolve_job_def("learn").execute_in_process(instance=instance, partition_key="brain").success
        materialized = {key.to_user_string() for key in instance.all_asset_keys()}
    assert (materialized, texts(space)) == ({"events", "memory_candidates", "memories", "rollups"}, ["Tea is at 4."])


@pytest.mark.slow
def test_forgetting_shows_what_goes_and_asks_only_at_a_terminal(space):
    memory_id = space.brain.remember("The kiln opens on Fridays.").id
    forget = ["memory", "forget", memory_id, "--brain", space.brain.path]
    assert "The kiln opens" in run_program(*forget, "--dry-run").stdout
    for answer, status in ((b"n\n", 2), (b"y\n", 0)):
        assert space.brain.memories().total == 1
        screen, terminal = os.openpty()
        os.write(screen, answer)
        assert subprocess.run([PROGRAM, *forget], stdin=terminal, stderr=terminal, timeout=300).returncode == status
        os.close(terminal)
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(screen, 10_000)
        os.close(screen)
        assert b"The kiln opens" in shown
    assert space.brain.memories().total == 0
