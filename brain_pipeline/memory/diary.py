"""A day's diary: what people wrote for it, and the entry that learning writes from its events."""

from collections import Counter
from datetime import date, datetime, timedelta

from brain_pipeline.memory import cues, store
from brain_pipeline.memory.events import select_events
from brain_pipeline.memory.intake import PIPELINE
from brain_pipeline.memory.session import Session
from brain_pipeline.memory.text import first_line
from brain_pipeline.memory.translations import Wording, wordings
from brain_pipeline.schema.events import StoredEvent
from brain_pipeline.schema.memories import DiaryDay, Statement

MAX_NAMED = 10
MAX_HIGHLIGHTS = 8
MAX_HIGHLIGHT_CHARS = 120


def read_diary(session: Session, day: date) -> DiaryDay:
    clause = "where state = 'active' and kind = 'diary' and valid_at >= ? and valid_at < ? order by valid_at, rowid"
    return DiaryDay(day=day, entries=store.select_memories(session, clause, session.bounds_of(day)))


def time_in(session: Session, day: date) -> datetime:
    """When something that is written for a day counts as said: now, or at that day's end."""
    return session.now if day == session.today else session.bounds_of(day)[1] - timedelta(seconds=1)


def days_to_write(session: Session) -> list[date]:
    """Days with a learned event that their entry does not trace to. An event in the future waits for its time."""
    untold = """
        select min(at) from events where learned_at is not null and not by_pipeline and at <= ? and not exists (
            select 1 from memory_events join memories on memories.id = memory_id
            where event_id = events.id and kind = 'diary' and memories.source = ?)
        group by substr(at, 1, 16)"""
    return sorted(
        {session.day_of(datetime.fromisoformat(at)) for at in session.column(untold, [session.now, PIPELINE])}
    )


def write_entry(session: Session, day: date) -> None:
    """An entry that a person archived comes back only if its day gains an event."""
    clause = "where at >= ? and at < ? and at <= ? and learned_at is not null and not by_pipeline order by at, seq"
    events = select_events(session, clause, [*session.bounds_of(day), session.now])
    wording, ref = wordings(session.config)[0], f"diary:{day}"
    actors = Counter(event.actor for event in events if event.actor)
    entities = Counter(entity for event in events for entity in event.entities)
    title = wording.diary.format(day=wording.day(day))
    entry = Statement(
        text="\n".join([f"{title}.", *_summary(session, wording, events, actors, entities)]),
        kind="diary",
        entities=[entity for entity, _ in entities.most_common(MAX_NAMED)],
        valid_at=events[-1].at,
        source=PIPELINE,
        source_ref=ref,
        properties={"title": title, "people": [actor for actor, _ in actors.most_common(MAX_NAMED)]},
    )
    # The new entry traces to all the day's events, so the old ones need not.
    session.run("delete from memory_events where memory_id in (select id from memories where source_ref = ?)", [ref])
    store.insert(session, entry, "active", "Learning writes an entry for each active day.", (e.id for e in events))


def _summary(
    session: Session, wording: Wording, events: list[StoredEvent], actors: Counter[str], entities: Counter[str]
) -> list[str]:
    counts = [
        wording.events.format(count=len(events)),
        wording.by_source.format(tally=wording.source_tally(Counter(event.source for event in events))),
    ]
    if actors:
        counts.append(wording.by_actor.format(tally=wording.tally(actors, MAX_NAMED)))
    if entities:
        counts.append(wording.by_entity.format(tally=wording.tally(entities, MAX_NAMED)))
    # A cross join keeps SQLite from starting at every active memory.
    learned = """select count(distinct id) from memory_events cross join memories on id = memory_id
                 where state = 'active' and source != ? and event_id in (select value from json_each(?))"""
    if count := session.value(learned, [PIPELINE, [event.id for event in events]]):
        counts.append(wording.learned.format(count=count))
    # Conversations are never quoted: only what was promoted from them belongs in the brain.
    done = [event for event in events if event.source in ("task", "todo") and event.action.lower() in cues.FINISHED]
    done += (event for event in events if event.source == "commit")
    lines = list(dict.fromkeys(first_line(e.text, MAX_HIGHLIGHT_CHARS) for e in done if e.text and not e.by_agent))
    if len(lines) > MAX_HIGHLIGHTS:
        lines[MAX_HIGHLIGHTS:] = [wording.more.format(count=len(lines) - MAX_HIGHLIGHTS)]
    return [" ".join(counts), *([wording.highlights] if lines else []), *(f"- {line}" for line in lines)]
