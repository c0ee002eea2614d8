"""Makes a quote from dated notes read well alone: a whole line of the outline, with its heading and its speaker."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from brain_pipeline.core.terms import words
from brain_pipeline.extraction.outline import Line, outline
from brain_pipeline.schema.documents import Chunk, Range, Span
from brain_pipeline.statements import cues

MAX_WHOLE_LINE_CHARS = 450
"""Of a longer line, only the sentences that concern the page are quoted."""
MAX_HEADING_CHARS = 120
MAX_TITLE_WORDS = 12
FEWEST_WORDS = 4
SENTENCE_WORDS = 8
"""A line with so many words is more than a name or a remark in passing."""
OPENING_LINES = 2

_LABELLED = re.compile(r"[^:.]{1,60}: |[\[(]")
_TICKET = re.compile(r"#\d+")
_ADDRESS = re.compile(r"https?://\S+")


@dataclass(eq=False, slots=True)
class Quotable:
    line: Line
    children: list["Quotable"] = field(default_factory=list)
    notes: list[dict[str, Any]] = field(default_factory=list)
    """The rows of mentions and statements that overlap it."""

    @property
    def word_count(self) -> int:
        return len(_ADDRESS.sub("", self.line.text).split())

    @property
    def is_telling(self) -> bool:
        return self.word_count >= SENTENCE_WORDS or bool(self.having("statement"))

    @property
    def is_title(self) -> bool:
        """It only announces the lines under it."""
        line = self.line
        if line.kind == "heading" or (self.children and line.is_label):
            return True
        is_remark = any(note["role"] in ("speaker", "statement") for note in self.notes)
        is_long = self.word_count > MAX_TITLE_WORDS and (line.depth or line.text.endswith((".", "!")))
        return bool(self.children) and not (is_remark or is_long)

    def gist(self) -> list["Quotable"]:
        """Of the lines under it, the opening ones, the closing one, and those that decide or promise something."""
        return [
            *self.children[:OPENING_LINES],
            *self.children[-1:],
            *(each for each in self.children if each.having("statement")),
        ]

    def having(self, role: str) -> list[dict[str, Any]]:
        return [note for note in self.notes if note["role"] == role]

    def quote(self, spans: list[Range]) -> str:
        line = self.line
        if len(line.text) <= MAX_WHOLE_LINE_CHARS:
            return line.text
        kept = [each for each in line.sentences if any(a < each.char_end and b > each.char_start for a, b in spans)]
        text, end = "", line.span[0]
        for sentence in kept or line.sentences:
            if len(text) > MAX_WHOLE_LINE_CHARS:
                return f"{text} …"
            text += " … " if text and line.chunk.text[end : sentence.char_start].strip() else " "
            text, end = text + line.chunk.text[sentence.char_start : sentence.char_end], sentence.char_end
        return text.strip()


class OwnNames:
    """Holds each text that is made of a page's own names and a ticket alone, and so tells its reader nothing."""

    def __init__(self, page: Mapping[str, Any]) -> None:
        self._words = {word for name in (page["name"], *page["aliases"]) for word in words(name)}

    def __contains__(self, text: str) -> bool:
        return self._words.issuperset(words(_TICKET.sub("", text)))


class Outline:
    """The lines of one day of one source."""

    def __init__(self, chunks: Iterable[Mapping[str, Any]], notes: Iterable[dict[str, Any]]) -> None:
        self.lines = {line: Quotable(line) for line in outline(map(_chunk, chunks))}
        self._by_chunk: dict[str, list[Quotable]] = defaultdict(list)
        for line, quotable in self.lines.items():
            self._by_chunk[line.chunk.chunk_id].append(quotable)
            if line.parent:
                self.lines[line.parent].children.append(quotable)
        for note in notes:
            for quotable in self.at(note["chunk_id"], note["char_start"], note["char_end"]):
                quotable.notes.append(note)

    def at(self, chunk_id: str, start: int, end: int) -> list[Quotable]:
        lines = self._by_chunk[chunk_id]
        first = bisect_right(lines, start, key=lambda each: each.line.span[1])
        return lines[first : bisect_right(lines, end - 1, key=lambda each: each.line.span[0])]

    def about(self, spans: Iterable[Mapping[str, Any]], *, with_children: bool) -> dict[Quotable, list[Range]]:
        """The lines that say something at these places, in reading order, each with its part of the places."""
        found: dict[Quotable, list[Range]] = defaultdict(list)
        for span in spans:
            for quotable in self.at(span["chunk_id"], span["char_start"], span["char_end"]):
                found[quotable].append((span["char_start"], span["char_end"]))
        if with_children:
            for parent in [each for each in found if found.keys().isdisjoint(each.children)]:
                found |= {child: [] for child in parent.gist() if child not in found}
        return {
            each: found[each] for each in self.lines.values() if each in found and self._says_something(each, found)
        }

    def _says_something(self, quotable: Quotable, found: Mapping[Quotable, object]) -> bool:
        line = quotable.line
        if line.kind == "code" or quotable.having("present") or _is_roll_call(line):
            return False
        if quotable.is_title:
            return (
                line.kind != "heading"
                and found.keys().isdisjoint(quotable.children)
                and quotable.word_count > SENTENCE_WORDS
            )
        is_an_answer = line.parent is not None and line.parent.depth is not None and self.lines[line.parent] in found
        return quotable.word_count >= (1 if is_an_answer or quotable.having("statement") else FEWEST_WORDS)


def heading_of(line: Line) -> str | None:
    """The two nearest list items that it stands under, or else the nearest heading that names a subject."""
    above = [each for each in line.ancestors() if not _is_plain(each.text)]
    shown = [each for each in above if each.depth is not None][:2] or above[:1]
    return " › ".join(_shortened(each.text.rstrip(": ")) for each in reversed(shown)) or None


def speaker_to_show(name: str | None, quote: str) -> str | None:
    """None if the quote says itself who speaks."""
    return None if not name or _LABELLED.match(quote) or quote.startswith(name.split()[0]) else name


def _is_plain(heading: str) -> bool:
    return bool(cues.PLAIN_HEADING.fullmatch(heading) or heading.lower().startswith("agenda"))


def _is_roll_call(line: Line) -> bool:
    parent = line.parent
    is_listed = line.kind == "row" or len(line.text.split()) <= MAX_TITLE_WORDS
    return bool(parent and is_listed and cues.ROLL_CALL_HEADING.match(parent.text))


def _shortened(text: str) -> str:
    text = _ADDRESS.sub("…", text) if len(text) > MAX_HEADING_CHARS else text
    return text if len(text) <= MAX_HEADING_CHARS else f"{text[:MAX_HEADING_CHARS].rsplit(' ', 1)[0]}…"


def _chunk(row: Mapping[str, Any]) -> Chunk:
    sentences, marks = ([Span(**span) for span in row[name]] for name in ("sentences", "marks"))
    return Chunk(row["chunk_id"], row["locator"], row["text"], "", sentences, marks)
