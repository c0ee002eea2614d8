"""Joins the labels in `labels/statements/` to the sentences that the product makes of the same files."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from brain_pipeline.schema.documents import Chunk
from brain_pipeline.statements.candidates import Candidate, candidates, message_candidates
from training.shared import markdown_chunks

LABELS = Path(__file__).parent / "labels" / "statements"
SAMPLED = LABELS / "sampled"
WRITTEN, MAIL = "written", "mail"
KINDS = {"d": "decision", "r": "reversal", "t": "task", "f": "done"}
NEAR_WORDS, LOOK_AHEAD_WORDS = 12, 2000

_WORD = re.compile(r"[^\W_]+")
_LINK_TARGET = re.compile(r"(?<=\])\([^)\s]+\)")


@dataclass
class Example:
    origin: str
    """The organisation whose minutes it is from, `MAIL` or `WRITTEN`."""
    candidate: Candidate
    labels: list[dict[str, Any]] = field(default_factory=list)
    """Each has a `kind` and whether it is `sure`. A label that covers two sentences is in both."""
    is_sampled: bool = False
    """Only the likelier sentences of its file were read, and only for decisions and tasks."""


def examples(folder: Path) -> list[Example]:
    """`folder` has one for each entry of the two `sources.json`, with its files in `notes/`."""
    listed = [*_written(), *_written_minutes(), *_written_notes()]
    for labels in (LABELS, SAMPLED):
        for team, source in _sources(labels).items():
            for row in _rows(labels / team):
                text = _labelled_text(folder / team / "notes" / row["path"], row["sha256"])
                if team == MAIL:
                    listed += _mail(text, row["labels"])
                else:
                    listed += _note(_organisation(source), text, row["labels"], labels == SAMPLED)
    return listed + _picked(folder)


def _picked(folder: Path) -> list[Example]:
    """Single sentences of further files, of which an earlier fit was unsure. No other sentence of theirs was read."""
    sources, listed = _sources(LABELS) | _sources(SAMPLED), []
    for row in _rows(LABELS / "picked"):
        text = _labelled_text(folder / row["team"] / "notes" / row["path"], row["sha256"])
        found = _note(_organisation(sources[row["team"]]), text, row["labels"], is_sampled=True)
        listed += (each for each in found if each.labels)
    return listed


def _sources(labels: Path) -> dict[str, dict[str, str]]:
    return json.loads((labels / "sources.json").read_text(encoding="utf-8"))


def _organisation(source: dict[str, str]) -> str:
    return source["repo"].partition("/")[0]


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()]


def _labelled_text(path: Path, sha256: str) -> str:
    if hashlib.sha256(data := path.read_bytes()).hexdigest() != sha256:
        raise SystemExit(f"{path} is not the file that was labelled. Fetch the commit that sources.json names.")
    return data.decode()


def _mail(text: str, labels: list[dict[str, Any]]) -> Iterator[Example]:
    """The file has a sentence on each line. Those that were read and state nothing have the kind `none`."""
    for label in labels:
        if len(found := message_candidates(text[label["start"] : label["end"]])) == 1:
            yield Example(MAIL, found[0], [label], is_sampled=True)


def _written() -> Iterator[Example]:
    """A message is labelled as a whole, so one of several sentences serves only if it states nothing."""
    for row in _rows(LABELS / WRITTEN):
        found, is_stated = message_candidates(row["text"]), row["kind"] in ("decision", "task")
        for each in found if len(found) == 1 or not is_stated else ():
            yield Example(WRITTEN, each, [{"kind": row["kind"], "sure": True}])


def _written_minutes() -> Iterator[Example]:
    """Each is read as an item under a topic."""
    for row in _rows(LABELS / "written_minutes"):
        *_, candidate = candidates(_chunks(f"- A topic of this meeting\n  - {row['text']}"))
        yield Example(WRITTEN, candidate, [{"kind": row["kind"], "sure": True}])


def _written_notes() -> Iterator[Example]:
    """The file's first lines explain its form."""
    for note in (LABELS / "written_notes.txt").read_text(encoding="utf-8").split("\n===\n")[1:]:
        text, labels = "", []
        for line in note.splitlines():
            letter, _, said = line.rpartition("|")
            if letter:
                span = {"start": len(text), "end": len(text) + len(said)}
                labels.append({"kind": KINDS[letter.lower()], "sure": letter.isupper(), **span})
            text += f"{said}\n"
        yield from _note(WRITTEN, text, labels)


def _chunks(text: str) -> list[Chunk]:
    return [Chunk("", each.locator, each.text, "", each.sentences, each.marks) for each in markdown_chunks(text)]


def _note(origin: str, text: str, labels: list[dict[str, Any]], is_sampled: bool = False) -> Iterator[Example]:
    chunks = _chunks(text)
    places = _places_in_file(text, chunks)
    for label in labels:
        label["words"] = len(_WORD.findall(_LINK_TARGET.sub("", text[label["start"] : label["end"]])))
    for candidate in candidates(chunks):
        own = places.get((id(candidate.line.chunk), candidate.span[0]), [])
        yield Example(origin, candidate, [label for label in labels if _covers(label, own)], is_sampled)


def _covers(label: dict[str, Any], places: list[int]) -> bool:
    inside = sum(label["start"] <= place < label["end"] for place in places)
    return inside > 0 and 2 * inside >= min(len(places), label["words"])


def _places_in_file(text: str, chunks: list[Chunk]) -> dict[tuple[int, int], list[int]]:
    """Where each sentence's words stand in the file. Parsing drops markup, and keeps the words in their order."""
    in_file = list(_WORD.finditer(_LINK_TARGET.sub(lambda found: " " * len(found[0]), text)))
    spelled, at, places = [found[0] for found in in_file], 0, defaultdict(list)
    parsed = [
        ((id(chunk), start), word)
        for chunk in chunks
        for kind, start, end, _ in chunk.sentences
        for word in (_WORD.findall(chunk.text[start:end]) if kind != "row" else ())
    ]
    for number, (sentence, word) in enumerate(parsed):
        following = [later for _, later in parsed[number + 1 : number + 3]]
        for place in range(at, min(at + LOOK_AHEAD_WORDS, len(spelled))):
            # A far match needs the next words too, or one word that the file spells otherwise would lose all the rest.
            if spelled[place] == word and (place - at < NEAR_WORDS or spelled[place + 1 : place + 3] == following):
                places[sentence].append(in_file[place].start())
                at = place + 1
                break
    return places
