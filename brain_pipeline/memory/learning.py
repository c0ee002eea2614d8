"""Learning's two halves: pending events become scored candidates, and candidates are promoted or rejected."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from brain_pipeline.memory import store
from brain_pipeline.memory.clusters import Cluster, are_alike, cluster_events, subject_of
from brain_pipeline.memory.drafts import Draft
from brain_pipeline.memory.events import select_events
from brain_pipeline.memory.scores import MAX_SCORE, PER_ECHO, score
from brain_pipeline.memory.session import Session
from brain_pipeline.memory.text import gist, hashtags
from brain_pipeline.schema.events import StoredEvent
from brain_pipeline.schema.memories import Memory, Statement

MAX_ECHOES_SOUGHT = 200
WITHOUT_THE_LLM = "To learn without the LLM, run `brain config set memory.drafting rules`."
DEFERRED = "deferred"
"""The revision of a candidate that learning left to a person."""

_OF_DAY = "learned_at is null and substr(recorded_at, 1, 10) = ?"
_UNDECIDED = f"""where state = 'draft' and score is not null
    and not exists (select 1 from revisions where memory_id = id and change = '{DEFERRED}')"""
_REFUSED = f"""select id, text from memories where state = 'rejected' and kind not in ('rollup', 'diary')
    and (score is null or exists (select 1 from revisions where memory_id = id and change = '{DEFERRED}'))"""
"""What was rejected in review, and not by learning."""


def pending_days(session: Session) -> list[date]:
    """An event belongs to the UTC day on which it arrived, whenever it happened, so none is ever too late."""
    days = session.column("select distinct substr(recorded_at, 1, 10) from events where learned_at is null order by 1")
    return list(map(date.fromisoformat, days))


def count_pending(session: Session, day: date | None = None) -> int:
    where, values = (_OF_DAY, [day.isoformat()]) if day else ("learned_at is null", [])
    return int(session.value(f"select count(*) from events where {where}", values))


def pending_clusters(session: Session, day: date) -> list[Cluster]:
    """No cluster reaches across the days on which its events happened."""
    by_day: dict[date, list[StoredEvent]] = defaultdict(list)
    for event in select_events(session, f"where {_OF_DAY} order by at, seq", [day.isoformat()]):
        by_day[session.day_of(event.at)].append(event)
    return [each for events in by_day.values() for each in cluster_events(events, session.config.brain.language)]


def store_candidates(session: Session, cluster: Cluster, drafts: Sequence[Draft]) -> int:
    """Store a cluster's drafts and mark its events as learned. Returns how many candidates that made."""
    ids = [event.id for event in cluster]
    among = "id in (select value from json_each(?))"
    # While the drafts were made, a person may have had an event's words forgotten.
    blank = set(session.column(f"select id from events where text = '' and {among}", [ids]))
    session.run(f"update events set learned_at = ? where {among}", [session.now, ids])
    merged: dict[tuple[str, str | None, bool], Draft] = {}
    for draft in drafts:
        if blank.isdisjoint(event.id for event in draft.events):
            first = merged.setdefault(key := (gist(draft.text), draft.source_ref, draft.events[0].by_agent), draft)
            merged[key] = replace(first, events=tuple({e.id: e for e in (*first.events, *draft.events)}.values()))
    language = session.config.brain.language
    subjects = {event.id: subject_of(event.text, language) for event in cluster[:MAX_ECHOES_SOUGHT]} if merged else {}
    for draft in merged.values():
        subject = subject_of(draft.text, language)
        alike = {key for key, other in subjects.items() if are_alike(subject, other)}
        value, reason = score(draft, len(alike.union(event.id for event in draft.events)) - 1)
        traced = (event.id for event in draft.events)
        store.insert(session, _statement(session, draft, value), "draft", f"{reason.capitalize()}.", traced, value)
    return len(merged)


def has_undecided(session: Session) -> bool:
    return bool(session.value(f"select 1 from memories {_UNDECIDED}"))


def has_uncompared(session: Session) -> bool:
    return bool(session.value("select 1 from uncompared_memories"))


def decide(session: Session, limit: int) -> Counter[str]:
    """Decide the best `limit` candidates, and count those that were `promoted`, `rejected` and left `waiting`."""
    candidates = store.select_memories(session, f"{_UNDECIDED} order by score desc, valid_at, rowid limit ?", [limit])
    if not candidates:
        return Counter()
    undecided = set(session.column(f"select id from memories {_UNDECIDED}"))
    kept = """select id, text from memories where state in ('draft', 'reviewed', 'active', 'archived')
              and kind not in ('rollup', 'diary') order by state = 'active'"""
    known = {gist(text): key for key, text in session.run(kept) if key not in undecided}
    refused = {gist(text): key for key, text in session.run(_REFUSED)}
    outcomes: Counter[str] = Counter()
    for memory_id, key in [(each.id, gist(each.text)) for each in candidates]:
        # Deciding one may have superseded another under its ref.
        if (candidate := store.get(session, memory_id)).state != "draft":
            outcomes["rejected"] += 1
            continue
        twin_id = known.get(key) or refused.get(key)
        outcomes[outcome := _decide(session, candidate, store.get(session, twin_id) if twin_id else None)] += 1
        if outcome != "rejected":
            known[key] = candidate.id
    return outcomes


def _decide(session: Session, candidate: Memory, twin: Memory | None) -> str:
    """`twin` says the same as the candidate."""
    settings, value = session.config.memory, candidate.score or 0.0
    why = candidate.reason[0].lower() + candidate.reason[1:].rstrip(".")
    is_request = value == 1.0
    if twin and twin.source_ref and candidate.source_ref not in (None, twin.source_ref):
        twin = None  # Two refs are two things, whatever they say.
    if twin and twin.state in store.WAITING and not twin.by_agent and not is_request and candidate.kind == "rule":
        value, why = min(round(value + PER_ECHO, 2), MAX_SCORE), f"{why}, and it was said before"
    is_worthy = value >= settings.promote_score and not candidate.by_agent
    if twin and twin.state != "superseded":
        # What a person put away comes back only when they ask for it.
        if not is_worthy or twin.state == "active" or (twin.state not in store.WAITING and not is_request):
            _share_events(session, candidate, twin)
            store.move(session, candidate, "rejected", f"It repeats {twin.id}, which is {twin.state}.")
            return "rejected"
        if twin.state != "rejected":
            _share_events(session, twin, candidate)
            store.move(session, twin, "superseded", f"{candidate.id} says the same.", superseded_by=candidate.id)
    if later := [m for m in store.under_ref(session, candidate.source_ref) if _is_newer(m, candidate)]:
        store.move(session, candidate, "rejected", f"{later[0].id} has the same source ref and is more recent.")
        return "rejected"
    if is_worthy:
        store.promote(session, candidate, f"It scored {value:g}: {why}.", score=value, confidence=min(value, MAX_SCORE))
        return "promoted"
    if value < settings.reject_score:
        store.move(session, candidate, "rejected", f"It scored {value:g}, under {settings.reject_score:g}: {why}.")
        return "rejected"
    cause = "An agent said it" if candidate.by_agent else f"That is under {settings.promote_score:g}"
    reason = f"It scored {value:g}: {why}. {cause}, so it waits for review."
    store.revise(session, candidate, DEFERRED, reason, reason=reason)
    return "waiting"


def _is_newer(other: Memory, candidate: Memory) -> bool:
    """An agent's draft outdates nothing."""
    return other.valid_at > candidate.valid_at and (other.state == "active" or not other.by_agent)


def _share_events(session: Session, giver: Memory, taker: Memory) -> None:
    store.trace(session, taker.id, session.column("select event_id from memory_events where memory_id = ?", [giver.id]))


def _statement(session: Session, draft: Draft, value: float) -> Statement:
    first = draft.events[0]
    return Statement(
        text=draft.text,
        kind=draft.kind,
        tags=[*draft.tags, *hashtags(draft.text), *(tag for event in draft.events for tag in event.tags)],
        entities=list(dict.fromkeys(entity for event in draft.events for entity in event.entities)),
        confidence=min(value, MAX_SCORE),
        valid_at=min(first.at, session.now),
        source=first.source,
        source_ref=draft.source_ref,
        by_agent=first.by_agent,
    )
