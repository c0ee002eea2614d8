"""Supersedes the memories that a later one reverses. `claims` gives the verdict; this chooses the pairs.

A memory is compared once, after it first becomes active, and with a bounded number of others.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from brain_pipeline.claims import Claim, Comparison, Verdict, compare
from brain_pipeline.claims.commitment import Commitment, telling_terms
from brain_pipeline.claims.commitments import SURE, compare_commitments
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.memory import store
from brain_pipeline.memory.drafts import MAX_DRAFT_CHARS
from brain_pipeline.memory.session import Session, reading, writing

MEMORIES_PER_TERM = 50
"""Only so many of the latest memories that have a word are found by it."""
MAX_PARTNERS = 3
MIN_OVERLAP = 0.5
"""The share of the shorter memory's words that the other must have too."""

# Its time is that at which a person last said it. A finished task happened, and nothing reverses that.
_ACTIVE = """
    select id, kind, text, source_ref, coalesce(score, 1) = 1 as is_requested,
        (select min(event_id) from memory_events where memory_id = memories.id) as event_id,
        max(valid_at, coalesce((
            select max(at) from memory_events join events on events.id = event_id
            where memory_id = memories.id and not events.by_agent), '')) as said_at
    from memories
    where state = 'active' and kind in ('fact', 'decision', 'rule') and length(text) <= ?
        and not (source = 'task' and source_ref is not null)
    order by said_at, rowid"""


@dataclass(frozen=True, eq=False)
class Said:
    id: str
    kind: str
    text: str
    source_ref: str | None
    is_requested: bool
    event_id: str | None
    day: date


def supersede_reversed(brain: BrainFolder) -> int:
    """Returns how many that were. Raises a `ModelError` if a model cannot be loaded, and the next run tries again."""
    with reading(brain) as session:
        if not (new := set(session.column("select memory_id from uncompared_memories"))):
            return 0
        pairs = list(_pairs(session, new))
    successors: dict[str, str] = {}
    for earlier, later in pairs:
        if earlier.id not in successors and _is_reversed(earlier, later, brain):
            successors[earlier.id] = later.id
    with writing(brain) as session:
        # Meanwhile a person may have archived or forgotten one.
        active = set(session.column("select id from memories where state = 'active'"))
        reversals = [pair for pair in successors.items() if active.issuperset(pair)]
        for earlier_id, later_id in reversals:
            store.reverse(session, store.get(session, earlier_id), later_id)
        session.run("delete from uncompared_memories where memory_id in (select value from json_each(?))", [list(new)])
    return len(reversals)


def _pairs(session: Session, new: set[str]) -> Iterator[tuple[Said, Said]]:
    """An earlier and a later memory on one matter, of which one is new, in the order of the later ones."""
    having: dict[str, deque[Said]] = defaultdict(lambda: deque(maxlen=MEMORIES_PER_TERM))
    sizes: dict[Said, int] = {}
    for row in session.rows(_ACTIVE, [MAX_DRAFT_CHARS]):
        day = session.day_of(datetime.fromisoformat(row.pop("said_at")))
        later = Said(**row, day=day)
        terms = telling_terms(later.text, session.config.brain.language)
        shared = Counter(earlier for term in terms for earlier in reversed(having[term]))
        for earlier, count in shared.most_common(MAX_PARTNERS):
            is_alike = count >= MIN_OVERLAP * min(len(terms), sizes[earlier])
            if is_alike and not new.isdisjoint((earlier.id, later.id)) and _may_reverse(later, earlier):
                yield earlier, later
        sizes[later] = len(terms)
        for term in terms:
            having[term].append(later)


def _may_reverse(later: Said, earlier: Said) -> bool:
    """Two refs are two things, one message does not reverse itself, and no passing remark ends a rule that was set."""
    if (earlier.source_ref and later.source_ref) or (earlier.event_id and earlier.event_id == later.event_id):
        return False
    return later.is_requested or not (earlier.kind == "rule" and earlier.is_requested)


def _is_reversed(earlier: Said, later: Said, brain: BrainFolder) -> bool:
    """A decision is compared as one in a note is, and a fact or a rule as any claim."""

    def judge(one: Claim, other: Claim) -> Comparison:
        return compare([(one, other)], brain)[0]

    # Claims of one day have no order, and memories do, so the earlier one is dated at least a day before.
    claims = Claim(earlier.text, min(earlier.day, later.day - timedelta(days=1))), Claim(later.text, later.day)
    if earlier.kind != "decision":
        verdict, confidence = judge(*claims)
        return verdict is Verdict.CHANGE and confidence >= SURE
    language = brain.config.brain.language
    one, other = (Commitment(claim, "decision", language) for claim in claims)
    return compare_commitments(one, other, judge).verdict is Verdict.CHANGE
