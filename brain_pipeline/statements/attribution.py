"""Gives each statement its day, topic, speaker, owner and due day, from the spans in `mentions` and `times`."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.statements import cues
from brain_pipeline.statements.extraction import Extracted
from brain_pipeline.statements.owners import Name, owner_of
from brain_pipeline.statements.statement import Statement

OWNER_TYPES = ("Person", "Organization")


class Mention(NamedTuple):
    char_start: int
    char_end: int
    role: str
    node_id: str
    node_type: str
    name: str


class Time(NamedTuple):
    char_start: int
    char_end: int
    last_day: date


class Attribution:
    def __init__(self, tables: Frames, chunk_ids: Iterable[str], language: str) -> None:
        """It serves the statements that stand in these chunks."""
        self._language = language
        is_wanted = pl.col("chunk_id").is_in(pl.Series(list(chunk_ids), dtype=pl.String).implode())
        mentions = tables["mentions"].filter(is_wanted).join(tables["nodes"], on="canonical_id")
        columns = ("chunk_id", "char_start", "char_end", "role", "canonical_id", "node_type", "name")
        self._mentions: dict[str, list[Mention]] = defaultdict(list)
        for chunk_id, *values in mentions.select(columns).sort(columns).iter_rows():
            self._mentions[chunk_id].append(Mention(*values))
        self._times: dict[str, list[Time]] = defaultdict(list)
        times = tables["times"].filter(is_wanted).select("chunk_id", *Time._fields).sort("chunk_id", "char_start")
        for chunk_id, *values in times.iter_rows():
            self._times[chunk_id].append(Time(*values))
        days = tables["chunks"].filter(is_wanted).select("chunk_id", "source_id", "stated_on", "content_hash")
        self.content_hashes: dict[str, str] = dict(days.select("chunk_id", "content_hash").iter_rows())
        days = days.join(tables["sources"].select("source_id", of_source="stated_on"), on="source_id")
        self._days = dict(days.select("chunk_id", pl.coalesce("stated_on", "of_source")).iter_rows())

    def fill(self, statement: Statement, extracted: Extracted) -> None:
        statement.stated_on = self._days[statement.chunk_id]
        topic = self._innermost(statement, "topic")
        speaker = None if extracted.is_said_by_all else self._innermost(statement, "speaker")
        statement.topic_id, statement.speaker_id = (
            topic.node_id if topic else None,
            speaker.node_id if speaker else None,
        )
        if statement.kind == "task":
            if told := self._innermost(statement, "owner"):
                statement.owner_id, statement.owner_name = told.node_id, told.name
            elif owner := self._owner(extracted, Name(0, 0, speaker.name, speaker.node_id) if speaker else None):
                statement.owner_id, statement.owner_name = owner.node_id, owner.text
            statement.due_on = self._due_day(statement)

    def _innermost(self, statement: Statement, role: str) -> Mention | None:
        last = statement.char_end - 1
        around = [
            each
            for each in self._mentions[statement.chunk_id]
            if each.role == role and each.char_start <= last and each.char_end > statement.char_start
        ]
        return min(around, key=lambda each: each.char_end - each.char_start, default=None)

    def _owner(self, task: Extracted, speaker: Name | None) -> Name | None:
        names = self._names(task.chunk_id, task.char_start, task.char_end, task.quote)
        above = self._names(*task.listed_under) if task.listed_under else []
        people = [name for name in above if name.is_person]
        return owner_of(task.quote, names, speaker or next(iter(people), None), self._language)

    def _names(self, chunk_id: str, start: int, end: int, text: str) -> list[Name]:
        return [
            Name(*span, text[slice(*span)], each.node_id, each.node_type == "Person")
            for each in self._mentions[chunk_id]
            if each.role == "name" and each.node_type in OWNER_TYPES and start <= each.char_start < each.char_end <= end
            for span in [(each.char_start - start, each.char_end - start)]
        ]

    def _due_day(self, task: Statement) -> date | None:
        """A time after "by" or "due", or else the only one that is still to come and is no subject of the task."""
        to_come = []
        for start, end, last_day in self._times[task.chunk_id]:
            if task.char_start <= start and end <= task.char_end:
                before = task.quote[: start - task.char_start]
                if cues.DEADLINE.search(before) or cues.DEADLINE.match(task.quote[len(before) :].partition(" ")[0]):
                    return last_day
                is_near = task.stated_on and 0 <= (last_day - task.stated_on).days <= 62
                if is_near and not cues.NO_DEADLINE.search(before):
                    to_come.append(last_day)
        return to_come[0] if len(to_come) == 1 else None
