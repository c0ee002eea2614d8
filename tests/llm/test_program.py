"""The real program at a terminal, and the benchmark."""

import json
import os
import subprocess
import threading
from contextlib import suppress

import pytest

from benchmarks import extraction
from brain_pipeline.models.llm.ledger import Ledger
from tests.llm.notes import asked_about, founded, founder, notes
from tests.llm_server import foundings
from tests.support import PROGRAM

pytestmark = pytest.mark.slow


@pytest.mark.skipif(os.name != "posix", reason="uses a pseudo-terminal")
def test_a_person_accepts_the_estimate_and_a_kill_loses_only_the_call_under_way(space, server):
    server.attach(space.brain, llm_pack_tokens=1, concurrency=1)
    space.write(notes(4))
    third, killed, shown = threading.Event(), threading.Event(), bytearray()
    server.script = lambda request: foundings(request) if len(server.requests) < 3 else third.set() or killed.wait(300)
    keyboard, terminal = os.openpty()

    def watch():
        with suppress(OSError):
            while more := os.read(keyboard, 4096):
                shown.extend(more)
        third.set()

    command = [PROGRAM, "compile", "--brain", space.brain.path]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        (watcher := threading.Thread(target=watch)).start()
        os.write(keyboard, b"y\n")
        third.wait(300)
        process.kill()
    killed.set()
    watcher.join()
    os.close(keyboard)
    assert b"It would take 4 calls" in shown and b"Go ahead?" in shown
    assert Ledger(space.folder).calls()["outcome"].to_list() == ["ok", "ok", "unfinished"]

    server.script, server.requests = foundings, []
    space.build()
    assert asked_about(server.requests) == [founder(2), founder(3)] and founded(space) == 4


def test_the_benchmark_scores_a_brains_extractor(space, server, tmp_path, capsys):
    people = [("Ada Brennick", "PER"), ("Quillon Mill", "ORG"), ("Ivo Marsh", "PER"), ("Harrow Mill", "ORG")]
    document = {
        "title": "two mills",
        "sents": [s.split() for s in ("So Ada Brennick set up Quillon Mill .", "Then Ivo Marsh set up Harrow Mill .")],
        "vertexSet": [[{"name": name, "type": kind}] for name, kind in [*people, ("nowhere", "LOC")]],
        "labels": [{"h": 1, "t": 0, "r": "P112"}, {"h": 0, "t": 2, "r": "P26"}, {"h": 2, "t": 0, "r": "P26"}],
    }
    (data := tmp_path / "dev.json").write_text(json.dumps([document]))
    arguments = [data, "--like", space.brain.path, "--work", tmp_path / "work", "--yes", "--json"]
    assert extraction.main(list(map(str, arguments))) == 0
    scores = json.loads(capsys.readouterr().out)["scores"]
    assert scores["entities"] == {"found": 4, "gold": 5, "precision": 1.0, "recall": 0.8}
    assert scores["relations"] == {"found": 2, "gold": 2, "precision": 0.5, "recall": 0.5}
