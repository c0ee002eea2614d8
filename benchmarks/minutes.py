"""On a large folder of minutes: how soon a first compile is useful, and what an edit costs without models."""

import argparse
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import PROGRAM, run_brain
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.lake.receipts import Receipt
from brain_pipeline.lake.store import Lake
from brain_pipeline.lake.tables import Tables

EDITS = 3


def outputs(brain: BrainFolder) -> Iterator[tuple[str, Callable[[], object]]]:
    """In the order in which they come. The first needs a snapshot, which names the sources' pages."""
    yield "Keyword search", Receipt(brain, "search_index").snapshot_id
    tables = Tables(lake := Lake(brain.lake), lake.head())
    paths = tables["wiki_pages"].join(tables["sources"], on="canonical_id", how="semi")["path"].to_list()
    yield f"The {len(paths):,} sources' pages", lambda: all((brain.vault / path).exists() for path in paths)
    yield "The whole wiki", Receipt(brain, "wiki_pages").snapshot_id


def first_outputs(notes: Path, scratch: Path) -> None:
    """The compile, with the default models, is stopped once it has made all three."""
    home, folder = scratch / "home", scratch / "first"
    run_brain(home, "init", folder, "--source", notes)
    brain, started = BrainFolder.open(folder), time.monotonic()
    command = [PROGRAM, "compile", "--brain", folder]
    with subprocess.Popen(command, env=os.environ | {"BRAIN_HOME": str(home)}, stderr=subprocess.DEVNULL) as process:
        for label, is_made in outputs(brain):
            while not is_made():
                if process.poll() is not None:
                    raise SystemExit(f"the compile ended with status {process.returncode} before this: {label}")
                time.sleep(0.2)
            print(f"{label} after {time.monotonic() - started:.0f} s")
        process.send_signal(signal.SIGINT)


def edit_cost(notes: Path, scratch: Path) -> None:
    home, folder, copy = scratch / "home", scratch / "edited", shutil.copytree(notes, scratch / "notes")
    dated = sorted((day[0], file) for file in copy.rglob("*.md") if (day := re.search(r"\d{4}-\d\d-\d\d", file.name)))
    latest = {file: file.read_bytes() for _, file in dated[-EDITS:]}
    if not latest:
        raise SystemExit(f"no file in {notes} has a day such as 2026-03-02 in its name, so none can be the new meeting")
    for file in latest:
        file.unlink()
    run_brain(home, "init", folder, "--source", copy, "--no-models")
    run_brain(home, "compile", "--brain", folder)
    costs = []
    for file, content in latest.items():
        file.write_bytes(content)
        costs.append(run_brain(home, "compile", "--brain", folder).cpu_s)
    print(f"A new meeting, without models: {median(costs):.1f} CPU s")
    files, costs = sorted(copy.rglob("*.md")), []
    for number in range(EDITS):
        with files[number * len(files) // EDITS].open("a", encoding="utf-8") as file:
            file.write(f"\n- Marta Okonedo will send the lease for room {number}.\n")
        costs.append(run_brain(home, "compile", "--brain", folder).cpu_s)
    print(f"One added line, without models: {median(costs):.1f} CPU s")


def main() -> None:
    parts = {"first": first_outputs, "edit": edit_cost}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path, help="a folder of Markdown files, which is only read")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    files = list(options.notes.rglob("*.md"))
    print(f"{len(files):,} files, {sum(len(file.read_bytes().split()) for file in files):,} words")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.parts:
            parts[name](options.notes.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
