"""Erases forgotten memories: from the journal at once, and from snapshots and caches at the next `gc`."""

import json

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.retention import RetainedSnapshots, scrub
from brain_pipeline.memory import store
from brain_pipeline.memory.diary import days_to_write, write_entry
from brain_pipeline.memory.intake import PIPELINE
from brain_pipeline.memory.pages import place_of
from brain_pipeline.memory.session import Session
from brain_pipeline.memory.tags import score_tags
from brain_pipeline.memory.text import quotes
from brain_pipeline.schema.memories import Forgotten, Memory
from brain_pipeline.sources.generated import erase_source

_AMONG = "in (select value from json_each(?))"
_LINEAGE = """
    where state != 'forgotten' and id in (
        with recursive lineage (id) as (
            select id from memories where id = :id or (
                text_hash = (select text_hash from memories where id = :id)
                and (state in ('rejected', 'superseded') or :is_plain and source_ref is null and kind != 'diary'))
            union select memories.id from memories join lineage on superseded_by = lineage.id)
        select id from lineage)"""


def forget(session: Session, memory_id: str) -> Forgotten:
    """Erase a memory, the versions that it superseded, its copies, and the words of the events that it came from."""
    memory = store.get(session, memory_id)
    gone = store.select_memories(session, _LINEAGE, {"id": memory.id, "is_plain": memory.kind != "diary"})
    ids = {each.id for each in gone}
    told = [each.id for each in gone if each.source != PIPELINE]
    # A request that is still pending would bring the text straight back.
    holding = f"""
        select id from events where text != '' and (
            id in (select event_id from memory_events where memory_id {_AMONG})
            or ? and quotes_it(text))"""
    session.connection.create_function("quotes_it", 1, lambda text: quotes(text, memory.text))
    events = session.column(holding, [told, len(memory.text.split()) > 2])
    session.run(f"update events set text = '', tags = '[]' where id {_AMONG}", [events])

    drawn = f"where state = 'rejected' and id in (select memory_id from memory_events where event_id {_AMONG})"
    gone += (each for each in store.select_memories(session, drawn, [events]) if each.id not in ids)

    refs = f"""select source_ref from memory_events cross join memories on id = memory_id
               where source = ? and kind = 'diary' and state != 'forgotten' and event_id {_AMONG}"""
    diaries = store.select_memories(
        session, f"where state != 'forgotten' and source_ref in ({refs})", [PIPELINE, events]
    )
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
    return Forgotten(ids=[each.id for each in gone], events=len(events))


def sweep(brain: BrainFolder, kept: RetainedSnapshots) -> list[str]:
    """For `gc`. Erased text is overwritten at once, but may linger in the gaps of pages and the write-ahead log."""
    with Journal(brain.journal).connect() as connection:
        if kept.is_erasing:  # A file's name is often its title.
            unname = f"update events set ref = '(erased)' where by_pipeline and ref not {_AMONG}"
            connection.execute(unname, [json.dumps(list(kept.source_ids))])
        if kept.is_erasing or connection.execute("select 1 from memories where state = 'forgotten'").fetchone():
            scrub(connection)
    return []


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
