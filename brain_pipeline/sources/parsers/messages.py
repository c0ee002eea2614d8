"""What mail, chats and transcripts share: a message is one block, however many paragraphs it has."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from brain_pipeline.schema.documents import URL, Block, Span
from brain_pipeline.sources.addresses import addresses
from brain_pipeline.sources.decode import tidy

MAX_LABEL_CHARS = 60

_KEPT_MARKS = frozenset({"literal", "strong", URL})
"""A chat's `#word` is no tag of the brain, and its relative link leads to no source."""
# Slack and WhatsApp share this markup. Code comes first, to be stepped over.
_STYLED = re.compile(r"```.*?```|`[^`\n]+`|(?<![^\s(\"'])([*_~])(?![\s*_~])([^\n]{1,500}?)(?<!\s)\1(?!\w)", re.DOTALL)
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)


class Passage(NamedTuple):
    text: str
    marks: tuple[Span, ...] = ()


def plain(text: str) -> Passage:
    """Text as it was typed. No names are sought in its addresses and code."""
    text = tidy(text).strip()
    code = [Span("literal", *found.span()) for found in _CODE.finditer(text)] if "`" in text else []
    return Passage(text, (*addresses(text), *code))


def unstyled(text: str) -> str:
    """Without the marks of `*bold*` and `_italic_`, and without `~struck~` words."""

    def shown(found: re.Match[str]) -> str:
        return found[0] if not found[1] else "\0" if found[1] == "~" else unstyled(found[2])

    return re.sub(r"\0 ?", "", _STYLED.sub(shown, text))


def of_blocks(blocks: Iterable[Block]) -> Passage:
    """Paragraphs, lists, rows and code as one text."""
    parts: list[str] = []
    marks: list[Span] = []
    length = 0
    for before, block in pairwise([None, *blocks]):
        assert block is not None
        gap = "" if not before else "\n" if block.kind == before.kind and block.kind in ("item", "row") else "\n\n"
        start = length + len(gap + block.prefix)
        length = start + len(block.text)
        parts += (gap, block.prefix, block.text)
        marks += (mark.moved(start) for mark in block.marks if mark.kind in _KEPT_MARKS)
        if block.kind == "code":
            marks.append(Span("literal", start, length))
    return Passage("".join(parts), tuple(marks))


def joined(passages: Iterable[Passage], gap: str = "\n\n") -> Passage:
    text = ""
    marks: list[Span] = []
    for passage in passages:
        if passage.text:
            text += gap if text else ""
            marks += (mark.moved(len(text)) for mark in passage.marks)
            text += passage.text
    return Passage(text, tuple(marks))


def attached(names: Iterable[str]) -> Passage:
    listed = ", ".join(dict.fromkeys(" ".join(name.split()) for name in names if name))
    text = f"[attached: {listed}]"
    return Passage(text, (Span("literal", 0, len(text)),)) if listed else Passage("")


def with_links(passage: Passage, links: Iterable[tuple[str, str]]) -> Passage:
    """Mark the words of each link with its address. `links` are in the order of the text; some may have been cut."""
    marks, start = list(passage.marks), 0
    for words, address in links:
        if words and (found := passage.text.find(words, start)) >= 0:
            start = found + len(words)
            marks.append(Span(URL, found, start, address))
    return Passage(passage.text, tuple(dict.fromkeys(marks)))


def message(speaker: str, passage: Passage, at: date | None, section: str = "") -> list[Block]:
    """No block if it has no text."""
    return [Block.of_message(speaker, passage.text, at, section, passage.marks)] if passage.text else []


def heading_over(text: str, first: Block) -> Block:
    """A subject or a conversation's title, in the same chunk as its first message."""
    return replace(first, text=text, kind="heading", marks=addresses(text), prefix="", level=1)


def label(text: str) -> str:
    """The first words of a text, for a locator."""
    words = " ".join(text[: 4 * MAX_LABEL_CHARS].split())
    return words if len(words) <= MAX_LABEL_CHARS else f"{words[:MAX_LABEL_CHARS].rsplit(' ', 1)[0]}…"


def only_day(blocks: Iterable[Block]) -> date | None:
    """A file of one day's messages has that day. One of many days has none of its own."""
    days = {block.day for block in blocks if block.day}
    return days.pop() if len(days) == 1 else None
