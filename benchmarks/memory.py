"""Times adding, learning and recalling a year of generated events: `python -m benchmarks.memory [EVENTS]`."""

import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from brain_pipeline import Brain

WORDS = [f"{a}{b}{c}" for a in ("ka", "lo", "mi", "su", "te") for b in "bdgklmnprstv" for c in ("an", "el", "ir", "os")]
OPENINGS = {"conversation": ("", "", "", "We decided to use ", "Remember this: "), "commit": ("Fix ",), "task": ("",)}


def generated_events(count: int, chance: random.Random) -> Iterator[dict[str, Any]]:
    """Ten people on five repositories."""
    now = datetime.now(UTC)
    for number in range(count):
        source = chance.choice(list(OPENINGS))
        yield {
            "source": source,
            "ref": str(number),
            "action": chance.choice(("created", "created", "completed")),
            "at": now - timedelta(days=chance.uniform(0, 365)),
            "text": chance.choice(OPENINGS[source]) + " ".join(chance.sample(WORDS, 10)),
            "actor": chance.choice(WORDS[:10]).title(),
            "entities": [f"repo:{chance.choice(WORDS[-5:])}"],
            "tags": chance.sample(WORDS[:40], 1),
        }


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main(count: int) -> None:
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BRAIN_HOME"] = str(Path(folder, "home"))
        brain = Brain.init(Path(folder, "brain"), models=False)
        print(f"add {count:,} events: {cpu_seconds(lambda: brain.add_events(generated_events(count, chance))):.1f} s")
        print(f"learn them: {cpu_seconds(brain.learn):.1f} s, giving {brain.memory_counts().by_kind}")
        print(f"learn with nothing to do: {cpu_seconds(brain.learn):.2f} s")
        for name, call in (("remember", brain.remember), ("recall", brain.recall)):
            times = [cpu_seconds(lambda call=call: call(" ".join(chance.sample(WORDS, 6)))) for _ in range(21)]
            print(f"{name}, median: {statistics.median(times) * 1000:.0f} ms; the first: {times[0] * 1000:.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000)
