"""Whether a brain is as quick after a year of daily compiles as on its first day."""

import argparse
import os
import tempfile
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.corpora import grown
from benchmarks.harness import read_jsonl, run_brain, write_passages
from benchmarks.scale import megabytes_in
from brain_pipeline import Brain

REPEATS = 3


class Trial:
    """The corpus keeps its size, so that only history grows. Each edit is to another document.

    The API compiles on the instance of the trial that was made last.
    """

    def __init__(self, scratch: Path, rows: list[dict]) -> None:
        self.home, self.notes, self.rows, self.edits = scratch / "home", scratch / "notes", rows, count()
        os.environ["BRAIN_HOME"] = str(self.home)
        write_passages(rows, self.notes)
        self.brain = Brain.init(scratch / "brain", sources=[self.notes], models=False)

    def edit(self) -> None:
        row = self.rows[(number := next(self.edits)) % len(self.rows)]
        write_passages([row | {"text": f"{row['text']} Marta Okonedo checked this in round {number}."}], self.notes)

    def compile_days_ago(self, days: int) -> None:
        """In this process, to save a year's start-ups. The scan dates the edit, and so chooses its partition."""
        day = datetime.now(UTC).date() - timedelta(days)
        with patch("brain_pipeline.sources.scan.today", day.isoformat):
            self.brain.compile()

    def measure(self) -> dict[str, float]:
        def cpu_s(*command: str) -> float:
            return run_brain(self.home, *command, "--brain", self.brain.path).cpu_s

        def edited() -> float:
            self.edit()
            return cpu_s("compile")

        commands = {
            "One edit": edited,
            "Nothing to do": lambda: cpu_s("compile"),
            "`query`": lambda: cpu_s("query", "Who directed the film?"),
            "`sql`": lambda: cpu_s("sql", "select count(*) from edges join evidence on subject_id = edge_id"),
        }
        times = {f"{name}, CPU s": median(run() for _ in range(REPEATS)) for name, run in commands.items()}
        return times | {"Brain on disk, MB": megabytes_in(self.brain.path), "Dagster's, MB": megabytes_in(self.home)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with title and text")
    parser.add_argument("--documents", type=int, default=365)
    parser.add_argument("--days", type=int, default=365)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = list(grown(read_jsonl(options.corpus), options.documents))
        old = Trial(Path(scratch, "old"), rows)
        for days in reversed(range(options.days)):
            old.edit()
            old.compile_days_ago(days)
        # A new brain is measured beside the old one, since the machine's load may have changed meanwhile.
        new = Trial(Path(scratch, "new"), rows)
        new.compile_days_ago(0)
        columns = {"Day 1": new.measure(), f"Day {options.days}": old.measure()}
        run_brain(old.home, "gc", "--brain", old.brain.path)
        columns["After `gc`"] = old.measure()
    print(f"| | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in columns["Day 1"]:
        print(f"| {name} | {' | '.join(f'{round(column[name], 2):,}' for column in columns.values())} |")


if __name__ == "__main__":
    main()
