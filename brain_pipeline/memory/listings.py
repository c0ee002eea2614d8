"""Read-only views of memories: filtered lists, one memory's details, counts and the timeline."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal, get_args

from brain_pipeline.memory import store
from brain_pipeline.memory.events import select_events, time_range
from brain_pipeline.memory.intake import PIPELINE
from brain_pipeline.memory.session import Session, check_page
from brain_pipeline.memory.text import tag_names
from brain_pipeline.schema.events import EventSource, Promotion, TimelineDay
from brain_pipeline.schema.memories import Memory, MemoryCounts, MemoryDetail, Page, Revision, Severity

MAX_EVENTS_SHOWN = 50

MemorySource = Literal[EventSource, "person", "agent", "pipeline"]
TOLD_SOURCES = tuple(source for source in get_args(MemorySource) if source != PIPELINE)


@dataclass(frozen=True)
class Filter:
    """A memory passes a list if it has any of its values, or if the list is empty."""

    states: Sequence[str] = ("active",)
    kinds: Sequence[str] = ()
    tags: Sequence[str] = ()
    sources: Sequence[str] = ()
    since: date | None = None
    until: date | None = None
    by_agent: bool | None = None

    def sql(self, session: Session) -> tuple[str, dict[str, Any]]:
        tests = ["state != 'forgotten'", "valid_at >= :since", "valid_at < :until"]
        lists = {"state": self.states, "kind": self.kinds, "source": self.sources}
        tests += (f"{name} in (select value from json_each(:{name}))" for name, values in lists.items() if values)
        if self.tags:
            wanted = "select value from json_each(:tags)"
            tests.append(f"exists (select 1 from json_each(memories.tags) where value in ({wanted}))")
        if self.by_agent is not None:
            tests.append("by_agent = :by_agent")
        values = {name: list(each) for name, each in lists.items()} | time_range(session, self.since, self.until)
        return f"where {' and '.join(tests)}", values | {"tags": tag_names(self.tags), "by_agent": self.by_agent}


def list_memories(session: Session, wanted: Filter, limit: int, offset: int) -> Page[Memory]:
    check_page(limit, offset)
    where, values = wanted.sql(session)
    order = f"order by valid_at desc, rowid desc limit {limit:d} offset {offset:d}"
    total = session.value(f"select count(*) from memories {where}", values)
    return Page(
        items=store.select_memories(session, f"{where} {order}", values), total=total, limit=limit, offset=offset
    )


def list_rules(session: Session) -> list[Memory]:
    rules = store.select_memories(session, "where state = 'active' and kind = 'rule' order by confidence desc, id")
    return sorted(rules, key=lambda rule: get_args(Severity).index(rule.severity))


def describe(session: Session, memory_id: str) -> MemoryDetail:
    memory = store.get(session, memory_id)
    traced = "where id in (select event_id from memory_events where memory_id = ?)"
    revisions = session.rows("select * from revisions where memory_id = ? order by revision", [memory.id])
    return MemoryDetail(
        **dict(memory),
        events=select_events(session, f"{traced} order by at, seq limit {MAX_EVENTS_SHOWN}", [memory.id]),
        event_count=session.value(f"select count(*) from events {traced}", [memory.id]),
        revisions=list(map(Revision.model_validate, revisions)),
        supersedes=session.column(
            "select id from memories where superseded_by = ? and state != 'forgotten' order by rowid", [memory.id]
        ),
    )


def count_memories(session: Session) -> MemoryCounts:
    def tally(query: str) -> dict[str, int]:
        return dict(session.run(f"{query} group by 1").fetchall())

    levels = tally("select level, count(*) from tags where choice is not 'deleted'")
    return MemoryCounts(
        by_state=tally("select state, count(*) from memories where state != 'forgotten'"),
        by_kind=tally("select kind, count(*) from memories where state = 'active'"),
        events=session.value("select count(*) from events"),
        pending_events=session.value("select count(*) from events where learned_at is null"),
        important_tags=levels.get("important", 0),
        secondary_tags=levels.get("secondary", 0),
        last_learned_at=session.value("select max(learned_at) from events where not by_pipeline"),
    )


def timeline(
    session: Session,
    sources: Sequence[str],
    since: date | None,
    until: date | None,
    per_day: int,
    limit: int,
    offset: int,
) -> Page[TimelineDay]:
    """Days that have events or promotions, the latest first."""
    check_page(limit, offset)
    check_page(per_day)
    values = time_range(session, since, until) | {"sources": list(sources), "own": PIPELINE}
    chosen = "at >= :since and at < :until and (:sources = '[]' or source in (select value from json_each(:sources)))"
    counts: dict[date, Counter[str]] = defaultdict(Counter)
    by_minute = f"select min(at), source, count(*) from events where {chosen} group by substr(at, 1, 16), source"
    for at, source, number in session.run(by_minute, values):
        counts[session.day_of(datetime.fromisoformat(at))][source] += number
    promotions: dict[date, list[Promotion]] = defaultdict(list)
    promoted = f"""
        select id, kind, state, text, at from memories
        join (select memory_id as id, min(at) as at from revisions where state = 'active' group by 1) using (id)
        where {chosen} and source != :own and state != 'forgotten' order by at desc"""
    for promotion in map(Promotion.model_validate, session.rows(promoted, values)):
        promotions[session.day_of(promotion.at)].append(promotion)

    def summary(day: date) -> TimelineDay:
        start, end = session.bounds_of(day)
        latest = f"where {chosen} and at >= :start and at < :end order by at desc, seq desc limit {per_day:d}"
        return TimelineDay(
            day=day,
            event_count=counts[day].total(),
            by_source=dict(counts[day].most_common()),
            events=select_events(session, latest, values | {"start": start, "end": end}),
            promotion_count=len(promotions[day]),
            promotions=promotions[day][:per_day],
        )

    days = sorted(counts.keys() | promotions.keys(), reverse=True)
    return Page(items=list(map(summary, days[offset : offset + limit])), total=len(days), limit=limit, offset=offset)
