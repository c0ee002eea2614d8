"""What came up on each day of a period. Most items end in no decision, and a reader who was away wants them too."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby

import polars as pl

from brain_pipeline.extraction.agenda import agenda_items
from brain_pipeline.extraction.outline import Line, outline
from brain_pipeline.schema.documents import Chunk
from brain_pipeline.schema.statements import Agenda
from brain_pipeline.statements.listing import StatementReader
from brain_pipeline.statements.surroundings import is_a_person, is_plain, lead_in

MAX_AGENDAS = 60
"""Of a longer period, only the latest are given."""
NOTES_COMPARED = 10
USES_OF_A_TEMPLATE = 4


def agendas(reader: StatementReader, since: date, until: date) -> list[Agenda]:
    """Without the items of the template, such as "Announcements", which the notes before the period help to tell."""
    chunks = reader.tables["chunks"].filter(pl.col("stated_on") <= until)
    notes = chunks.select("stated_on", "source_id").unique().sort("stated_on", "source_id")
    notes = notes.tail(min(max(notes.filter(pl.col("stated_on") >= since).height, NOTES_COMPARED), MAX_AGENDAS))
    rows = chunks.join(notes, on=notes.columns).sort("stated_on", "source_id", "ordinal").iter_rows(named=True)
    titles = {
        note: dict(_titles(outline(map(Chunk.of, own))))
        for note, own in groupby(rows, lambda row: (row["stated_on"], row["source_id"]))
    }
    uses = Counter(title for own in titles.values() for title, has_ticket in own.items() if not has_ticket)
    return [
        Agenda(day=day, path=reader.paths[source_id], source_id=source_id, items=items)
        for (day, source_id), own in titles.items()
        if day >= since
        and (items := [title for title in own if uses[title] < max(USES_OF_A_TEMPLATE, len(titles) / 2)])
    ]


def _titles(lines: Sequence[Line]) -> Iterator[tuple[str, bool]]:
    """Those with text under them, or after a bold title, and whether each has a ticket.

    Of a heading over such items, only the items.
    """
    heads = {(id(item.chunk), item.head): item for item in agenda_items(lines)}
    parents, titles = {line.parent for line in lines}, dict[Line, tuple[str, bool]]()
    for line in lines:
        item = heads.get((id(line.chunk), line.span))
        if not line.depth and (title := lead_in(line)) and not (is_plain(title) or is_a_person(title)):
            titles[line] = title, bool(item and item.ticket)
            continue
        if not (item and item.title and line in parents) or is_plain(line.text) or is_a_person(item.title):
            continue
        if item.is_heading or (item.ticket and len(line.sentences) == 1):
            titles[line] = item.title, bool(item.ticket)
    sections = {above for line in titles for above in line.ancestors()}
    return (title for line, title in titles.items() if line not in sections)
