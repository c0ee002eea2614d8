"""What came up on each day of a period. Most items end in no decision, and a reader who was away wants them too."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby

import polars as pl

from brain_pipeline.extraction.agenda import agenda_items
from brain_pipeline.extraction.outline import Line, outline
from brain_pipeline.schema.documents import Chunk
from brain_pipeline.schema.statements import Agenda
from brain_pipeline.statements.listing import StatementReader
from brain_pipeline.statements.surroundings import is_plain

MAX_AGENDAS = 60
"""Of a longer period, only the latest are given."""


def agendas(reader: StatementReader, since: date, until: date) -> list[Agenda]:
    chunks = reader.tables["chunks"].filter(pl.col("stated_on").is_between(since, until))
    latest = chunks.select("stated_on", "source_id").unique().sort("stated_on", "source_id").tail(MAX_AGENDAS)
    rows = chunks.join(latest, on=latest.columns).sort("stated_on", "source_id", "ordinal").iter_rows(named=True)
    found = []
    for (day, source_id), own in groupby(rows, lambda row: (row["stated_on"], row["source_id"])):
        if items := list(dict.fromkeys(_titles(outline(map(Chunk.of, own))))):
            found.append(Agenda(day=day, path=reader.paths[source_id], items=items))
    return found


def _titles(lines: Sequence[Line]) -> Iterator[str]:
    """Those that have text under them. Of a heading over such items, only the items."""
    heads = {(id(item.chunk), item.head): item for item in agenda_items(lines)}
    parents, titles = {line.parent for line in lines}, dict[Line, str]()
    for line in lines:
        item = heads.get((id(line.chunk), line.span))
        if item and item.title and line in parents and (item.is_heading or item.ticket) and not is_plain(line.text):
            titles[line] = item.title
    sections = {above for line in titles for above in line.ancestors()}
    return (title for line, title in titles.items() if line not in sections)
