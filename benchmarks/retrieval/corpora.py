"""Question sets, each with its corpus compiled into a brain that is kept for the next run."""

import argparse
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import read_jsonl
from brain_pipeline import Brain
from brain_pipeline.api.setup import NO_MODELS
from brain_pipeline.config.sections.search import ENGLISH_EMBEDDER

NAMES = ("2wiki", "musique", "hotpotqa", "scifact")
FITTED, HELD_OUT = slice(0, None, 2), slice(1, None, 2)
Row = dict[str, Any]


@dataclass(frozen=True)
class QuestionSet:
    name: str
    has_titles: bool
    brain: Brain
    questions: list[Row]

    @property
    def for_fitting(self) -> list[Row]:
        return self.questions[FITTED]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder for each set, with corpus.jsonl and questions.jsonl")
    parser.add_argument("work", type=Path, help="where the brains are kept, so that nothing is embedded twice")
    parser.add_argument("--sets", nargs="+", default=NAMES)
    return parser


def question_sets(options: argparse.Namespace) -> Iterator[QuestionSet]:
    for has_titles in (True, False):
        for name in options.sets:
            passages = read_jsonl(options.data / name / "corpus.jsonl")
            brain = compiled(options.work, name if has_titles else f"{name}-untitled", passages, has_titles=has_titles)
            yield QuestionSet(name, has_titles, brain, read_jsonl(options.data / name / "questions.jsonl"))


def compiled(work: Path, name: str, passages: Sequence[Row], *, has_titles: bool = True) -> Brain:
    """A brain with a file for each passage, the default embedder, and a graph that the rules alone extract."""
    os.environ["BRAIN_HOME"] = str(work.absolute() / "home")
    folder = work.absolute() / name
    if not Brain.exists(folder):
        Brain.init(folder, settings=NO_MODELS | {"search.embedder": ENGLISH_EMBEDDER})
        # The brains share one store of vectors, since the pooled one has the others' passages.
        (shared := work.absolute() / "cache").mkdir(exist_ok=True)
        (folder / "cache").symlink_to(shared, target_is_directory=True)
        for passage in passages:
            heading = f"# {passage['title']}\n\n" if has_titles else ""
            (folder / "raw/inbox" / f"{passage['id']}.md").write_text(f"{heading}{passage['text']}\n", encoding="utf-8")
    brain = Brain(folder)
    if failures := brain.compile().failed_projections:
        raise SystemExit(f"{name} did not compile: {failures}")
    return brain
