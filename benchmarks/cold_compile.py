"""The words that a first compile with the default models reads in a CPU second, beside another checkout's.

python -m benchmarks.cold_compile minutes/ --beside ../released/.venv/bin/python
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import checkout_environment, measure


def compile_cpu_s(python: str, notes: Path, folder: Path) -> float:
    command = [Path(python).with_name("brain"), "compile", "--source", notes, "--brain", folder, "--json"]
    return measure(command, checkout_environment(python) | {"BRAIN_HOME": f"{folder}-home"}).cpu_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("notes", type=Path, help="a folder of Markdown files")
    parser.add_argument("--beside", metavar="PYTHON", help="the interpreter of another checkout's environment")
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    words = sum(len(file.read_text(encoding="utf-8").split()) for file in options.notes.rglob("*.md"))
    pythons = {"this checkout": sys.executable} | ({"the other": options.beside} if options.beside else {})
    costs: dict[str, list[float]] = {name: [] for name in pythons}
    print("Each checkout must have compiled once before, or fetching and converting its models is counted.")
    with tempfile.TemporaryDirectory() as scratch:
        for repeat in range(options.repeats):
            for number, (name, python) in enumerate(pythons.items()):
                costs[name].append(
                    compile_cpu_s(python, options.notes.resolve(), Path(scratch, f"brain-{repeat}-{number}"))
                )
    for name, cpu_s in costs.items():
        median = statistics.median(cpu_s)
        print(f"{name:<14} {words:,} words in {median:.1f} CPU s: {words / median:,.0f} a second")


if __name__ == "__main__":
    main()
