"""Adding events, which is idempotent, and reading them back."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from itertools import islice
from typing import Any

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.hashing import digest
from brain_pipeline.memory.session import Parameters, Session, check_page, writing
from brain_pipeline.memory.text import tag_names
from brain_pipeline.memory.validation import checked
from brain_pipeline.schema.events import Event, EventsAdded, RejectedLine, StoredEvent
from brain_pipeline.schema.memories import Page

EVENTS_PER_TRANSACTION = 1000
"""Other writers wait for a transaction, so a long file goes in by parts."""

Given = Event | Mapping[str, Any] | str | bytes
"""An event, or a line of JSON that holds one."""


def add_events(brain: BrainFolder, given: Iterable[Given]) -> EventsAdded:
    report = EventsAdded()
    events = _valid(given, report.rejected)
    while batch := list(islice(events, EVENTS_PER_TRANSACTION)):
        with writing(brain) as session:
            added = sum(_add(session, event) for event in batch)
        report.added += added
        report.duplicates += len(batch) - added
    return report


def record_document_events(brain: BrainFolder, changes: Mapping[str, Sequence[str]]) -> None:
    """Note a compile's changes for the timeline. `changes` has the `source_id`s of each action."""
    with writing(brain) as session:
        for action, source_ids in changes.items():
            for ref in source_ids:
                event = Event.model_construct(source="document", ref=ref, action=action, at=session.now, text="")
                _insert(session, event, _id_of(event), by_pipeline=True)


def select_events(session: Session, clause: str, parameters: Parameters = ()) -> list[StoredEvent]:
    rows, no_text = session.rows(f"select * from events {clause}", parameters), digest("")
    return [StoredEvent(**row, erased=not row["text"] and row["text_hash"] != no_text) for row in rows]


def list_events(
    session: Session,
    *,
    sources: Sequence[str] = (),
    tags: Sequence[str] = (),
    since: date | None = None,
    until: date | None = None,
    own: bool = True,
    limit: int = 50,
    offset: int = 0,
) -> Page[StoredEvent]:
    """The latest first. `own` includes the pipeline's document events."""
    check_page(limit, offset)
    where = """where at >= :since and at < :until and (:own or not by_pipeline)
        and (:sources = '[]' or source in (select value from json_each(:sources)))
        and (:tags = '[]' or exists (
            select 1 from json_each(events.tags) where value in (select value from json_each(:tags))))"""
    values = {"sources": list(sources), "tags": tag_names(tags), "own": own} | time_range(session, since, until)
    items = select_events(session, f"{where} order by at desc, seq desc limit {limit:d} offset {offset:d}", values)
    total = session.value(f"select count(*) from events {where}", values)
    return Page(items=items, total=total, limit=limit, offset=offset)


def time_range(session: Session, since: date | None, until: date | None) -> dict[str, datetime | str]:
    """Bounds for `>= :since` and `< :until`. A day as `until` includes that day."""
    first = session.moment(since) if since else None
    end = (session.moment(until) if isinstance(until, datetime) else session.bounds_of(until)[1]) if until else None
    if first and end and first > end:
        raise UsageError(f"since, {since}, is after until, {until}. Swap them.")
    return {"since": first or "", "until": end or "~"}


def _valid(given: Iterable[Given], rejected: list[RejectedLine]) -> Iterator[Event]:
    for number, item in enumerate(given, start=1):
        if isinstance(item, str | bytes) and not item.strip():
            continue
        try:
            yield checked(Event, _from_json(item) if isinstance(item, str | bytes) else item)
        except UsageError as error:
            rejected.append(RejectedLine(line=number, reason=str(error)))


def _from_json(line: str | bytes) -> Any:
    try:
        return json.loads((line.decode() if isinstance(line, bytes) else line).lstrip("\ufeff"))
    except UnicodeDecodeError:
        raise UsageError("it is not UTF-8 text. Save the file again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"it is not JSON ({getattr(error, 'msg', error)}). Write one object on each line.") from None


def _id_of(event: Event) -> str:
    said = (event.source, event.ref, event.action, event.at.isoformat(), event.text, event.actor)
    return digest(said, event.entities, event.tags, event.by_agent, event.remember)[:20]


def _add(session: Session, event: Event) -> bool:
    event_id = _id_of(event)
    seen = "select 1 from events where id = :id union all select 1 from event_repeats where id = :id"
    if session.value(seen, {"id": event_id}):
        return False
    latest = """select text_hash from events where source = ? and ref = ? and action = ? and not by_pipeline
                order by at desc, seq desc limit 1"""
    if session.value(latest, (event.source, event.ref, event.action)) == digest(event.text):
        session.insert("event_repeats", {"id": event_id})
        return False
    _insert(session, event, event_id, by_pipeline=False)
    return True


def _insert(session: Session, event: Event, event_id: str, *, by_pipeline: bool) -> None:
    row = {name: getattr(event, name) for name in Event.model_fields} | {
        "id": event_id,
        "text_hash": digest(event.text),
        "entities": list(dict.fromkeys(event.entities)),
        "tags": tag_names(event.tags),
        "by_pipeline": by_pipeline,
        "recorded_at": session.now,
        "learned_at": session.now if by_pipeline else None,
    }
    session.insert("events", row)
