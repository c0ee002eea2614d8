"""Supersedes the memories that a later one reverses. `claims` gives the verdict; this chooses the pairs.

A memory is compared once, after it first becomes active, and with a bounded number of others.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from brain_pipeline.claims import Claim, Comparison, Verdict, compare
from brain_pipeline.claims.outcomes import REVERSED
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.memory import cues, store
from brain_pipeline.memory.clusters import subject_of
from brain_pipeline.memory.drafts import MAX_DRAFT_CHARS
from brain_pipeline.memory.session import Session, reading, writing
from brain_pipeline.statements.cues import DECIDED, asserts

MEMORIES_PER_TERM = 50
"""Only so many of the latest memories that have a word are found by it."""
MAX_PARTNERS = 3
MIN_OVERLAP = 0.5
"""The share of the shorter memory's words that the other must have too."""
SURE = 2 / 3

# Its time is that at which a person last said it. A finished task happened, and nothing reverses that.
_ACTIVE = """
    select id, text, source_ref, kind = 'rule' and coalesce(score, 1) = 1, coalesce(score, 1) = 1,
        max(valid_at, coalesce((
            select max(at) from memory_events join events on events.id = event_id
            where memory_id = memories.id and not events.by_agent), '')) as said_at,
        (select min(event_id) from memory_events where memory_id = memories.id)
    from memories
    where state = 'active' and kind in ('fact', 'decision', 'rule') and length(text) <= ?
        and not (source = 'task' and source_ref is not null)
    order by said_at, rowid"""


@dataclass(frozen=True, eq=False)
class Said:
    id: str
    text: str
    source_ref: str | None
    is_requested_rule: bool
    is_requested: bool
    at: str
    event_id: str | None


class Pair(NamedTuple):
    earlier: Said
    later: Said
    is_announced: bool
    """The later one says that something changes, as "after all" does, and this is the memory that is most like it."""


def supersede_reversed(brain: BrainFolder) -> int:
    """Returns how many that were. Raises a `ModelError` if a model cannot be loaded, and the next run tries again."""
    with reading(brain) as session:
        if not (new := set(session.column("select memory_id from uncompared_memories"))):
            return 0
        pairs = list(_pairs(session, new))
        claims = [_claims(session, pair.earlier, pair.later) for pair in pairs]
    comparisons = compare(claims, brain) if claims else []
    with writing(brain) as session:
        active, count = set(session.column("select id from memories where state = 'active'")), 0
        for (earlier, later, is_announced), comparison in zip(pairs, comparisons, strict=True):
            if _is_reversal(comparison, is_announced) and {earlier.id, later.id} <= active:
                store.reverse(session, store.get(session, earlier.id), later.id)
                active.remove(earlier.id)
                count += 1
        session.run("delete from uncompared_memories where memory_id in (select value from json_each(?))", [list(new)])
    return count


def _is_reversal(comparison: Comparison, is_announced: bool) -> bool:
    """The comparison must be sure of a change. Where the writer announces one, it must be sure that there is none."""
    if is_announced:
        return comparison.verdict in (Verdict.CHANGE, Verdict.CONFLICT) or comparison.confidence < SURE
    return comparison.verdict == Verdict.CHANGE and comparison.confidence >= SURE


def _pairs(session: Session, new: set[str]) -> Iterator[Pair]:
    """An earlier and a later memory on one matter, of which one is new, in the order of the later ones."""
    having: dict[str, deque[Said]] = defaultdict(lambda: deque(maxlen=MEMORIES_PER_TERM))
    sizes: dict[Said, int] = {}
    for later in (Said(*row) for row in session.run(_ACTIVE, [MAX_DRAFT_CHARS])):
        subject = sorted(subject_of(REVERSED.sub("", DECIDED.sub("", later.text)), session.config.brain.language))
        shared = Counter(earlier for term in subject for earlier in reversed(having[term]))
        for rank, (earlier, count) in enumerate(shared.most_common(MAX_PARTNERS)):
            is_announced = rank == 0 and count > 1 and asserts(cues.TAKEN_BACK, later.text)
            is_alike = is_announced or count >= MIN_OVERLAP * min(len(subject), sizes[earlier])
            if is_alike and not new.isdisjoint((earlier.id, later.id)) and _may_reverse(later, earlier):
                yield Pair(earlier, later, is_announced)
        sizes[later] = len(subject)
        for term in subject:
            having[term].append(later)


def _may_reverse(later: Said, earlier: Said) -> bool:
    """Two refs are two things, one message does not reverse itself, and no passing remark ends a rule that was set."""
    if (earlier.source_ref and later.source_ref) or (earlier.event_id and earlier.event_id == later.event_id):
        return False
    return later.is_requested or not earlier.is_requested_rule


def _claims(session: Session, earlier: Said, later: Said) -> tuple[Claim, Claim]:
    """Claims of one day have no order, and memories do, so the earlier one is dated at least a day before."""
    first, last = (session.day_of(datetime.fromisoformat(each.at)) for each in (earlier, later))
    return Claim(earlier.text, min(first, last - timedelta(days=1))), Claim(later.text, last)
