"""A document's agenda items: the headings and list items that text stands under, and the lines that name a ticket.

Whether an item is a topic depends on the whole corpus, so linking decides that.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain_pipeline.extraction.outline import Line
from brain_pipeline.schema.documents import URL, Chunk, Range

MAX_TITLE_WORDS = 12
MAX_TITLE_WORDS_WITH_A_TICKET = 24
MAX_LEAD_IN_WORDS = 6

_FORGE = re.compile(r"//[^/]+/([\w.-]+/[\w.-]+)/(?:-/)?(?:issues|pulls?|merge_requests|discussions)/(\d+)")
_TRACKER = re.compile(r"/(?:browse|issues?)/([A-Z][A-Z0-9]+-\d+)")
_WRITTEN = re.compile(
    r"(?<![\w/#&])(?P<project>[\w.-]+/[\w.-]+)?#(?P<number>\d{2,7})\b(?![.,]\d)"
    r"|\b(?:PR|MR|issue|ticket|pull request) ?#?(?P<named>\d{1,7})\b(?![.,]\d|[-/:]\d)"
    # A standard (RFC-822, SHA-256) is written like a tracker's key, so that needs the word before it.
    r"|\b(?:issue|ticket|bug|story) (?P<key>(?-i:[A-Z][A-Z0-9]+-\d+))\b",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"(?<!\w)\([^()]*\)(?!\w)|\[[^\[\]]*\]|\S*://\S+|^@[\w-]+|(?<!\S)@[\w-]+\W*$|#\d+\b|(?<!\S):\w+:(?!\S)"
    r"|^[A-Z]{2,3}(?:/[A-Z]{2,3})+:|~? ?(?<![^\W_])\d+ ?min(?:ute)?s?[\W_]*$"
)
_EDGES = re.compile(r"^(?:\d+[.)]|[^\w`\"“'])+|(?:[^\w`\"”'?+#)]|_)+$")
_LEFTOVERS = re.compile(r"^updates? (?:from|on) (?:the )?|\*\*|(?<=[-:]) [-:](?= )", re.IGNORECASE)
_LEAD_IN = re.compile(r"([^\"“]+?)(?::| [-–—]) +(?=\S)")


class AgendaItem(NamedTuple):
    """One for each chunk that the item's text reaches."""

    chunk: Chunk
    title: str | None
    """None for a line that only refers to a ticket."""
    ticket: str | None
    """`owner/project#12`, `#12` or `OPS-12`."""
    head: Range | None
    """The item's own line, if it is in this chunk."""
    scope: Range
    """That line and all that stands under it."""
    is_heading: bool
    """Text stands under it, and it is not nested in a list."""


def agenda_items(lines: Sequence[Line]) -> Iterator[AgendaItem]:
    below: dict[Line, list[Line]] = defaultdict(list)
    for line in lines:
        for above in line.ancestors():
            below[above].append(line)
    for line in lines:
        if line.kind == "code":
            continue
        ticket = _own_ticket(line, below[line])
        title = _title(line, bool(below[line]), bool(ticket)) if ticket or line.chunk.stated_on else None
        if title or ticket:
            scopes: dict[int, tuple[Chunk, int, int]] = {}
            for each in (line, *below[line]):
                _, start, _ = scopes.get(id(each.chunk), (each.chunk, *each.span))
                scopes[id(each.chunk)] = each.chunk, start, each.span[1]
            for chunk, start, end in scopes.values():
                head = line.span if chunk is line.chunk else None
                yield AgendaItem(chunk, title, ticket, head, (start, end), bool(below[line]) and not line.depth)


def _own_ticket(line: Line, below: Sequence[Line]) -> str | None:
    """The one ticket that a line names, or else the address of one that stands alone just under it."""
    named = _tickets(line)
    if not named and below and not _cleaned(below[0]):
        named = _tickets(below[0])
    return named.pop() if len(named) == 1 else None


def _tickets(line: Line) -> set[str]:
    found = set()
    for mark in line.marks:
        if mark.kind == URL and (forge := _FORGE.search(mark.target or "")):
            found.add(f"{forge[1].lower()}#{forge[2]}")
        elif mark.kind == URL and (tracker := _TRACKER.search(mark.target or "")):
            found.add(tracker[1])
    for written in _WRITTEN.finditer(line.text):
        ticket = written["key"] or f"{(written['project'] or '').lower()}#{written['number'] or written['named']}"
        if not any(known.endswith(ticket) for known in found):
            found.add(ticket)
    return found


def _title(line: Line, has_text_below: bool, has_ticket: bool) -> str | None:
    if line.speaker or line.kind == "row" or not (words := _cleaned(line)):
        return None
    count, is_top = len(words.split()), line.depth == 0
    if has_ticket and line.kind != "heading" and _is_interrupted(line):
        return None
    if has_ticket and (line.kind == "heading" or is_top or has_text_below):
        return words if count <= MAX_TITLE_WORDS_WITH_A_TICKET and len(line.sentences) <= 2 else None
    if (lead_in := _LEAD_IN.match(words)) and is_top and len(lead_in[1].split()) <= MAX_LEAD_IN_WORDS:
        return _EDGES.sub("", lead_in[1]) or None
    return words if has_text_below and count <= MAX_TITLE_WORDS else None


def _is_interrupted(line: Line) -> bool:
    """A ticket or an address amid its words makes it a sentence that cites one, and no title."""
    parts = _ASIDE.sub(lambda aside: "\0" * ("://" in aside[0]), _WRITTEN.sub("\0", line.text)).split("\0")
    return sum(len(re.findall(r"[^\W\d]{2,}", part)) > 1 for part in parts) > 1


def _cleaned(line: Line) -> str:
    """Without tickets, addresses, and asides such as who brought it or for how long."""
    words = _EDGES.sub("", " ".join(_ASIDE.sub(" ", _WRITTEN.sub(" ", line.text)).split()))
    words = _LEFTOVERS.sub("", words)
    return words if any(map(str.isalpha, words)) else ""
