"""How a cold compile, one edit and a compile with nothing to do grow with the corpus."""

import argparse
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.corpora import grown
from benchmarks.harness import Cost, read_jsonl, run_brain, write_passages

EDITS = 3
STAGE_WORTH_A_ROW_S = 0.3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="JSON Lines with title and text")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--models", action="store_true", help="use the default models")
    options = parser.parse_args()
    rows = [row for path in options.corpora for row in read_jsonl(path)]
    columns = []
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(measure(Path(scratch), list(grown(rows, size)), options.models))
    print(f"| Documents | {' | '.join(f'{size:,}' for size in options.sizes)} |\n|---|{'--:|' * len(columns)}")
    for name in columns[-1]:
        figures = [column[name] for column in columns]
        if "`" not in name or max(figures) >= STAGE_WORTH_A_ROW_S:
            print(f"| {name} | {' | '.join(f'{n:,}' if isinstance(n, int) else f'{n:,.1f}' for n in figures)} |")


def measure(scratch: Path, rows: list[dict[str, Any]], models: bool) -> dict[str, float]:
    home, notes, brain = (scratch / name for name in ("home", "notes", "brain"))
    write_passages(rows, notes)
    run_brain(home, "init", brain, "--source", notes, *([] if models else ["--no-models"]))
    cold, edits, idles = run_brain(home, "compile", "--brain", brain), [], []
    disk_mb, stages = megabytes_in(brain), seconds_by_asset(home)
    for row in rows[:EDITS]:
        write_passages([row | {"text": "A letter came from Marta Okonedo in London."}], notes)
        edits.append(run_brain(home, "compile", "--brain", brain))
        idles.append(run_brain(home, "compile", "--brain", brain))
    return {
        "Nodes": cold.result["nodes"],
        "Edges": cold.result["edges"],
        "Disk, MB": disk_mb,
        **summary("Cold", [cold]),
        **summary("One edit", edits),
        "Nothing to do, CPU s": median(cost.cpu_s for cost in idles),
        **{f"Cold, `{asset}`, s": seconds for asset, seconds in stages.items()},
    }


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


def seconds_by_asset(home: Path) -> dict[str, float]:
    """The elapsed times that Dagster recorded."""
    from brain_pipeline.resources.instance import open_instance

    with open_instance(home) as instance:
        steps = [step for run in instance.get_runs() for step in instance.get_run_step_stats(run.run_id)]
    steps.sort(key=lambda step: step.start_time)
    return {step.step_key.removeprefix("make_"): step.end_time - step.start_time for step in steps}


if __name__ == "__main__":
    main()
