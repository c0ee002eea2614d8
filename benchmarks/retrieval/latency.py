"""The time of a warm question in a brain of 10,000 documents with vectors: teams' minutes, and the sets' passages."""

import shutil
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.harness import read_jsonl
from benchmarks.retrieval.corpora import NAMES, compiled
from brain_pipeline import Brain

DOCUMENTS = 10_000
QUESTIONS_PER_SET = 20
HEADER = ("Questions", "Options", "Median, CPU ms", "95th percentile", "Median, wall ms", "95th percentile")


def pooled_brain(data: Path, work: Path) -> Brain:
    for team in (data / "notes").iterdir():
        shutil.copytree(team / "notes", work / "all-minutes" / team.name, dirs_exist_ok=True)
    minutes = sum(path.is_file() for path in (work / "all-minutes").rglob("*"))
    passages = [
        passage | {"id": f"{name}-{passage['id']}"}
        for name in NAMES
        for passage in read_jsonl(data / name / "corpus.jsonl")
    ]
    return compiled(work, "pooled", passages[: DOCUMENTS - minutes], [work / "all-minutes"])


def latencies(data: Path, work: Path) -> Iterator[Sequence[str]]:
    """Rows under `HEADER`. Each question is asked once in a row, and its time includes embedding it."""
    brain, file = pooled_brain(data, work), "questions.jsonl"
    kinds = {
        "passages": [row for name in NAMES for row in read_jsonl(data / name / file)[:QUESTIONS_PER_SET]],
        "minutes": [row for team in sorted((data / "notes").iterdir()) for row in read_jsonl(team / file)],
    }
    brain.query("warm up")
    for kind, rows in kinds.items():
        for options in ({"k": 5}, {"budget": 1000}):
            cpu, wall = zip(*(_milliseconds(brain, row["question"], options) for row in rows), strict=True)
            figures = (statistics.quantiles(times, n=20)[at] for times in (cpu, wall) for at in (9, 18))
            yield f"{len(rows)} about {kind}", str(options), *(f"{each:.1f}" for each in figures)


def _milliseconds(brain: Brain, question: str, options: dict[str, Any]) -> tuple[float, float]:
    cpu, wall = time.process_time(), time.perf_counter()
    brain.query(question, **options)
    return 1000 * (time.process_time() - cpu), 1000 * (time.perf_counter() - wall)
