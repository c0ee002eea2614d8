"""Memories, tags and what the methods that handle them return."""

from datetime import date, datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import Field

from brain_pipeline.schema.events import Moment, Name, Names, StoredEvent, Text
from brain_pipeline.schema.reports import LlmUsage, Report

Kind = Literal["fact", "decision", "rule", "diary", "rollup"]
State = Literal["draft", "reviewed", "active", "archived", "rejected", "superseded", "forgotten"]
Severity = Literal["critical", "high", "normal", "low"]
Outcome = Literal["fixed", "failed", "workaround", "observed"]
Verdict = Literal["reviewed", "accepted", "rejected"]
Decision = Literal["added", "duplicate", "superseded", "gated"]
TagLevel = Literal["important", "secondary"]
Confidence = Annotated[float, Field(ge=0, le=1)]

Item = TypeVar("Item")


class Page(Report, Generic[Item]):
    items: list[Item]
    total: int
    """How many match, on all pages."""
    limit: int
    offset: int


class Statement(Report):
    """What a memory says, before it has a place in the journal."""

    text: Text
    kind: Kind = "fact"
    tags: Names = []
    entities: Names = []
    """Ids or names. The memory's node is linked to them."""
    confidence: Confidence = 1.0
    valid_at: Moment
    """The time that it speaks of."""
    source: str = "person"
    """Its events' source, or `person`, `agent` or `pipeline`."""
    source_ref: Name | None = None
    """Its identity. Another text under the same one supersedes it."""
    by_agent: bool = False
    severity: Severity | None = None
    """For a rule. One with no triggers and no activities always applies."""
    triggers: Names = []
    activities: Names = []
    properties: dict[str, Any] = {}
    """A rollup's period, language and counts."""


class Memory(Statement):
    id: str
    state: State
    reason: str
    """Why it is in its state. A restored memory has the reason again for which it was first kept."""
    score: float | None = None
    """What learning scored it."""
    superseded_by: str | None = None
    revision: int
    created_at: datetime
    updated_at: datetime


class Revision(Report):
    """A memory as one change left it. Its text never changes: a new text is a new memory."""

    revision: int
    at: datetime
    change: str
    """`added`, a new state, `reversed`, an outcome, or `updated`."""
    state: State
    confidence: float
    tags: list[str]
    note: str


class MemoryDetail(Memory):
    events: list[StoredEvent]
    """The events that it came from, up to a cap."""
    event_count: int
    revisions: list[Revision]
    supersedes: list[str]


class Remembered(Report):
    id: str
    """The new memory; for `duplicate` and `gated`, the one that was there."""
    decision: Decision
    state: State
    reason: str
    replaces: str | None = None
    """The memory that it superseded, or will supersede once it is accepted."""


class Forgotten(Report):
    ids: list[str]
    """The memory, its earlier versions, and the rejected candidates from its events."""
    events: int
    """How many events lost their text."""
    dry_run: bool = False
    memories: list[Memory] = []
    """In a dry run, the memories of `ids`."""
    event_rows: list[StoredEvent] = []
    """In a dry run, the events that would lose their text."""


class MemoryCounts(Report):
    by_state: dict[str, int]
    by_kind: dict[str, int]
    """Of the active ones."""
    events: int
    pending_events: int
    important_tags: int
    secondary_tags: int
    last_learned_at: datetime | None


class Hit(Report):
    memory: Memory
    score: float


class Recalled(Report):
    memories: list[Hit]
    events: list[StoredEvent]
    """Only if the prompt is about recent time."""
    text: str
    """All of it as lines for a prompt."""
    tokens: int


class DiaryDay(Report):
    day: date
    entries: list[Memory]
    """What was written for the day, and learning's own entry."""


class Tag(Report):
    id: str
    score: float
    level: TagLevel
    choice: Literal["promoted", "demoted", "deleted"] | None
    """What a person decided. Scoring never overrules it."""
    memories: int
    events: int
    last_used_at: datetime | None
    unused: bool
    """No active memory carries it, and no event has lately, so it is suggested for clean-up."""


class LearnReport(Report):
    events: int = 0
    candidates: int = 0
    promoted: int = 0
    rejected: int = 0
    waiting: int = 0
    """Candidates that were left for a person to decide."""
    superseded: int = 0
    """Memories that a later one reversed."""
    diary_days: int = 0
    rollups: int = 0
    """Written or refreshed."""
    pending_events: int = 0
    """Left for the next run, because a cap was reached or model calls failed."""
    failure: str | None = None
    """Why events are pending, with the remedy. It is the first of the `warnings` too."""
    warnings: list[str] = []
    llm: LlmUsage = LlmUsage()
