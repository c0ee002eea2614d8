"""Question sets, each with its corpus compiled into a brain that is kept for the next run."""

import argparse
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.harness import read_jsonl
from brain_pipeline import Brain
from brain_pipeline.api.setup import NO_MODELS
from brain_pipeline.config.sections.search import ENGLISH_EMBEDDER, SearchSection
from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.engine import Request
from brain_pipeline.search.live import LiveCorpus

NAMES = ("2wiki", "musique", "musique-2", "hotpotqa", "hotpotqa-2", "scifact")
ALSO_UNTITLED = ("musique", "hotpotqa")
"""Notes seldom have a title that names their subject."""
Row = dict[str, Any]


@dataclass(frozen=True)
class QuestionSet:
    name: str
    brain: Brain
    rows: list[Row]

    @cached_property
    def corpus(self) -> Corpus:
        return LiveCorpus(self.brain.path).view().corpus

    @cached_property
    def questions(self) -> list[tuple[str, list[int]]]:
        """Each with the numbers of its gold sources."""
        numbers = self.corpus.compiled.sources.paths.positions()
        return [(row["question"], [numbers[f"{gold}.md"] for gold in row["gold"]]) for row in self.rows]

    def request(self, **options: Any) -> Request:
        return Request(5, datetime.now(UTC).date(), min_similarity=SearchSection().min_similarity, **options)


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder for each set, with corpus.jsonl and questions.jsonl")
    parser.add_argument("work", type=Path, help="where the brains are kept, so that nothing is embedded twice")
    return parser


def question_sets(data: Path, work: Path) -> Iterator[QuestionSet]:
    for names, suffix in ((NAMES, ""), (ALSO_UNTITLED, "-untitled")):
        for name in names:
            brain = compiled(work, name + suffix, read_jsonl(data / name / "corpus.jsonl"), has_titles=not suffix)
            yield QuestionSet(name + suffix, brain, read_jsonl(data / name / "questions.jsonl"))


def compiled(
    work: Path, name: str, passages: Sequence[Row] = (), folders: Sequence[Path] = (), *, has_titles: bool = True
) -> Brain:
    """A brain of some folders and a file for each passage, with the default embedder and the rules' graph."""
    os.environ["BRAIN_HOME"] = str(work.absolute() / "home")
    folder = work.absolute() / name
    if not Brain.exists(folder):
        sources = [each.absolute() for each in folders]
        Brain.init(folder, sources=sources, settings=NO_MODELS | {"search.embedder": ENGLISH_EMBEDDER})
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
