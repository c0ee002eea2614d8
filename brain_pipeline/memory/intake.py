"""Stores a new memory: active at once if a person gave it, and waiting for review if an agent did."""

from typing import Any

from brain_pipeline.core.errors import UsageError
from brain_pipeline.memory import store
from brain_pipeline.memory.session import Session
from brain_pipeline.memory.tags import note_tags
from brain_pipeline.memory.text import hashtags, text_hash
from brain_pipeline.schema.memories import Decision, Memory, Outcome, Remembered, State, Statement, Verdict

PIPELINE = "pipeline"
"""The `source` of the rollups and diary entries that learning writes."""

OUTCOME_PULLS: dict[Outcome, tuple[float, float]] = {
    "fixed": (1.0, 0.3),
    "workaround": (1.0, 0.1),
    "observed": (1.0, 0.05),
    "failed": (0.0, 0.3),
}
"""The value that an outcome pulls confidence towards, and the share of the way."""
_VERDICT_STATES: dict[Verdict, State] = {"reviewed": "reviewed", "accepted": "active", "rejected": "rejected"}


def retain(session: Session, statement: Statement) -> Remembered:
    """Identity decides first, and then the text."""
    statement = _completed(session, statement)
    held = store.under_ref(session, statement.source_ref)
    if same := _same_text(session, statement, held):
        memory = same if statement.by_agent else _confirmed(session, same, statement)
        return _reply(session, memory, "duplicate", "The brain has this text already.")
    best = max(held, key=lambda each: each.confidence, default=None)
    if statement.by_agent and best and statement.confidence <= best.confidence:
        need = f"An update needs a confidence above {best.confidence:g}, and this has {statement.confidence:g}."
        return _reply(session, best, "gated", need)
    if not statement.by_agent:
        old = next(iter(held or store.under_ref(session, statement.source_ref, ["archived"])), None)
        memory = store.insert(session, statement, "active", "A person asked to keep it.")
        return _reply(session, memory, "superseded" if old else "added", memory.reason, old)
    memory = store.insert(session, statement, "draft", "An agent proposed it, so it waits for review.")
    if active := next((each for each in held if each.state == "active"), None):
        return _reply(session, memory, "added", f"It supersedes {active.id} once it is accepted.", active)
    return _reply(session, memory, "superseded" if held else "added", memory.reason, best)


def as_update(session: Session, memory_id: str, given: dict[str, Any]) -> dict[str, Any]:
    """Fill in what a new text for a memory inherits from it. A memory that has no source ref gets one."""
    memory = store.get(session, memory_id)
    if memory.state == "rejected":
        raise UsageError(f"the memory {memory.id} is rejected. Add the text anew, or have a person promote it first.")
    if not store.NEXT_STATES[memory.state]:
        successor = f"Update {memory.superseded_by}" if memory.superseded_by else "Add the text anew"
        raise UsageError(f"the memory {memory.id} is {memory.state}, which is final. {successor} instead.")
    ref = given.get("source_ref") or memory.source_ref or f"memory:{memory.id}"
    if memory.source_ref is None:
        store.revise(session, memory, "updated", "It was given a source ref, for an update.", source_ref=ref)
    elif ref != memory.source_ref:
        raise UsageError(f"the memory {memory.id} has the source ref {memory.source_ref}. Leave {ref} out.")
    of_rule = {"severity", "triggers", "activities"} if given.get("kind", "rule") == "rule" else set()
    return memory.model_dump(include={"kind", "tags", "entities", *of_rule}) | given | {"source_ref": ref}


def review(session: Session, memory_id: str, verdict: Verdict, note: str) -> Memory:
    return store.move(session, store.get(session, memory_id), _VERDICT_STATES[verdict], note or f"It was {verdict}.")


def record_outcome(session: Session, memory_id: str, outcome: Outcome, note: str) -> Memory:
    memory = store.get(session, memory_id)
    if memory.state not in store.LIVE:
        successor = f"Record it for {memory.superseded_by}" if memory.superseded_by else "Record it for one in use"
        raise UsageError(f"the memory {memory.id} is {memory.state}, so it takes no outcome. {successor}.")
    goal, share = OUTCOME_PULLS[outcome]
    confidence = round(memory.confidence + (goal - memory.confidence) * share, 4)
    return store.revise(session, memory, outcome, note, confidence=confidence)


def _completed(session: Session, statement: Statement) -> Statement:
    if not statement.text:
        raise UsageError("there is no text to remember. Give some.")
    if statement.kind != "rule" and (statement.severity or statement.triggers or statement.activities):
        raise UsageError("only a rule has a severity, triggers or activities. Give the kind `rule`, or leave them out.")
    valid_at = min(statement.valid_at, session.now) if statement.kind == "rollup" else statement.valid_at
    return statement.model_copy(update={"tags": [*statement.tags, *hashtags(statement.text)], "valid_at": valid_at})


def _same_text(session: Session, statement: Statement, held: list[Memory]) -> Memory | None:
    """Two refs are two things, whatever they say; and each day's diary is its own."""
    hashed = text_hash(statement.text)
    if held:
        return next((each for each in held if text_hash(each.text) == hashed), None)
    clause = "where text_hash = ? and state in (select value from json_each(?)) order by state != 'active', rowid"
    for other in store.select_memories(session, clause, [hashed, [*store.LIVE, "archived"]]):
        if statement.source_ref and other.source_ref not in (None, statement.source_ref):
            continue
        if {other.kind, statement.kind} & {"diary", "rollup"} and other.kind != statement.kind:
            continue
        if other.kind != "diary" or session.day_of(other.valid_at) == session.day_of(statement.valid_at):
            return other
    return None


def _confirmed(session: Session, memory: Memory, statement: Statement) -> Memory:
    """A person who repeats a text vouches for it, and whatever else they say about it is added."""
    wanted: dict[str, Any] = {
        "tags": store.usable_tags(session, [*memory.tags, *statement.tags]),
        "source_ref": memory.source_ref or statement.source_ref,
    }
    for name in ("entities", "triggers", "activities"):
        wanted[name] = list(dict.fromkeys([*getattr(memory, name), *getattr(statement, name)]))
    if statement.kind in ("rule", "decision") and memory.kind in ("fact", statement.kind):
        wanted |= {"kind": statement.kind, "severity": statement.severity or memory.severity}
    if wanted.get("kind") == "rule":
        wanted["severity"] = wanted["severity"] or store.DEFAULT_SEVERITY
    if changes := {name: value for name, value in wanted.items() if value != getattr(memory, name)}:
        memory = store.revise(session, memory, "updated", "It was remembered again.", **changes)
    return store.promote(session, memory, "A person asked to keep it.", confidence=statement.confidence)


def _reply(
    session: Session, memory: Memory, decision: Decision, reason: str, replaces: Memory | None = None
) -> Remembered:
    note_tags(session, memory.tags)
    return Remembered(
        id=memory.id, decision=decision, state=memory.state, reason=reason, replaces=replaces.id if replaces else None
    )
