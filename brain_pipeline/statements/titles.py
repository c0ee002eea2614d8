"""The lines of a note that are items of its agenda, and the title under which the brief shows each."""

import textwrap
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from brain_pipeline.claims.commitment import telling_terms
from brain_pipeline.extraction.agenda import agenda_items
from brain_pipeline.extraction.outline import Line
from brain_pipeline.statements import cues
from brain_pipeline.statements.surroundings import has_a_time_box, is_a_person, is_plain, lead_in, without_time_box

MAX_TITLE_CHARS = 110


class Title(NamedTuple):
    text: str
    has_ticket: bool
    is_nested: bool


def items_among(titles: Mapping[Line, Title], places: Set[Line]) -> dict[Line, str]:
    """Of a heading over items, only the items. A nested title is an item only right under one of `places`.

    Those are the lines of the template, such as "New business".
    """
    least_depths = {line.parent: line.depth for line in sorted(titles, key=lambda line: -(line.depth or 0))}
    right_under = {line for line in titles if line.parent in places and line.depth == least_depths[line.parent]}
    own = {
        line: title.text
        for line, title in titles.items()
        if line not in places and (not title.is_nested or line in right_under)
    }
    sections = {above for line in own for above in line.ancestors()}
    sections |= {above for line in titles.keys() & places for above in line.ancestors() if above.depth is None}
    return {line: text for line, text in own.items() if text and line not in sections}


def titles_of(lines: Sequence[Line]) -> dict[Line, Title]:
    """Those with text under them, or after a bold title, and list items with a ticket or a time box."""
    heads = {(id(item.chunk), item.head): item for item in agenda_items(lines)}
    parents, titles = {line.parent for line in lines}, dict[Line, Title]()
    for line in lines:
        item = heads.get((id(line.chunk), line.span))
        has_ticket = bool(item and item.ticket)
        if not line.depth and (title := lead_in(line)) and not (is_plain(title) or is_a_person(title)):
            titles[line] = Title(title, has_ticket, is_nested=False)
            continue
        is_marked = (has_ticket and not _is_a_bare_link(line)) or has_a_time_box(line.text)
        if is_marked and line.depth is not None and line not in parents:
            titles[line] = Title(_opening(line), has_ticket, is_nested=bool(line.depth or line.parent in titles))
        if line not in parents or is_plain(line.text) or is_a_person(item.title or "" if item else line.text):
            continue
        if _is_a_request(line):
            continue
        if not (item and item.title):
            # It is too long for a topic's name.
            is_a_turn = cues.SPOKEN.match(line.text) and (line.depth or not line.text.startswith("["))
            if has_a_time_box(line.text) or (line.depth is not None and not is_a_turn):
                titles[line] = Title(_opening(line), has_ticket, is_nested=bool(line.depth))
            continue
        is_an_item = item.is_heading or (has_ticket and len(line.sentences) == 1)
        if is_an_item or not line.text.endswith((".", "?")):
            # A topic's name lacks the ticket's number, and of "2 May - Fees" it keeps only the day.
            is_cut = has_ticket or len(telling_terms(item.title, "en")) < 2 or has_a_time_box(item.title)
            titles[line] = Title(_opening(line) if is_cut else item.title, has_ticket, is_nested=not is_an_item)
    return titles


def _is_a_bare_link(line: Line) -> bool:
    """As "The ticket" is, with or without an address after it."""
    said = _opening(line)
    return len(said.split()) <= 2 and not any(map(str.isdigit, said))


def _is_a_request(line: Line) -> bool:
    """As "@board please review" is. Only the lines under it say what it is about."""
    said = line.text.lower().split()
    return "please" in said[-2:]


def _opening(line: Line) -> str:
    text = without_time_box(cues.ADDRESS.sub("", line.text).replace("*", "")).strip(" -–—:(")
    return textwrap.shorten(text, MAX_TITLE_CHARS, placeholder="…")
