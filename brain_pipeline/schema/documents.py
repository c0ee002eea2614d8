"""A document as a parser gives it (blocks), and as extraction sees it (chunks)."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any, Literal, NamedTuple

BlockKind = Literal["prose", "heading", "item", "row", "code"]
Range = tuple[int, int]

RECORD = "record"
"""The kind of mark that carries a parser's values to a domain's rule."""
SPEAKER = "speaker"
"""The kind of mark that covers a message. Its target is who wrote or said it."""
URL = "url"
"""The kind of mark that covers a link to the web. Its target is the address."""
FIELD = "field"
"""The kind of mark that covers the value of an inline field, as in `works_for:: [[Mill]]`. Its target is the name."""


class Span(NamedTuple):
    """A stretch of text, in code points. Sentences and marks are both spans."""

    kind: str
    char_start: int
    char_end: int
    target: str | None = None

    def moved(self, by: int) -> "Span":
        return Span(self.kind, self.char_start + by, self.char_end + by, self.target)


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, a heading, a list item, a table row or a piece of code, without its markup."""

    text: str
    kind: BlockKind = "prose"
    marks: tuple[Span, ...] = ()
    section: str = ""
    """The headings above it, or its page or chapter. No chunk crosses from one section to another."""
    lines: Range | None = None
    """Its first and last line in the file, from 1. They locate a chunk that has no section."""
    prefix: str = ""
    """A list item's indent and bullet, which is shown and never quoted."""
    unit: str = "line"
    """What `lines` counts in a format that has none, such as `paragraph`."""
    day: date | None = None
    """The day of its message or dated heading. No chunk spans two days."""
    clock: time | None = None
    """A message's time of day, for the locator."""
    level: int = 0
    """A heading's level, from 1, where the format has levels."""

    @classmethod
    def of_message(
        cls, speaker: str, text: str, at: date | None = None, section: str = "", marks: Iterable[Span] = ()
    ) -> "Block":
        """`Speaker: text`. `at` is a day, or a `datetime` in the reader's local time. `marks` are in `text`."""
        speaker = " ".join(speaker.split())
        label = f"{speaker}: "
        spans = (Span(SPEAKER, 0, len(label + text), speaker), *(mark.moved(len(label)) for mark in marks))
        day, clock = (at.date(), at.time()) if isinstance(at, datetime) else (at, None)
        return cls(label + text, "prose", spans, section, day=day, clock=clock)

    @classmethod
    def of_record(cls, text: str, values: Mapping[str, Any], lines: Range | None = None, section: str = "") -> "Block":
        """A row that shows `text`, in which no names are sought. `Chunk.records` gives a rule its `values`."""
        text = " ".join(text.split())
        marks = (Span(RECORD, 0, len(text), json.dumps(values, sort_keys=True)), Span("literal", 0, len(text)))
        return cls(text, "row", marks, section, lines)


@dataclass(slots=True)
class Parsed:
    """What a parser returns."""

    blocks: list[Block]
    title: str | None = None
    aliases: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    properties: dict[str, Any] = field(default_factory=dict)
    """Values that JSON can hold."""
    stated_on: date | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Chunk:
    chunk_id: str
    locator: str
    text: str
    text_key: str
    sentences: list[Span]
    marks: list[Span]
    stated_on: date | None = None
    """The day of its messages or its dated heading, else its document's."""

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Chunk":
        """From a row of the table `chunks`."""
        sentences, marks = ([Span(**span) for span in row[name]] for name in ("sentences", "marks"))
        return cls(row["chunk_id"], row["locator"], row["text"], row["text_key"], sentences, marks, row["stated_on"])

    def records(self) -> Iterator[tuple[Range, dict[str, Any]]]:
        """The place and the values of each block that a parser made with `Block.of_record`."""
        return ((mark[1:3], json.loads(mark.target)) for mark in self.marks if mark.kind == RECORD and mark.target)

    def sentence_at(self, position: int) -> Span:
        """The sentence that holds a position, or else the last one before it."""
        return self.sentences[max(0, bisect_right(self.sentences, position, key=_start) - 1)]

    def widen(self, start: int, end: int) -> Range:
        """Widen a range to whole sentences."""
        last = min(bisect_left(self.sentences, end, key=_end), len(self.sentences) - 1)
        return min(start, self.sentence_at(start).char_start), max(end, self.sentences[last].char_end)


@dataclass(frozen=True, slots=True)
class Document:
    """One readable source with its chunks."""

    source_id: str
    path: str
    origin: str
    format: str
    title: str
    language: str
    aliases: list[str]
    tags: list[str]
    properties: dict[str, Any]
    stated_on: date | None
    chunks: list[Chunk]


def _start(span: Span) -> int:
    return span.char_start


def _end(span: Span) -> int:
    return span.char_end
