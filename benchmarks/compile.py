"""What a cold compile, one edit and a compile with nothing to do cost."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.harness import read_jsonl, run_brain, write_passages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with id, title and text")
    parser.add_argument("--passages", type=int, default=1000)
    parser.add_argument("--models", action="store_true", help="use the default models")
    options = parser.parse_args()
    rows = read_jsonl(options.corpus)[: options.passages]
    with tempfile.TemporaryDirectory() as scratch:
        home, notes, brain = (Path(scratch, name) for name in ("home", "notes", "brain"))
        write_passages(rows, notes)
        run_brain(home, "init", brain, "--source", notes, *([] if options.models else ["--no-models"]))
        costs = {"cold": run_brain(home, "compile", "--brain", brain)}
        write_passages([rows[0] | {"text": "A letter came from Marta Okonedo."}], notes)
        costs["one edit"] = run_brain(home, "compile", "--brain", brain)
        costs["nothing to do"] = run_brain(home, "compile", "--brain", brain)
    print(f"{len(rows)} passages, {costs['cold'].result['nodes']} nodes, {costs['cold'].result['edges']} edges")
    for name, cost in costs.items():
        print(f"{name:<14} {cost.cpu_s:6.1f} CPU s {cost.wall_s:6.1f} s {cost.peak_mb:6.0f} MB")


if __name__ == "__main__":
    main()
