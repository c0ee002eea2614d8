"""What dated notes say of a thing, the newest first: its history, the latest word, and who and what it comes with."""

from collections import Counter
from datetime import date
from functools import lru_cache
from itertools import groupby
from typing import Any

import polars as pl

from brain_pipeline.extraction.outline import Line
from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.schema.documents import Range
from brain_pipeline.schema.facts import Role
from brain_pipeline.wiki.days import OCCASION, Days
from brain_pipeline.wiki.page_hashes import hashed
from brain_pipeline.wiki.places import Places
from brain_pipeline.wiki.quotes import Outline, OwnNames, Quotable, heading_of, speaker_to_show
from brain_pipeline.wiki.statements import IS_HEADED, sentences_of
from brain_pipeline.wiki.threads import SPAN, Row, Threads

DAYS_QUOTED = 60
"""Earlier days are only linked."""
MAX_DAYS_LINKED = 300
LINES_A_DAY = 12
LINES_UNFOLDED = 25
"""A period is folded once the later ones have so many lines."""
ROUTINE_DAYS = 4
"""A line that stands on so many days belongs to the agenda's template."""
LATEST_LINES = 3
HALF_LIFE_DAYS = 45
MAX_COMPANIONS = 8
OUTLINES_KEPT = 2000

Said = dict[Quotable, list[Range]]


class History:
    def __init__(self, tables: Frames, places: Places, days: Days, threads: Threads, person_type: str | None) -> None:
        self._places, self._days, self._threads = places, days, threads
        self._person_type = person_type
        mentions = among(tables["mentions"].select(*SPAN, "role", "canonical_id"), chunk_id=days.chunks["chunk_id"])
        is_person = pl.col("node_type").eq_missing(person_type)
        companions = mentions.join(places.names, on="canonical_id").filter(
            is_person | (pl.col("role") == Role.TOPIC.value)
        )
        stated = tables["statements"].select(*SPAN, "thread_id").join(threads.digests, on="thread_id")
        notes = [
            companions.select(*SPAN, "role", "canonical_id", "name", "path", is_person=is_person),
            stated.with_columns(role=pl.lit("statement")),
            days.attendance.select(*SPAN, role=pl.lit("present")),
        ]
        noted = pl.concat(notes, how="diagonal", rechunk=True)
        texts = tables["chunks"].select(
            "chunk_id", "source_id", "ordinal", "locator", "text", "sentences", "marks", day="stated_on"
        )
        texts = texts.drop_nulls("day").sort("ordinal")
        self.context = _context(texts, noted)
        """By the hashes of a dated chunk's id and `source`, a `hash` of all that decides what a history shows of it."""
        chunks_of, notes_of = _Slices(texts, days), _Slices(noted, days)
        self._outline = lru_cache(OUTLINES_KEPT)(
            lambda *key: Outline(chunks_of[key], sorted(notes_of[key], key=_place))
        )
        single = days.chunks.group_by("source_id").agg(pl.n_unique("day")).filter(day=1)
        self._describing = places.subjects.join(single, on="source_id", how="semi")

    def within(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Those of a thing's rows that are history, with their `day`. A document about it, of one date, is not."""
        dated = rows.join(self._days.chunks.select("chunk_id", "day", "ordinal"), on="chunk_id")
        return dated.join(self._describing, on=["canonical_id", "source_id"], how="anti")

    def occasions(self, pages: pl.DataFrame) -> pl.DataFrame:
        """One row for each day of each source that names one of these things, with the `spans` that do."""
        named = self._days.named.join(pages, on="canonical_id", how="semi")
        spans = named.join(self._describing, on=["canonical_id", "source_id"], how="anti").sort("ordinal", "char_start")
        grouped = spans.group_by("canonical_id", *OCCASION).agg(
            pl.first("chunk_id"), spans=pl.struct("chunk_id", "char_start", "char_end")
        )
        return (
            self._places.cited(grouped)
            .join(pages, left_on=["canonical_id", "source_page"], right_on=["canonical_id", "path"], how="anti")
            .sort("day", "source_id", descending=True)
            .with_columns(position=pl.int_range(pl.len()).over("canonical_id"))
            .with_columns(
                total=pl.len().over("canonical_id"), spans=pl.when(pl.col("position") < DAYS_QUOTED).then("spans")
            )
            .filter(pl.col("position") < DAYS_QUOTED + MAX_DAYS_LINKED)
        )

    def of(self, page: Row, occasions: list[Row]) -> Row:
        """A template's `history`, `latest`, `also_named`, `involved` and `working_on`."""
        is_person, names = page["node_type"] == self._person_type, OwnNames(page)
        news = self._news(page, occasions, names)
        told = [(occasion, said) for occasion, said in news if said]
        return {
            "history": self._by_period(self._entries_of(told, LINES_A_DAY, names)),
            "latest": self._entries_of(_latest(told), LATEST_LINES, names),
            "also_named": [*(occasion for occasion, said in news if not said), *occasions[DAYS_QUOTED:]],
            "involved": [] if is_person else _companions(told, page, are_people=True),
            "working_on": _companions(told, page, are_people=False) if is_person else [],
        }

    def latest(self, page: Row, occasions: list[Row]) -> list[Row]:
        """That part of `of` alone."""
        names = OwnNames(page)
        told = [(occasion, said) for occasion, said in self._news(page, occasions, names) if said]
        return self._entries_of(_latest(told), LATEST_LINES, names)

    def _news(self, page: Row, occasions: list[Row], names: OwnNames) -> list[tuple[Row, Said]]:
        recent, with_children = [], page["node_type"] != self._person_type
        for each in occasions[:DAYS_QUOTED]:
            said = self._outline(each["source_id"], each["day"]).about(each["spans"], with_children=with_children)
            recent.append((each, {line: spans for line, spans in said.items() if line.line.text not in names}))
        return _without_repeats(recent)

    def _entries_of(self, days: list[tuple[Row, Said]], limit: int, names: OwnNames) -> list[Row]:
        return [each for occasion, said in days for each in self._entries(occasion, said, limit, names)]

    def _entries(self, occasion: Row, said: Said, limit: int, names: OwnNames) -> list[Row]:
        """An entry holds the lines under one heading. `more` counts the day's lines that are not shown."""
        entries: list[Row] = []
        depths: dict[object, int] = {}
        for quotable in (shown := _best(said, limit)):
            line = quotable.line
            above = next((each for each in line.ancestors() if each in depths), None)
            depths[line] = depths[above] + 1 if above else 0
            if not above:
                heading = heading_of(line)
                place = {
                    "heading": None if heading and heading in names else heading,
                    "chunk_id": occasion["chunk_id"] and line.chunk.chunk_id,
                }
                if not (entries and place.items() <= entries[-1].items()):
                    entries.append(occasion | place | {"lines": [], "more": 0, "item": _agenda_item(line)})
            quote = quotable.quote(said[quotable])
            speaker = next((note["name"] for note in quotable.having(Role.SPEAKER)), None)
            stated = [self._threads[note["thread_id"]] for note in quotable.having("statement")]
            entries[-1]["lines"].append(
                {
                    "quote": quote,
                    "speaker": speaker_to_show(speaker, quote),
                    "depth": depths[line],
                    "stated": stated[:1],
                }
            )
        entries[-1]["more"] = len(said) - len(shown)
        return entries

    def _by_period(self, entries: list[Row]) -> list[Row]:
        periods, lines_before = [], 0
        for period, group in groupby(entries, key=lambda entry: entry["day"].strftime(self._days.period_format)):
            own = list(group)
            count = sum(len(entry["lines"]) for entry in own)
            periods.append(
                {"period": period, "entries": own, "total": count, "is_folded": lines_before >= LINES_UNFOLDED}
            )
            lines_before += count
        return periods


def _context(chunks: pl.DataFrame, notes: pl.DataFrame) -> pl.DataFrame:
    """A line is shown with those above and under it. They lie in its own section, or are among its day's headings."""
    key, occasion = pl.col("chunk_id").hash(), pl.struct(OCCASION).hash()
    headings = sentences_of(chunks, ("heading",))
    noted = hashed(notes, "chunk_id").group_by("key").agg(notes=pl.sum("hash"))
    # A chunk's id changes with its text, so it is no part of a heading's hash.
    headed = (
        headings.select(key=key, hash=pl.struct("char_start", "quote").hash())
        .group_by("key")
        .agg(headings=pl.sum("hash"))
    )
    rows = (
        chunks.select("locator", "source_id", key=key, occasion=occasion, text=chunks.hash_rows(), is_headed=IS_HEADED)
        .join(noted, on="key", how="left", maintain_order="left")
        .join(headed, on="key", how="left", maintain_order="left")
        .with_columns(section=pl.col("is_headed").fill_null(False).cum_sum().over("occasion"))
    )
    of_section = pl.struct("text", "notes").hash().sum().over("occasion", "section")
    of_day = pl.when(pl.col("headings").is_not_null()).then(pl.struct("section", "locator", "headings").hash())
    both = pl.struct(section=of_section, day=of_day.sum().over("occasion"))
    return rows.select("key", source=pl.col("source_id").hash(), hash=both.hash())


def _place(note: Row) -> tuple[Any, ...]:
    return note["char_start"], note["char_end"], note["role"], note["canonical_id"] or "", note["thread_id"] or ""


def _agenda_item(line: Line) -> tuple[str, Range]:
    """The place of the outermost list item that a line stands under, or else its own."""
    top = [line, *(each for each in line.ancestors() if each.depth is not None)][-1]
    return top.chunk.chunk_id, top.span


def _without_repeats(newest_first: list[tuple[Row, Said]]) -> list[tuple[Row, Said]]:
    """A line that is carried over from the time before, or that comes every week, stands only where it was new."""
    texts = [{each.line.text for each in said} for _, said in newest_first]
    counts = Counter(text for own in texts for text in own)
    news, routine, before = [], set[str](), set[str]()
    for (occasion, said), own in zip(reversed(newest_first), reversed(texts), strict=True):
        known = routine | before
        news.append((occasion, {each: spans for each, spans in said.items() if each.line.text not in known}))
        routine |= {text for text in own if counts[text] >= ROUTINE_DAYS}
        before = own or before
    return news[::-1]


def _latest(told: list[tuple[Row, Said]]) -> list[tuple[Row, Said]]:
    """The latest day; and if that has no more than "No changes", also the latest that has."""
    telling = (number for number, (_, said) in enumerate(told) if any(each.is_telling for each in said))
    return [told[number] for number in sorted({0, next(telling, 0)})] if told else []


def _best(said: Said, limit: int) -> list[Quotable]:
    """In reading order. Decisions and tasks go first, then whole sentences: the opening one, and then the last."""
    first = next(iter(said))
    merit = sorted(said, key=lambda each: (bool(each.having("statement")), each.is_telling, each is first))
    best = set(merit[-limit:])
    return [each for each in said if each in best]


def _companions(told: list[tuple[Row, Said]], page: Row, *, are_people: bool) -> list[Row]:
    """The people or the topics of the same lines, each with its last `day`. Later lines weigh more."""
    weights: dict[str, float] = {}
    rows: dict[str, Row] = {}
    for occasion, said in told:
        day: date = occasion["day"]
        weight = 0.5 ** ((told[0][0]["day"] - day).days / HALF_LIFE_DAYS)
        for note in (note for each in said for note in each.notes if note["is_person"] is are_people):
            if (node_id := note["canonical_id"]) != page["canonical_id"] and (are_people or note["path"]):
                weights[node_id] = weights.get(node_id, 0) + weight
                rows.setdefault(node_id, {"name": note["name"], "path": note["path"], "day": day})
    return [rows[node_id] for node_id in sorted(rows, key=lambda each: (-weights[each], each))[:MAX_COMPANIONS]]


class _Slices:
    """A frame's rows by source and day, in their order, without splitting it into many frames."""

    def __init__(self, rows: pl.DataFrame, days: Days) -> None:
        numbered = rows.select("chunk_id").with_row_index().join(days.chunks, on="chunk_id", maintain_order="left")
        groups = numbered.group_by(OCCASION).agg("index")
        self._rows, self._indices = rows, groups["index"]
        self._groups = {key: number for number, key in enumerate(groups.select(OCCASION).iter_rows())}

    def __getitem__(self, key: tuple[Any, ...]) -> list[Row]:
        return self._rows[self._indices[self._groups[key]]].to_dicts() if key in self._groups else []
