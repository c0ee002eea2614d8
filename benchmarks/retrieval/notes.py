"""Questions about minutes and chats, and whether what answers them comes back within a budget."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.harness import read_jsonl
from benchmarks.retrieval.corpora import Row, compiled
from brain_pipeline import Brain
from brain_pipeline.core.terms import words
from brain_pipeline.search.phrases import has_phrase

BUDGET = 1000
KINDS = ("all", "current", "period", "decision", "current first")
OWN_QUESTIONS = Path(__file__).parents[2] / "training/labels/questions"
DAY = re.compile(r"\d{4}-?\d\d-?\d\d")


@dataclass(frozen=True)
class Notes:
    name: str
    brain: Brain
    questions: list[Row]
    """Of minutes: `kind`, `question`, `as_of`, `gold` (`path`, `needle`). Of a chat: `question`, `turns`."""


def minutes_to_fit_on(minutes: Path, work: Path) -> Iterator[Notes]:
    for labels in sorted(OWN_QUESTIONS.glob("*.jsonl")):
        notes, questions = minutes / labels.stem / "notes", read_jsonl(labels)
        last_day = max(date.fromisoformat(day[0]) for path in notes.rglob("*.md") if (day := DAY.match(path.name)))
        for question in questions:
            question.setdefault("as_of", last_day + timedelta(1))
            for gold in question["gold"]:
                gold["needle"] = (notes / gold["path"]).read_text("utf-8")[gold["char_start"] : gold["char_end"]]
        yield Notes(labels.stem, compiled(work, labels.stem, folders=[notes]), questions)


def minutes_to_measure_on(data: Path, work: Path) -> Iterator[Notes]:
    for team in sorted((data / "notes").iterdir()):
        today = date.fromisoformat(json.loads((team / "source.json").read_bytes())["last_day"]) + timedelta(1)
        questions = [question | {"as_of": today} for question in read_jsonl(team / "questions.jsonl")]
        yield Notes(team.name, compiled(work, team.name, folders=[team / "notes"]), questions)


def chats(data: Path, work: Path) -> Iterator[Notes]:
    """With a file for each sitting."""
    for chat in read_jsonl(data / "conversations/chats.jsonl"):
        name, said = f"chat-{chat['id']}", {turn["id"]: turn["text"] for turn in chat["turns"]}
        (folder := work / f"{name}-sittings").mkdir(parents=True, exist_ok=True)
        for at, turns in groupby(chat["turns"], key=lambda turn: turn["at"]):
            text = "".join(f"{turn['speaker']}: {turn['text']}\n\n" for turn in turns)
            (folder / f"{at[:10]} {at[11:13]}{at[14:16]}.md").write_text(text, encoding="utf-8")
        questions = [each | {"turns": [said[turn] for turn in each["evidence"]]} for each in chat["questions"]]
        yield Notes(name, compiled(work, name, folders=[folder]), questions)


def is_gold(question: Row, path: str, text: str) -> bool:
    return any(gold["path"] == path and has_phrase(text, gold["needle"]) for gold in question["gold"])


def answered(teams: Iterable[Notes], options: Mapping[str, Any]) -> dict[str, float]:
    """The share of all questions, and of each kind, for which a citation holds the sentence that answers."""
    hits = defaultdict(list)
    for team in teams:
        for question in team.questions:
            result = team.brain.query(question["question"], budget=BUDGET, as_of=question["as_of"], **options)
            found = [is_gold(question, citation.path, citation.text) for citation in result.citations]
            hits["all"].append(any(found))
            hits[question["kind"]].append(any(found))
            hits["current first"] += [any(found[:1])] * (question["kind"] == "current")
    return {kind: mean(hits[kind]) for kind in KINDS}


def evidence_recall(conversations: Iterable[Notes], options: Mapping[str, Any]) -> float:
    """A turn is recalled if the citations hold half of its runs of four words."""
    recalls = []
    for chat in conversations:
        results = chat.brain.query_all([each["question"] for each in chat.questions], budget=BUDGET, **options)
        for question, result in zip(chat.questions, results, strict=True):
            shown = set(_runs(" ".join(citation.text for citation in result.citations)))
            recalls.append(mean(mean(run in shown for run in _runs(turn)) >= 0.5 for turn in question["turns"]))
    return mean(recalls)


def _runs(text: str) -> list[tuple[str, ...]]:
    parts = words(text)
    return [tuple(parts[at : at + 4]) for at in range(max(1, len(parts) - 3))]
