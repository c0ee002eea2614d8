"""What each view of the dashboard waits for on a large brain: a graph with uneven degrees, and years of minutes."""

import argparse
import json
import random
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import date, timedelta
from itertools import count
from pathlib import Path

from benchmarks.harness import run_brain
from benchmarks.serving import Client
from brain_pipeline import Brain
from brain_pipeline.server.guard import Access
from brain_pipeline.server.web_server import WebServer

TARGET_MS = 200
REPEATS = 7
MEETINGS = 250
FIRST_DAY = date(2021, 1, 4)
PEOPLE = [f"{first} {last}" for first in ("Nora", "Ilka", "Tomas", "Ada") for last in ("Quill", "Varga", "Okonedo")]
THINGS = ("billing", "search", "backups", "onboarding", "invoices", "alerts", "exports", "pricing", "logging", "hiring")
PARTS = ("queue", "schema", "budget", "manual", "contract", "report", "schedule", "survey", "licence", "archive")


def records(nodes: int) -> Iterator[dict[str, str]]:
    chance, repos = random.Random(1), nodes // 100
    for number in range(repos):
        yield {"id": f"repo:{number}", "type": "Repo", "name": f"repo {number}"}
    for number in range(nodes - repos):
        yield {"id": f"activity:{number}", "type": "Activity", "name": f"push {number}"}
        yield {"type": "PART_OF", "from": f"activity:{number}", "to": f"repo:{int(repos * chance.random() ** 4)}"}


def minutes(day: date, chance: random.Random) -> str:
    lines = [f"# Weekly meeting {day}", "", "## Present", "", *(f"- {name}" for name in PEOPLE)]
    for thing in chance.sample(THINGS, 5):
        speaker, owner = chance.sample(PEOPLE, 2)
        part, number = chance.choice(PARTS), chance.randrange(1000)
        lines += [
            f"\n## {thing.capitalize()}\n",
            f"- {speaker}: the {thing} {part} was slow again, and {number} customers wrote to us.",
            f"- Decision: the {thing} {part} moves to cluster {number}.",
            f"- [ ] {owner} to review {part} {number} of {thing} by {day + timedelta(14)}",
        ]
    return "\n".join(lines) + "\n"


def build(home: Path, brain: Path, nodes: int) -> None:
    run_brain(home, "init", brain, "--domain", "studio", "--no-models")
    inbox, chance = brain / "raw" / "inbox", random.Random(1)
    people = ({"id": f"person:{name.lower().replace(' ', '-')}", "type": "Person", "name": name} for name in PEOPLE)
    lines = "".join(f"{json.dumps(record)}\n" for record in (*records(nodes), *people))
    (inbox / "large.graph.jsonl").write_text(lines, encoding="utf-8")
    for day in (FIRST_DAY + timedelta(weeks=week) for week in range(MEETINGS)):
        (inbox / f"{day}.md").write_text(minutes(day, chance), encoding="utf-8")
    run_brain(home, "compile", "--brain", brain)


@contextmanager
def served(brain: Path) -> Iterator[Client]:
    """The server runs in this process, so that its CPU time can be read."""
    server = WebServer(Brain(brain), Access(), "127.0.0.1", 0)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        with closing(Client(server.url)) as client:
            while client.ask("status")["models_loading"]:
                time.sleep(0.5)
            yield client
    finally:
        server.stop()
        thread.join()


def views(client: Client) -> dict[str, Callable[[], object]]:
    """All the requests that each view makes. Each "as of" day is a new one, since the server keeps the last."""
    ask, person, then = client.ask, PEOPLE[0], FIRST_DAY + timedelta(weeks=MEETINGS // 2)
    days = (then + timedelta(number) for number in count())
    types = ",".join(ask("overview")["node_types"])
    return {
        "Brief": lambda: (ask("brief"), ask("statements", status="due"), ask("statements", status="overdue", limit=1)),
        "Ledger": lambda: ask("statements", limit=30),
        "Ledger, by topic and owner": lambda: ask("statements", about="billing", owner=person, limit=30),
        "Ledger, as of a day": lambda: ask("statements", asOf=next(days), limit=30),
        "Search": lambda: ask("query", q="why was the billing queue slow", k=15, highlight=True),
        "Search, as of a day": lambda: ask("query", q="billing queue", k=15, highlight=True, asOf=next(days)),
        "Reader": lambda: ask("source", id=f"{then}.md", quote="Decision", limit=150, annotate=True),
        "Pages": lambda: ask("graph/nodes", type=types, limit=48),
        "Pages, by name": lambda: ask("graph/nodes", q="push 1", limit=48),
        "A person's page": lambda: (ask("page", id=person, elements=True), ask("corrections", limit=1)),
        "The largest hub's page": lambda: (ask("page", id="repo:0", elements=True), ask("corrections", limit=1)),
        "History": lambda: ask("history", id=person, limit=15),
        "Graph": lambda: ask("graph/explore", {"limit": 60}),
        "Graph, as of a day": lambda: ask("graph/explore", {"limit": 60, "asOf": str(next(days))}),
        "Graph, at the largest hub": lambda: (
            ask("graph/explore", {"entity": "repo:0"}),
            ask("graph/evidence", id="repo:0", limit=5),
        ),
        "Sources": lambda: ask("sources", limit=40),
        "Findings": lambda: ask("lint", limit=25),
        "Overview": lambda: (ask("overview"), ask("status")),
        "Timeline": lambda: ask("timeline", limit=7, perDay=8),
    }


def timed(view: Callable[[], object]) -> tuple[float, float]:
    """CPU and elapsed milliseconds."""
    cpu, wall = time.process_time(), time.perf_counter()
    view()
    return 1000 * (time.process_time() - cpu), 1000 * (time.perf_counter() - wall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder in which the brain is built once, and found again")
    options, slow = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        brain = options.keep or Path(scratch, "brain")
        if not Brain.exists(brain):
            build(Path(scratch, "home"), brain, options.nodes)
        with served(brain) as client:
            size, statements = client.ask("overview"), client.ask("statements", status="all")["total"]
            print(f"{size['nodes']} nodes, {size['edges']} edges, {statements} decisions and tasks")
            for name, view in views(client).items():
                (first, _), *later = (timed(view) for _ in range(1 + REPEATS))
                cpu, wall = map(statistics.median, zip(*later, strict=True))
                print(f"{name:<28} CPU: first {first:5.0f} ms, median {cpu:4.0f} ms; elapsed: median {wall:4.0f} ms")
                slow += [name] * (cpu > TARGET_MS)
    if slow:
        raise SystemExit(f"slower than {TARGET_MS} ms: {'; '.join(slow)}")


if __name__ == "__main__":
    main()
