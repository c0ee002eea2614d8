"""What came up on each day of a period. Most items end in no decision, and a reader who was away wants them too."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from datetime import date
from itertools import groupby
from typing import NamedTuple

import polars as pl

from brain_pipeline.extraction.agenda import agenda_items
from brain_pipeline.extraction.outline import Line, outline
from brain_pipeline.schema.documents import Chunk
from brain_pipeline.schema.statements import Agenda
from brain_pipeline.statements import cues
from brain_pipeline.statements.listing import StatementReader
from brain_pipeline.statements.surroundings import has_a_time_box, is_a_person, is_plain, lead_in

MAX_AGENDAS = 60
"""Of a longer period, only the latest are given."""
MAX_TITLE_CHARS = 90
NOTES_COMPARED = 10
USES_OF_A_TEMPLATE = 4


class Title(NamedTuple):
    text: str
    has_ticket: bool
    is_nested: bool


def agendas(reader: StatementReader, since: date, until: date) -> list[Agenda]:
    """Without the items of the template, such as "Announcements", which the notes before the period help to tell."""
    chunks = reader.tables["chunks"].filter(pl.col("stated_on") <= until)
    notes = chunks.select("stated_on", "source_id").unique().sort("stated_on", "source_id")
    notes = notes.tail(min(max(notes.filter(pl.col("stated_on") >= since).height, NOTES_COMPARED), MAX_AGENDAS))
    rows = chunks.join(notes, on=notes.columns).sort("stated_on", "source_id", "ordinal").iter_rows(named=True)
    titles = {
        note: _titles(outline(map(Chunk.of, own)))
        for note, own in groupby(rows, lambda row: (row["stated_on"], row["source_id"]))
    }
    uses = Counter(
        text for own in titles.values() for text in {each.text for each in own.values() if not each.has_ticket}
    )
    template = {text for text, count in uses.items() if count >= max(USES_OF_A_TEMPLATE, len(titles) / 2)}
    return [
        Agenda(day=day, path=reader.paths[source_id], source_id=source_id, items=items)
        for (day, source_id), own in titles.items()
        if day >= since and (items := _items(own, template))
    ]


def _items(titles: Mapping[Line, Title], template: Set[str]) -> list[str]:
    """Of a heading over items, only the items. A nested title is an item only right under one of the template."""
    places = {line for line, title in titles.items() if title.text in template}
    own = {
        line: title.text
        for line, title in titles.items()
        if line not in places and (not title.is_nested or line.parent in places)
    }
    sections = {above for line in own for above in line.ancestors()}
    sections |= {above for line in places for above in line.ancestors() if above.depth is None}
    return list(dict.fromkeys(text for line, text in own.items() if text and line not in sections))


def _titles(lines: Sequence[Line]) -> dict[Line, Title]:
    """Those with text under them, or after a bold title, and nested lines that name a ticket."""
    heads = {(id(item.chunk), item.head): item for item in agenda_items(lines)}
    parents, titles = {line.parent for line in lines}, dict[Line, Title]()
    for line in lines:
        item = heads.get((id(line.chunk), line.span))
        if not line.depth and (title := lead_in(line)) and not (is_plain(title) or is_a_person(title)):
            titles[line] = Title(title, bool(item and item.ticket), is_nested=False)
            continue
        if line.depth and line not in parents and item and item.ticket and (opening := _opening(line)):
            titles[line] = Title(opening, has_ticket=True, is_nested=True)
        if line not in parents or is_plain(line.text) or is_a_person(item.title or "" if item else line.text):
            continue
        if not (item and item.title):
            # It is too long for a topic's name.
            if has_a_time_box(line.text) or (line.depth == 0 and not cues.SPOKEN.match(line.text)):
                titles[line] = Title(_opening(line), bool(item and item.ticket), is_nested=bool(line.depth))
            continue
        is_an_item = item.is_heading or (item.ticket and len(line.sentences) == 1)
        if is_an_item or not line.text.endswith((".", "?")):
            titles[line] = Title(item.title, bool(item.ticket), is_nested=not is_an_item)
    return titles


def _opening(line: Line) -> str:
    return textwrap.shorten(cues.ADDRESS.sub("", line.text).replace("*", ""), MAX_TITLE_CHARS, placeholder="…")
