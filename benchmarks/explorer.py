"""What the dashboard's explorer waits for on a large graph, whose degrees are as uneven as a real one's."""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.harness import run_brain
from benchmarks.serving import Client, served

REPEATS = 15


def records(nodes: int) -> Iterator[dict[str, str]]:
    chance, repos = random.Random(1), nodes // 100
    for number in range(repos):
        yield {"id": f"repo:{number}", "type": "Repo", "name": f"repo {number}"}
    for number in range(nodes - repos):
        yield {"id": f"activity:{number}", "type": "Activity", "name": f"push {number}"}
        yield {"type": "PART_OF", "from": f"activity:{number}", "to": f"repo:{int(repos * chance.random() ** 4)}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, brain = Path(scratch, "home"), Path(scratch, "brain")
        run_brain(home, "init", brain, "--domain", "studio", "--no-models")
        lines = "".join(f"{json.dumps(record)}\n" for record in records(options.nodes))
        (brain / "raw" / "inbox" / "large.graph.jsonl").write_text(lines, encoding="utf-8")
        report = run_brain(home, "compile", "--brain", brain).result
        print(f"{report['nodes']} nodes, {report['edges']} edges")
        with served(home, brain) as url, closing(Client(url)) as client:
            calls = {
                "opening view": lambda: client.ask("graph/explore", {"limit": 60}),
                "expand the largest hub": lambda: client.ask("graph/explore", {"entity": "repo:0"}),
                "find by name": lambda: client.ask("graph/nodes", q="push 1"),
                "evidence": lambda: client.ask("graph/evidence", id="repo:0"),
            }
            for name, call in calls.items():
                times = []
                for _ in range(REPEATS):
                    started = time.perf_counter()
                    call()
                    times.append(1000 * (time.perf_counter() - started))
                print(f"{name:<24} first {times[0]:6.0f} ms  median {statistics.median(times):5.0f} ms")


if __name__ == "__main__":
    main()
