"""Joins the labels in `labels/statements/` to the sentences that the product makes of the same files."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from brain_pipeline.schema.documents import Chunk
from brain_pipeline.statements.candidates import Candidate, candidates, message_candidates
from training.shared import markdown_chunks

LABELS = Path(__file__).parent / "labels" / "statements"
WRITTEN = "written"
LOOK_AHEAD_WORDS = 400

_WORD = re.compile(r"[^\W_]+")
_LINK_TARGET = re.compile(r"(?<=\])\([^)\s]+\)")


@dataclass
class Example:
    team: str
    candidate: Candidate
    labels: list[dict[str, Any]] = field(default_factory=list)
    """Each has a `kind` and whether it is `sure`. A label that covers two sentences is in both."""


def examples(minutes: Path) -> list[Example]:
    """`minutes` has a folder for each team of `sources.json`, with its files in `notes/`."""
    teams = json.loads((LABELS / "sources.json").read_text())
    return [*(each for team in teams for each in _of_team(minutes, team)), *_written(), *_written_minutes()]


def _rows(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (LABELS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def _written() -> Iterator[Example]:
    """A message is labelled as a whole, so one of several sentences serves only if it states nothing."""
    for row in _rows(WRITTEN):
        found, is_stated = message_candidates(row["text"]), row["kind"] in ("decision", "task")
        for each in found if len(found) == 1 or not is_stated else ():
            yield Example(WRITTEN, each, [{"kind": row["kind"], "sure": True}])


def _written_minutes() -> Iterator[Example]:
    """Each is read as an item under a topic."""
    for row in _rows("written_minutes"):
        *_, candidate = candidates(_chunks(f"- A topic of this meeting\n  - {row['text']}"))
        yield Example(WRITTEN, candidate, [{"kind": row["kind"], "sure": True}])


def _chunks(text: str) -> list[Chunk]:
    return [Chunk("", each.locator, each.text, "", each.sentences, each.marks) for each in markdown_chunks(text)]


def _of_team(minutes: Path, team: str) -> Iterator[Example]:
    for row in _rows(team):
        data = (path := minutes / team / "notes" / row["path"]).read_bytes()
        if hashlib.sha256(data).hexdigest() != row["sha256"]:
            raise SystemExit(f"{path} is not the file that was labelled. Fetch the commit that sources.json names.")
        text = data.decode()
        chunks = _chunks(text)
        places = _places_in_file(text, chunks)
        for label in row["labels"]:
            label["words"] = len(_WORD.findall(_LINK_TARGET.sub("", text[label["start"] : label["end"]])))
            label["owner_name"] = label["owner"] and text[slice(*label["owner"])]
        for candidate in candidates(chunks):
            own = places.get((id(candidate.line.chunk), candidate.span[0]), [])
            yield Example(team, candidate, [label for label in row["labels"] if _covers(label, own)])


def _covers(label: dict[str, Any], places: list[int]) -> bool:
    inside = sum(label["start"] <= place < label["end"] for place in places)
    return inside > 0 and 2 * inside >= min(len(places), label["words"])


def _places_in_file(text: str, chunks: list[Chunk]) -> dict[tuple[int, int], list[int]]:
    """Where each sentence's words stand in the file. Parsing drops markup, and keeps the words in their order."""
    in_file = list(_WORD.finditer(_LINK_TARGET.sub(lambda found: " " * len(found[0]), text)))
    spelled, at, places = [found[0] for found in in_file], 0, {}
    for chunk in chunks:
        for kind, start, end, _ in chunk.sentences:
            places[id(chunk), start] = own = []
            for word in _WORD.findall(chunk.text[start:end]) if kind != "row" else ():
                if word in (ahead := spelled[at : at + LOOK_AHEAD_WORDS]):
                    at += ahead.index(word) + 1
                    own.append(in_file[at - 1].start())
    return places
