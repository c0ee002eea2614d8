"""The one state machine of candidates, memories and gated knowledge.

Every write to a memory passes through here, so each leaves a revision, and a memory is a source of the graph for
exactly as long as it is active.
"""

from collections.abc import Iterable
from itertools import count
from typing import Any

from brain_pipeline.core.errors import NotFoundError, UsageError
from brain_pipeline.core.hashing import digest
from brain_pipeline.memory.pages import page_of, place_of, rollup_node
from brain_pipeline.memory.session import Parameters, Session
from brain_pipeline.memory.text import gist, tag_names, text_hash
from brain_pipeline.schema.memories import Memory, State, Statement
from brain_pipeline.sources.generated import write_source

ID_CHARS = 12
DEFAULT_SEVERITY = "normal"
WAITING: tuple[State, ...] = ("draft", "reviewed")
LIVE: tuple[State, ...] = (*WAITING, "active")
NEXT_STATES: dict[State, tuple[State, ...]] = {
    "draft": ("reviewed", "rejected", "superseded"),
    "reviewed": ("active", "rejected", "superseded"),
    "active": ("archived", "superseded"),
    "archived": ("active", "superseded"),
    "rejected": (),
    "superseded": (),
    "forgotten": (),
}
"""Only a person can go back from `rejected`, or undo a reversal; see `reconsider`."""
REVERSED = "reversed"
"""The revision of a memory that was superseded by what another says, and not by a new version of itself."""


def select_memories(session: Session, clause: str, parameters: Parameters = ()) -> list[Memory]:
    return [Memory.model_validate(row) for row in session.rows(f"select * from memories {clause}", parameters)]


def get(session: Session, memory_id: str) -> Memory:
    """By its id, or by its node's."""
    found = select_memories(session, "where id = ?", [memory_id.removeprefix("memory:")])
    if not found:
        raise NotFoundError(f"there is no memory {memory_id}. `brain memory list` shows their ids.")
    if found[0].state == "forgotten":
        raise NotFoundError(f"the memory {memory_id} was forgotten. Remember its text again if you want it back.")
    return found[0]


def under_ref(session: Session, ref: str | None, states: Iterable[State] = LIVE) -> list[Memory]:
    clause = "where source_ref = ? and state in (select value from json_each(?)) order by rowid"
    return select_memories(session, clause, [ref, list(states)])


def insert(
    session: Session,
    statement: Statement,
    state: State,
    reason: str,
    events: Iterable[str] = (),
    score: float | None = None,
) -> Memory:
    """Add a memory as a draft or as active. It takes the place of those under its ref, as far as its state allows."""
    hashed = text_hash(statement.text)
    ids = (digest(hashed, statement.kind, statement.source_ref, n)[:ID_CHARS] for n in count())
    memory_id = next(each for each in ids if not session.value("select 1 from memories where id = ?", [each]))
    values = dict(statement) | {"tags": usable_tags(session, statement.tags), "score": score}
    if statement.kind == "rule":
        values["severity"] = statement.severity or DEFAULT_SEVERITY
    if statement.kind == "rollup":
        ref = statement.source_ref or f"rollup:{memory_id}"
        values |= {"source_ref": ref, "properties": statement.properties | {"node": rollup_node(ref)}}
    memory = Memory(
        **values, id=memory_id, state=state, reason=reason, revision=1, created_at=session.now, updated_at=session.now
    )
    _supersede_rivals(session, memory)
    session.insert("memories", dict(memory) | {"text_hash": hashed})
    _record(session, None, memory, "added", reason)
    trace(session, memory.id, events)
    return memory


def move(session: Session, memory: Memory, state: State, reason: str, **changes: Any) -> Memory:
    """Take one step. A memory that is in the state already stays as it is."""
    if memory.state == state:
        return memory
    if state not in NEXT_STATES[memory.state]:
        allowed = [each for each in NEXT_STATES[memory.state] if each != "superseded"]
        remedy = f"It can become {' or '.join(allowed)}" if allowed else "That is final; add its text anew instead"
        if memory.state == "rejected":
            remedy = f"A person can still promote it: `brain memory promote {memory.id}`"
        raise UsageError(f"the memory {memory.id} is {memory.state}, so it cannot become {state}. {remedy}.")
    if state == "active":
        _supersede_rivals(session, memory.model_copy(update={"state": state}))
    is_restored = (memory.state, state) == ("archived", "active")
    first_kept = "select note from revisions where memory_id = ? and state = 'active' order by revision limit 1"
    standing_reason = session.value(first_kept, [memory.id]) if is_restored else reason
    return revise(session, memory, state, reason, state=state, reason=standing_reason, **changes)


def promote(session: Session, memory: Memory, reason: str, **changes: Any) -> Memory:
    """Make it active. Whoever promotes a draft has reviewed it."""
    if memory.state == "draft":
        memory = move(session, memory, "reviewed", reason)
    return move(session, memory, "active", reason, **changes)


def reverse(session: Session, memory: Memory, later_id: str) -> Memory:
    reason = f"{later_id} was said later, and reverses it."
    return revise(session, memory, REVERSED, reason, state="superseded", reason=reason, superseded_by=later_id)


def reconsider(session: Session, memory: Memory, reason: str) -> Memory:
    """A person's promotion, which also overrules a rejection or a reversal."""
    was_reversed = "select 1 from revisions where memory_id = ? and revision = ? and change = ?"
    if memory.state != "rejected" and not session.value(was_reversed, [memory.id, memory.revision, REVERSED]):
        return promote(session, memory, reason)
    for key, text, ref in session.run("select id, text, source_ref from memories where state = 'active'").fetchall():
        if gist(text) == gist(memory.text) and (memory.source_ref in (None, ref) or ref is None):
            raise UsageError(f"the memory {key} is active and says the same, so {memory.id} is not needed. Use that.")
    _supersede_rivals(session, memory.model_copy(update={"state": "active"}))
    confidence = max(memory.confidence, session.config.memory.promote_score)
    changes = {"state": "active", "reason": reason, "superseded_by": None, "confidence": confidence}
    return revise(session, memory, "active", reason, **changes)


def revise(session: Session, memory: Memory, change: str, note: str, /, **changes: Any) -> Memory:
    changes |= {"revision": memory.revision + 1, "updated_at": session.now}
    columns = ", ".join(f"{name} = :{name}" for name in changes)
    session.run(f"update memories set {columns} where id = :id", changes | {"id": memory.id})
    revised = memory.model_copy(update=changes)
    _record(session, memory, revised, change, note)
    return revised


def publish(session: Session, memory: Memory) -> None:
    """Write an active memory's source again."""
    write_source(session.connection, *place_of(memory), page_of(session, memory))


def trace(session: Session, memory_id: str, event_ids: Iterable[str]) -> None:
    rows = ((memory_id, event_id) for event_id in event_ids)
    session.connection.executemany("insert or ignore into memory_events values (?, ?)", rows)


def usable_tags(session: Session, tags: Iterable[str]) -> list[str]:
    """Tags as they are stored, without those that a person deleted."""
    deleted = "select 1 from tags where id = ? and choice = 'deleted'"
    return [tag for tag in tag_names(tags) if not session.value(deleted, [tag])]


def _supersede_rivals(session: Session, memory: Memory) -> None:
    """A draft replaces only drafts, and a late candidate no newer one. What is active holds until its successor is."""
    for rival in under_ref(session, memory.source_ref, (*LIVE, "archived") if memory.state == "active" else WAITING):
        is_late = memory.state == "draft" and memory.score is not None and rival.valid_at > memory.valid_at
        if rival.id != memory.id and not is_late:
            move(session, rival, "superseded", f"{memory.id} has the same source ref.", superseded_by=memory.id)


def _record(session: Session, before: Memory | None, after: Memory, change: str, note: str) -> None:
    was_active = "select 1 from revisions where memory_id = ? and state = 'active'"
    if after.state == "active" and after.kind not in ("diary", "rollup") and not session.value(was_active, [after.id]):
        session.run("insert or ignore into uncompared_memories values (?)", [after.id])
    kept = {name: getattr(after, name) for name in ("revision", "state", "confidence", "tags")}
    session.insert("revisions", kept | {"memory_id": after.id, "at": session.now, "change": change, "note": note})
    old, new = (page_of(session, each) if each and each.state == "active" else None for each in (before, after))
    if old != new:
        write_source(session.connection, *place_of(after), new)
