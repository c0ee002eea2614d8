"""What benchmarks share: passages as files, and the cost of one run of the real program."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAM = Path(sys.executable).with_name("brain")


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    wall_s: float
    peak_mb: float
    result: Any


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_passages(rows: Iterable[dict[str, Any]], folder: Path) -> None:
    """One Markdown file for each row's `id`, `title` and `text`."""
    folder.mkdir(parents=True, exist_ok=True)
    for row in rows:
        (folder / f"{row['id']}.md").write_text(f"# {row['title']}\n\n{row['text']}\n", encoding="utf-8")


def measure(command: Sequence[object], environment: Mapping[str, str] | None = None) -> Cost:
    """Run a program that prints JSON. The cost includes start-up and every worker process."""
    words, started = list(map(str, command)), time.monotonic()
    with subprocess.Popen(words, stdout=subprocess.PIPE, env={**os.environ, **(environment or {})}) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{' '.join(words[:3])} exited with status {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss / 1024, json.loads(output))


def run_brain(home: Path, *args: object) -> Cost:
    return measure([PROGRAM, *args, "--json"], {"BRAIN_HOME": str(home)})


def checkout_environment(python: str) -> dict[str, str]:
    """Keeps this checkout's code from another checkout's interpreter."""
    return {} if python == sys.executable else {"PYTHONPATH": ""}
