"""How a cold compile, one edit and a compile with nothing to do grow with the corpus."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.corpora import grown
from benchmarks.harness import Cost, checkout_environment, measure, read_jsonl, write_passages

EDITS = 3


class Trial:
    """One checkout's brain of the notes, with the cost of each of its compiles."""

    def __init__(self, python: str, folder: Path, notes: Path, models: bool) -> None:
        self._python, self._folder = python, folder
        self._run("init", folder / "brain", "--source", notes, *([] if models else ["--no-models"]))
        self.cold, self.disk_mb = self.compile(), megabytes_in(folder / "brain")
        self.edits: list[Cost] = []
        self.idles: list[Cost] = []

    def compile(self) -> Cost:
        return self._run("compile", "--brain", self._folder / "brain")

    def figures(self) -> dict[str, float]:
        return {
            "Nodes": self.cold.result["nodes"],
            "Edges": self.cold.result["edges"],
            "Disk, MB": self.disk_mb,
            **summary("Cold", [self.cold]),
            **summary("One edit", self.edits),
            "Nothing to do, CPU s": median(cost.cpu_s for cost in self.idles),
        }

    def _run(self, *arguments: object) -> Cost:
        environment = checkout_environment(self._python) | {"BRAIN_HOME": str(self._folder / "home")}
        return measure([Path(self._python).with_name("brain"), *arguments, "--json"], environment)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="JSON Lines with title and text")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--models", action="store_true", help="use the default models")
    parser.add_argument("--beside", metavar="PYTHON", help="the interpreter of another checkout's environment")
    options = parser.parse_args()
    rows = [row for path in options.corpora for row in read_jsonl(path)]
    pythons = {"": sys.executable} | ({", the other": options.beside} if options.beside else {})
    columns = {}
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            trials = in_turns(list(pythons.values()), Path(scratch), list(grown(rows, size)), options.models)
        columns |= {f"{size:,}{name}": trial.figures() for name, trial in zip(pythons, trials, strict=True)}
    print(f"| Documents | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in next(iter(columns.values())):
        figures = [column[name] for column in columns.values()]
        print(f"| {name} | {' | '.join(f'{n:,}' if isinstance(n, int) else f'{n:,.1f}' for n in figures)} |")


def in_turns(pythons: list[str], scratch: Path, rows: list[dict[str, Any]], models: bool) -> list[Trial]:
    """The checkouts take turns, since the machine's speed changes from one minute to the next."""
    write_passages(rows, notes := scratch / "notes")
    trials = [Trial(python, scratch / str(number), notes, models) for number, python in enumerate(pythons)]
    for row in rows[:EDITS]:
        write_passages([row | {"text": "A letter came from Marta Okonedo in London."}], notes)
        for trial in trials:
            trial.edits.append(trial.compile())
            trial.idles.append(trial.compile())
    return trials


def summary(name: str, costs: list[Cost]) -> dict[str, float]:
    return {
        f"{name}, CPU s": median(cost.cpu_s for cost in costs),
        f"{name}, s": median(cost.wall_s for cost in costs),
        f"{name}, peak MB": round(max(cost.peak_mb for cost in costs)),
    }


def megabytes_in(folder: Path) -> int:
    """A file with several hard links counts once."""
    sizes = {status.st_ino: status.st_size for status in (path.stat() for path in folder.rglob("*"))}
    return round(sum(sizes.values()) / 2**20)


if __name__ == "__main__":
    main()
