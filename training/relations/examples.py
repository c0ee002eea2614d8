"""Labelled text from Re-DocRED, FewRel and public minutes, in one form."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchmarks.extraction import PROPERTIES, read_documents
from brain_pipeline.core.hashing import digest
from brain_pipeline.models.relations.pairs import subject_line
from training.shared import markdown_chunks

# The Wikidata properties that mean each of the head's classes. A minus turns one round.
CLASSES = PROPERTIES | {
    "ATTENDED": "",
    "RELATED_TO:studied at": "P69",
    "RELATED_TO:lives in": "P551",
    "RELATED_TO:died in": "P20",
    "RELATED_TO:acts in": "-P161",
    "RELATED_TO:owns": "-P127",
}
DOCUMENTS_FOR_MEASURING = 100
FEWREL_OF_A_CLASS, FEWREL_OF_ANOTHER_RELATION = 300, 40
MINUTES = """conda electron-ecosystem electron-releases hyperledger kubernetes-docs rust-council spdx-legal
    spdx-outreach""".split()
CHUNKS_OF_A_TEAM = 110


class Mention(NamedTuple):
    start: int
    end: int
    entity: int


class Fact(NamedTuple):
    relation: str
    start: int
    end: int
    """Both ends are entities."""


@dataclass
class Example:
    text: str
    mentions: list[Mention] = field(default_factory=list)
    facts: set[Fact] = field(default_factory=set)
    complete: bool = True
    """Whether names that are not among the mentions are known to have no relations."""
    subject: str = ""
    """The line that the text begins with, if it stands for the note's title."""


def redocred(path: Path) -> list[list[Example]]:
    """The chunks of each document but the last hundred."""
    return [list(_document(row)) for row in read_documents(path)[:-DOCUMENTS_FOR_MEASURING]]


def _document(row: dict) -> Iterator[Example]:
    facts = {fact for r in row["relations"] for fact in _facts(r["wikidata"], r["head"], r["tail"])}
    entities = {name: number for number, entity in enumerate(row["entities"]) for name in entity["mentions"]}
    names = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(entities, key=len, reverse=True)))})(?!\w)")
    subject = subject_line(row["title"])
    for chunk in markdown_chunks(f"# {row['title']}\n\n{row['text']}\n"):
        text = subject + chunk.text
        mentions = [Mention(*found.span(), entities[found[0]]) for found in names.finditer(text)]
        yield Example(text, mentions, facts, complete=False, subject=subject)


def _facts(wikidata: str, head: int, tail: int) -> Iterator[Fact]:
    for relation, properties in CLASSES.items():
        if wikidata in properties.split():
            yield Fact(relation, head, tail)
        if f"-{wikidata}" in properties.split():
            yield Fact(relation, tail, head)


def fewrel(path: Path) -> Iterator[Example]:
    """Sentences with one labelled pair each."""
    for wikidata, rows in sorted(json.loads(path.read_bytes()).items()):
        facts = set(_facts(wikidata, 0, 1))
        for row in rows[: FEWREL_OF_A_CLASS if facts else FEWREL_OF_ANOTHER_RELATION]:
            text, spans = "", []
            for token in row["tokens"]:
                is_attached = not text or text[-1] in "(-" or token in (",", ".", ")", "-", ";", ":", "'s")
                text += token if is_attached else f" {token}"
                spans.append((len(text) - len(token), len(text)))
            ends = ((entity, tokens) for entity, end in enumerate("ht") for tokens in row[end][2])
            mentions = [Mention(spans[tokens[0]][0], spans[tokens[-1]][1], entity) for entity, tokens in ends]
            yield Example(text, mentions, facts, complete=False)


def minutes(folder: Path) -> Iterator[Example]:
    """Chunks of each team's minutes, without labels."""
    for team in MINUTES:
        files = sorted((folder / team).rglob("*.md"))
        chunks = {chunk.text for file in files for chunk in markdown_chunks(file.read_text())}
        yield from map(Example, sorted(chunks, key=digest)[:CHUNKS_OF_A_TEAM])


def real_names(path: Path) -> dict[str, list[str]]:
    """Names of people, organisations and places from the documents that are fitted to."""
    entities = [entity for row in read_documents(path)[:-DOCUMENTS_FOR_MEASURING] for entity in row["entities"]]
    names = {(entity["type"], entity["mentions"][0]) for entity in entities}
    plain = sorted(pair for pair in names if re.fullmatch(r"[A-Z]\w+(?: [A-Z]\w+){0,2}", pair[1]))
    # Re-DocRED counts "Danish" and "Canadian" among places.
    nouns = [(kind, name) for kind, name in plain if not name.endswith(("an", "ish", "ese"))]
    return {kind: [name for own, name in nouns if own == kind] for kind in ("PER", "ORG", "LOC")}
