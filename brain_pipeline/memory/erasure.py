"""Erases forgotten memories: from the journal at once, and from snapshots and caches at the next `gc`."""

import json
from dataclasses import dataclass

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.retention import RetainedSnapshots, scrub
from brain_pipeline.memory import store
from brain_pipeline.memory.diary import days_to_write, write_entry
from brain_pipeline.memory.drafts import is_request, requested
from brain_pipeline.memory.events import select_events
from brain_pipeline.memory.intake import PIPELINE
from brain_pipeline.memory.pages import place_of
from brain_pipeline.memory.session import Session
from brain_pipeline.memory.tags import score_tags
from brain_pipeline.memory.text import gist
from brain_pipeline.schema.events import StoredEvent
from brain_pipeline.schema.memories import Forgotten, Memory
from brain_pipeline.sources.generated import erase_source

_AMONG = "in (select value from json_each(?))"
_TRACED_TO = f"id in (select memory_id from memory_events where event_id {_AMONG})"
_VERSIONS = f"""
    where state != 'forgotten' and id in (
        with recursive versions (id) as (
            select id from memories where id = :id or (state = 'rejected' and source_ref = :ref)
            union select memories.id from memories join versions on superseded_by = versions.id
            where not exists (select 1 from revisions where memory_id = memories.id
                and revision = memories.revision and change = '{store.REVERSED}'))
        select id from versions)
    order by id != :id, rowid"""


@dataclass(frozen=True)
class Erasure:
    """What forgetting one memory takes. It follows provenance: the same words from elsewhere stay."""

    memories: list[Memory]
    """The memory, its earlier and its rejected versions, and the rejected candidates from the same events."""
    events: list[StoredEvent]
    diaries: list[Memory]
    """Learning's entries that may quote those events."""

    @classmethod
    def of(cls, session: Session, memory_id: str) -> "Erasure":
        memory = store.get(session, memory_id)
        is_in_use = bool(store.NEXT_STATES[memory.state])
        gone = store.select_memories(
            session, _VERSIONS, {"id": memory.id, "ref": memory.source_ref if is_in_use else None}
        )
        traced = (
            f"where text != '' and id in (select event_id from memory_events where memory_id {_AMONG}) order by at, seq"
        )
        events = select_events(session, traced, [[each.id for each in gone if each.source != PIPELINE]])
        if is_in_use:
            events += _pending_requests(session, memory)
        else:
            shared = {event.id for event in select_events(session, traced, [_originals(session, memory, events)])}
            events = [event for event in events if event.id not in shared]

        ids, event_ids = {each.id for each in gone}, [event.id for event in events]
        drawn = store.select_memories(session, f"where state = 'rejected' and {_TRACED_TO}", [event_ids])
        refs = f"""select source_ref from memories
                   where source = ? and kind = 'diary' and state != 'forgotten' and {_TRACED_TO}"""
        diaries = store.select_memories(
            session, f"where state != 'forgotten' and source_ref in ({refs})", [PIPELINE, event_ids]
        )
        return cls(gone + [each for each in drawn if each.id not in ids], events, diaries)

    def report(self) -> Forgotten:
        return Forgotten(ids=[each.id for each in self.memories], events=len(self.events))


def preview(session: Session, memory_id: str) -> Forgotten:
    """What `forget` would erase, with its words."""
    erasure = Erasure.of(session, memory_id)
    shown = {"dry_run": True, "memories": erasure.memories, "event_rows": erasure.events}
    return erasure.report().model_copy(update=shown)


def forget(session: Session, memory_id: str) -> Forgotten:
    """Erase a memory, the versions that it superseded, and the words of the events that it came from."""
    erasure = Erasure.of(session, memory_id)
    gone, diaries = erasure.memories, erasure.diaries
    session.run(f"update events set text = '', tags = '[]' where id {_AMONG}", [[each.id for each in erasure.events]])
    for each in (*gone, *diaries):
        _erase(session, each)
    # The versions of a rollup share one source, which a later one may still need.
    for ref in {each.source_ref for each in gone if each.kind == "rollup"}:
        for successor in store.under_ref(session, ref, ["active"]):
            store.publish(session, successor)
    session.run(f"delete from memory_events where memory_id {_AMONG}", [[m.id for m in gone if m.source != PIPELINE]])
    # The diary may have quoted those events, so its entries are written again without them.
    quoting = [each for each in diaries if each.state == "active"]
    session.run(f"delete from memory_events where memory_id {_AMONG}", [[each.id for each in quoting]])
    for day in {session.day_of(each.valid_at) for each in quoting}.intersection(days_to_write(session)):
        write_entry(session, day)

    score_tags(session)
    unused = f"delete from tags where choice is null and memories + events = 0 and id {_AMONG}"
    session.run(unused, [[tag for each in gone for tag in each.tags]])
    return erasure.report()


def sweep(brain: BrainFolder, kept: RetainedSnapshots) -> list[str]:
    """For `gc`. Erased text is overwritten at once, but may linger in the gaps of pages and the write-ahead log."""
    with Journal(brain.journal).connect() as connection:
        if kept.is_erasing:  # A file's name is often its title.
            unname = f"update events set ref = '(erased)' where by_pipeline and ref not {_AMONG}"
            connection.execute(unname, [json.dumps(list(kept.source_ids))])
        if kept.is_erasing or connection.execute("select 1 from memories where state = 'forgotten'").fetchone():
            scrub(connection)
    return []


def _pending_requests(session: Session, memory: Memory) -> list[StoredEvent]:
    """The requests that learning has yet to trace to this memory. They would bring it straight back."""
    pending = filter(is_request, select_events(session, "where learned_at is null and text != '' order by at, seq"))
    return [event for event in pending if gist(requested(session, event).text) == gist(memory.text)]


def _originals(session: Session, copy: Memory, events: list[StoredEvent]) -> list[str]:
    """The memories in use that rest on a copy's events and say what it says. Those events are theirs to keep."""
    sharing = store.select_memories(session, f"where {_TRACED_TO}", [[event.id for event in events]])
    return [each.id for each in sharing if store.NEXT_STATES[each.state] and gist(each.text) == gist(copy.text)]


def _erase(session: Session, memory: Memory) -> None:
    """The row stays, so that the id is never given to another memory."""
    blank = """
        update memories set state = 'forgotten', text = '', tags = '[]', entities = '[]', triggers = '[]',
            activities = '[]', properties = '{}', reason = '', updated_at = :now,
            source_ref = iif(source = :own, source_ref, null), text_hash = iif(source = :own, text_hash, '')
        where id = :id"""
    session.run(blank, {"id": memory.id, "now": session.now, "own": PIPELINE})
    session.run("delete from revisions where memory_id = ?", [memory.id])
    erase_source(session.connection, *place_of(memory))
