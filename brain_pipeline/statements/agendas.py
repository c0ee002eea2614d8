"""What came up on each day of a period, and how each item ended. A reader who was away wants more than decisions."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import date
from itertools import groupby
from typing import NamedTuple

import polars as pl

from brain_pipeline.claims import outcomes
from brain_pipeline.core.terms import words
from brain_pipeline.extraction.outline import Line, outline
from brain_pipeline.schema.documents import Chunk
from brain_pipeline.schema.statements import Agenda, Brief, Gist, StatementItem
from brain_pipeline.statements import cues, gists, rules
from brain_pipeline.statements.candidates import Candidate, candidates_in
from brain_pipeline.statements.listing import StatementReader
from brain_pipeline.statements.surroundings import is_a_person
from brain_pipeline.statements.titles import Title, items_among, titles_of

MAX_AGENDAS = 60
"""Of a longer period, only the latest are given."""
MAX_AGENDAS_WITH_GISTS = 12
MAX_QUOTE_CHARS = 220
NOTES_COMPARED = 10
USES_OF_A_TEMPLATE = 4
WORDS_OF_A_LONG_LINE = 6


class Note(NamedTuple):
    """What one source has on one day."""

    day: date
    source_id: str
    lines: list[Line]
    titles: dict[Line, Title]

    def wordings(self, line: Line) -> set[str]:
        """What it may share with a template. An item with a ticket is a matter of its own, however often it returns."""
        title = self.titles.get(line)
        texts = [] if title and title.has_ticket else [line.text, title.text] if title else [line.text]
        return {" ".join(words(text)) for text in texts}

    def lines_of(self, template: Set[str]) -> set[Line]:
        """A long line of the template is known even with something typed before it."""
        long = tuple(text for text in template if text.count(" ") >= WORDS_OF_A_LONG_LINE)
        return {
            line for line in self.lines if any(text in template or text.endswith(long) for text in self.wordings(line))
        }


def agendas(reader: StatementReader, brief: Brief, language: str) -> list[Agenda]:
    """Without the template, such as "Announcements", which the notes around the period help to tell."""
    chunks = reader.tables["chunks"].select("stated_on", "source_id")
    only_titles = reader.tables["sources"].join(chunks, on="source_id", how="anti").select(chunks.columns)
    days = pl.concat([chunks, only_titles]).drop_nulls().unique().sort("stated_on", "source_id")
    past = days.filter(pl.col("stated_on") <= brief.until)
    count = min(past.filter(pl.col("stated_on") >= brief.since).height, MAX_AGENDAS)
    if not count:
        return []
    earlier = _notes(reader, past.tail(max(count, NOTES_COMPARED)))
    own = earlier[-count:]
    later = _notes(reader, days.slice(past.height, max(NOTES_COMPARED - count, 0)))
    template = _template(earlier) | _template([*own, *later])  # It may have been new in the period.
    listed = [*brief.decided, *brief.changed, *brief.done, *brief.overdue, *brief.opened, *brief.carried_over]
    shown = {role.quote for role in brief.roles} | {each.closed_quote for each in listed}
    stated = defaultdict(list)
    for statement in listed:
        stated[statement.chunk_id].append(statement)
    found = []
    for note in own:
        fixed = note.lines_of(template)
        items, parents = items_among(note.titles, fixed), {line.parent for line in note.lines}
        for line in items.keys() - parents:  # A line that is all of a statement has been shown.
            if any(each.char_start == line.span[0] for each in stated[line.chunk.chunk_id]):
                del items[line]
        titles = list(dict.fromkeys(items.values()))
        agenda = Agenda(day=note.day, path=reader.paths[note.source_id], source_id=note.source_id, items=titles)
        if note in own[-MAX_AGENDAS_WITH_GISTS:]:
            marks = gists.Marks(_days_to_come(reader, note), language)
            sentences = [each for each in candidates_in(note.lines) if _is_news(each, fixed, shown)]
            agenda.gists = [*_cancellation(reader, note), *_gists(items, sentences, stated, marks)]
        found.append(agenda)
    return [each for each in found if each.items or each.gists]


def _notes(reader: StatementReader, days: pl.DataFrame) -> list[Note]:
    chunks = reader.tables["chunks"].join(days, on=days.columns).sort("stated_on", "source_id", "ordinal")
    by_note = groupby(chunks.iter_rows(named=True), lambda row: (row["stated_on"], row["source_id"]))
    lines = {key: outline(map(Chunk.of, rows)) for key, rows in by_note}
    notes = ((day, source_id, lines.get((day, source_id), [])) for day, source_id in days.iter_rows())
    return [Note(day, source_id, own, titles_of(own)) for day, source_id, own in notes]


def _template(notes: Sequence[Note]) -> set[str]:
    uses = Counter(text for note in notes for text in set().union(*map(note.wordings, note.lines)))
    return {text for text, count in uses.items() if count >= max(USES_OF_A_TEMPLATE, len(notes) / 2)}


def _days_to_come(reader: StatementReader, note: Note) -> set[gists.Place]:
    times = reader.tables["times"].filter(pl.col("source_id") == note.source_id, pl.col("first_day") > note.day)
    return set(times.select("chunk_id", "char_start").iter_rows())


def _is_news(sentence: Candidate, template: Set[Line], shown: Set[str | None]) -> bool:
    """Unlike the template, the roll call, who takes the minutes, and what the brief quotes elsewhere."""
    is_roll_call = cues.ATTENDEE.match(sentence.text) and is_a_person(sentence.text.partition(" (")[0])
    if is_roll_call or any(map(cues.ROLL_CALL.match, [sentence.text, *sentence.headings[:1]])):
        return False
    return not (sentence.line in template or rules.takes_the_minutes(sentence) or sentence.text in shown)


def _cancellation(reader: StatementReader, note: Note) -> Iterator[Gist]:
    """A meeting that did not take place says so in its title, above an agenda like any other."""
    title = reader.tables["sources"].filter(source_id=note.source_id)["title"].item()
    for text in (title, *(line.text for line in note.lines[:1] if line.kind == "heading" and line.text != title)):
        if text and cues.asserts(outcomes.ABANDONED, text):
            yield Gist(item=None, quotes=[_shortened(text)], statement_ids=[])


def _gists(
    items: Mapping[Line, str],
    sentences: Sequence[Candidate],
    by_chunk: Mapping[str, Sequence[StatementItem]],
    marks: gists.Marks,
) -> Iterator[Gist]:
    unlisted: dict[str | None, list[Candidate]] = {item: [] for item in (*items.values(), None)}
    stated: dict[str | None, dict[str, StatementItem]] = defaultdict(dict)
    for each in sentences:
        item = next((items[line] for line in (each.line, *each.line.ancestors()) if line in items), None)
        (start, end), near = each.span, by_chunk.get(each.line.chunk.chunk_id, ())
        if own := {one.statement_id: one for one in near if one.char_start < end and one.char_end > start}:
            stated[item] |= own
        elif not (each.line in items and each.opens_line) and all(each.text != one.context for one in near):
            unlisted[item].append(each)
    for item, rest in unlisted.items():
        is_decided = any(each.kind == "decision" and not each.is_doubtful for each in stated[item].values())
        chosen = gists.of_an_item(rest, marks, is_decided=is_decided) if item else gists.of_the_rest(rest, marks)
        quotes = list(dict.fromkeys(map(_quote, chosen)))
        quotes = [one for one in quotes if not any(other != one and other.startswith(one) for other in quotes)]
        if item or quotes:
            yield Gist(item=item, quotes=quotes, statement_ids=list(stated[item]) if item else [])


def _quote(sentence: Candidate) -> str:
    """From the start of its line, which says who speaks and of what, if that is near."""
    opening = sentence.line.chunk.text[sentence.line.span[0] : sentence.span[1]]
    return _shortened(opening if len(opening) <= MAX_QUOTE_CHARS else sentence.text)


def _shortened(text: str) -> str:
    return textwrap.shorten(text, MAX_QUOTE_CHARS, placeholder="…")
