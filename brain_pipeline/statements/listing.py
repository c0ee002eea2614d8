"""Reads decisions and tasks from a snapshot, as they stand now or stood on a day."""

from collections import defaultdict
from collections.abc import Callable
from copy import copy
from dataclasses import fields
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from brain_pipeline.core.terms import terms
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.statements import BY_DUE_DAY, STATUSES, StatementItem
from brain_pipeline.statements.corrections import Corrections
from brain_pipeline.statements.method import is_doubtful
from brain_pipeline.statements.statement import Statement

HOLDING = frozenset(statuses[0] for statuses in STATUSES.values())
SILENT_AFTER_DAYS = 90
"""An open task that no source has stated for longer is silent."""

_FIELDS = [each.name for each in fields(Statement)]

Thread = list[Statement]
"""The places that state one task or decision, the earliest first."""
Test = Callable[[Statement], bool]


class Subject(NamedTuple):
    """What a listing or a brief is narrowed to."""

    name: str
    node_id: str | None
    concerns: Test


class StatementReader:
    def __init__(self, tables: Frames, today: date) -> None:
        self.tables, self.today = tables, today
        nodes, sources = tables["nodes"], tables["sources"]
        self.names: dict[str, str] = dict(zip(nodes["canonical_id"].to_list(), nodes["name"].to_list(), strict=True))
        self.paths: dict[str, str] = dict(zip(sources["source_id"].to_list(), sources["path"].to_list(), strict=True))
        rows = tables["statements"].join(tables["chunks"].select("chunk_id", "ordinal"), on="chunk_id")
        self.rows = rows.sort("stated_on", "source_id", "ordinal", "char_start", "kind").select(_FIELDS)
        """The table, in the order of the days and of reading."""
        self.statements = [Statement(*row) for row in self.rows.iter_rows()]

    def corrected(self, corrections: Corrections) -> "StatementReader":
        """With the corrections that no compile has applied yet. This reader stays as it is, so threads can share it."""
        if not corrections.all:
            return self
        named = {each.thread_id for each in self.statements if corrections.may_name(each)}
        copies = {each: copy(each) for each in self.statements if each.thread_id in named}
        kept = set(corrections.apply(list(copies.values()), lambda node: node if node in self.names else None))
        reader = copy(self)
        reader.statements = [
            copies.get(each, each) for each in self.statements if each not in copies or copies[each] in kept
        ]
        return reader

    def threads(self, as_of: date | None = None) -> list[Thread]:
        """In the order of their latest statements. What was stated after `as_of` is left out; undated text stays."""
        threads: dict[str, Thread] = {}
        for each in self.statements:
            if not (as_of and each.stated_on and each.stated_on > as_of):
                threads[each.thread_id] = threads.pop(each.thread_id, [])
                threads[each.thread_id].append(each)
        return list(threads.values())

    def having_status(self, threads: list[Thread], status: str | None, as_of: date | None) -> list[Thread]:
        """None stands for those that hold. What is `due` comes in the order of its due days."""
        day = as_of or self.today

        def holds(latest: Statement) -> bool:
            return latest.status in HOLDING or bool(as_of and latest.closed_on and latest.closed_on > as_of)

        if status == "all":
            return threads
        if status not in (None, *HOLDING, *BY_DUE_DAY):
            return [thread for thread in threads if thread[-1].status == status and not holds(thread[-1])]
        kind = status and ("decision" if status == "standing" else "task")
        held = [thread for thread in threads if holds(thread[-1]) and kind in (None, thread[-1].kind)]
        if status == "overdue":
            return [thread for thread in held if (thread[-1].due_on or day) < day]
        if status == "due":
            coming = (thread for thread in held if thread[-1].due_on and thread[-1].due_on >= day)
            return sorted(coming, key=lambda thread: thread[-1].due_on or day)
        return held

    def item(self, thread: Thread, as_of: date | None = None) -> StatementItem:
        latest, day = thread[-1], as_of or self.today
        if as_of and latest.closed_on and latest.closed_on > as_of:
            (latest := copy(latest)).reopen()
        return StatementItem(
            **{name: getattr(latest, name) for name in _FIELDS},
            path=self.paths[latest.source_id],
            topic=latest.heading or self.names.get(latest.topic_id or ""),
            speaker=self.names.get(latest.speaker_id or ""),
            owner=self.names.get(latest.owner_id or "", latest.owner_name),
            first_stated_on=thread[0].stated_on,
            times_stated=len(thread),
            days_since_stated=(day - latest.stated_on).days if latest.stated_on else None,
            is_overdue=latest.status == "open" and latest.due_on is not None and latest.due_on < day,
            is_doubtful=all(is_doubtful(each.kind, each.confidence, each.model_id) for each in thread),
        )

    def about_node(self, node_id: str, language: str) -> Test:
        """It names the node, stands under it as a topic, was said or is owned by it, or stands in that document."""
        spans = defaultdict(list)
        mentions = self.tables["mentions"].filter(pl.col("canonical_id") == node_id)
        for chunk_id, start, end in mentions.select("chunk_id", "char_start", "char_end").iter_rows():
            spans[chunk_id].append((start, end))
        documents = set(self.tables["sources"].filter(pl.col("canonical_id") == node_id)["source_id"])
        has_name = about_words(self.names[node_id], language)
        return lambda each: (
            node_id in (each.topic_id, each.owner_id)
            or each.source_id in documents
            or (
                each.chunk_id in spans
                and any(a < each.char_end and b > each.char_start for a, b in spans[each.chunk_id])
            )
            or has_name(each)
        )


def about_words(text: str, language: str) -> Test:
    """All the words stand in its quote, its heading or its context."""
    wanted = set(terms(text, language))
    return lambda each: bool(wanted) and wanted <= _terms_of(each.quote, each.heading, each.context, language)


def is_within(day: date | None, since: date | None, until: date | None) -> bool:
    """What has no day lies in no period."""
    return not (since or until) or (day is not None and (since or day) <= day <= (until or day))


@lru_cache(maxsize=1 << 16)
def _terms_of(quote: str, heading: str | None, context: str | None, language: str) -> frozenset[str]:
    return frozenset(term for text in (quote, heading, context) for term in terms(text or "", language))
