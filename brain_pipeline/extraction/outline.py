"""A document as an outline: its headings, paragraphs and list items, each with the one that it stands under.

Notes are lists more than prose, and "No objections" means nothing without the item above it. The outline is read from
the chunks, so it is the same for every format, and it runs on across their boundaries.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from brain_pipeline.schema.documents import SPEAKER, Chunk, Range, Span
from brain_pipeline.sources.parsers.text import SECTION_SEPARATOR

MAX_LABEL_CHARS = 80

_BULLET = re.compile(r"([ \t]*)\S.{0,40}?[ \t]+(?:\[(.)\] +)?")
_BOX = re.compile(r"\[([ xX])\] +")


@dataclass(eq=False, slots=True)
class Line:
    """A heading, a list item, a message, a row, or a line of a paragraph or of code."""

    chunk: Chunk = field(repr=False)
    sentences: list[Span]
    depth: int | None = None
    """How far a list item is indented. None for what is no list item."""
    is_checked: bool | None = None
    """None if it has no checkbox."""
    parent: "Line | None" = field(default=None, repr=False)
    """The list item, label or heading that it stands under."""
    is_cancelled: bool = False
    """Its box is `[-]`, which is not checked."""

    @property
    def kind(self) -> str:
        return self.sentences[0].kind

    @property
    def span(self) -> Range:
        """Without its bullet and checkbox."""
        return self.sentences[0].char_start, self.sentences[-1].char_end

    @property
    def text(self) -> str:
        return self.chunk.text[slice(*self.span)]

    @property
    def marks(self) -> list[Span]:
        start, end = self.span
        return [mark for mark in self.chunk.marks if mark.char_start < end and mark.char_end > start]

    @property
    def speaker(self) -> str | None:
        """Who wrote it, if its format says so. A label that a minute-taker typed is found by the rules for names."""
        return next((mark.target for mark in self.marks if mark.kind == SPEAKER), None)

    @property
    def is_label(self) -> bool:
        """A short paragraph that does a heading's work: it ends in a colon, or is all bold."""
        start, end = self.span
        if self.kind != "prose" or end - start > MAX_LABEL_CHARS or self.speaker:
            return False
        bold = (mark for mark in self.marks if mark.kind == "strong")
        return self.text.endswith(":") or any(mark.char_start <= start and mark.char_end >= end for mark in bold)

    def ancestors(self) -> Iterator["Line"]:
        """The nearest first."""
        line = self.parent
        while line:
            yield line
            line = line.parent


def outline(chunks: Iterable[Chunk]) -> list[Line]:
    """The lines of one document's chunks, in reading order."""
    lines: list[Line] = []
    headings: list[Line] = []
    label: Line | None = None
    items: list[Line] = []
    for chunk in chunks:
        for line in _lines(chunk):
            if line.kind == "heading":
                headings, label, items = _above(line, headings), None, []
                line.parent = headings[-1] if headings else None
                headings.append(line)
            elif line.depth is None:
                if is_label := line.is_label:
                    label, items = None, []
                elif items:  # The list that the label announced has ended.
                    label = None
                line.parent = label or (headings[-1] if headings else None)
                label = line if is_label else label
            else:
                items = [item for item in items if (item.depth or 0) < line.depth]
                line.parent = items[-1] if items else label or (headings[-1] if headings else None)
                items.append(line)
            lines.append(line)
    return lines


def _above(heading: Line, before: list[Line]) -> list[Line]:
    """Those of the open headings that a new one stands under. Only the locator keeps their levels."""
    path = heading.chunk.locator.split(SECTION_SEPARATOR)
    own = _plain(heading)
    outer = path[: path.index(own)] if own in path else path[:-1]
    return [each for each in before if _plain(each) in outer]


def _plain(heading: Line) -> str:
    return " ".join(heading.text.replace("`", "").split())


def _lines(chunk: Chunk) -> Iterator[Line]:
    line = None
    for before, sentence in pairwise([None, *chunk.sentences]):
        assert sentence is not None
        gap = chunk.text[before.char_end if before else 0 : sentence.char_start]
        lead = gap.rpartition("\n")[2]
        bullet = _BULLET.fullmatch(lead) if sentence.kind == "item" and (before is None or "\n" in gap) else None
        goes_on = "\n" not in gap or (sentence.kind == "item" and not bullet and "\n\n" not in gap)
        if line and goes_on and sentence.kind == line.kind:
            line.sentences.append(sentence)
            continue
        if line:
            yield line
        box = bullet[2] if bullet and bullet[2] else (found := _BOX.match(chunk.text, sentence.char_start)) and found[1]
        depth = len(bullet[1]) if bullet else 0 if sentence.kind == "item" else None
        line = Line(chunk, [sentence], depth, box not in " -" if box else None, is_cancelled=box == "-")
    if line:
        yield line
