"""Events as they are given, and as they are read back."""

from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, ConfigDict, Field, StrictBool

from brain_pipeline.schema.reports import Report

MAX_TEXT_CHARS = 100_000
FIRST_YEAR, LAST_YEAR = 1000, 9000
"""Far enough from the calendar's ends for any zone and period."""

EventSource = Literal["conversation", "document", "todo", "task", "forum", "commit"]


def storable(text: str) -> str:
    """Text without what no file or table can hold: NUL, and halves of surrogate pairs."""
    return text.replace("\0", "").encode(errors="replace").decode().strip()


def _as_text(value: Any) -> Any:
    """A task's number is as good a ref as its text."""
    return storable(value) if isinstance(value, str) else str(value) if type(value) is int else value


def _no_bare_number(value: Any) -> Any:
    """Pydantic would take "2026" or "20260302" for a count of seconds."""
    if isinstance(value, str) and ":" not in value:
        raise ValueError("it should be a time with its zone, such as 2026-03-02T09:00:00Z")
    return value


def _in_utc(moment: datetime) -> datetime:
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise ValueError(f"the year should be from {FIRST_YEAR} to {LAST_YEAR}")
    return moment.astimezone(UTC)


Name = Annotated[str, Field(min_length=1, max_length=1000), BeforeValidator(_as_text)]
Names = Annotated[list[Name], BeforeValidator(lambda value: [] if value is None else value)]
Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS), BeforeValidator(_as_text)]
Moment = Annotated[AwareDatetime, BeforeValidator(_no_bare_number), AfterValidator(_in_utc)]


class Event(Report):
    """Something that happened."""

    model_config = ConfigDict(extra="forbid")

    source: EventSource
    ref: Name
    """What it happened to: a conversation, a task's number, a commit's hash."""
    action: Name
    at: Moment
    text: Text
    actor: Annotated[Name | None, BeforeValidator(lambda value: value or None)] = None
    entities: Names = []
    """Ids, such as `repo:atlas-api`, or names."""
    tags: Names = []
    by_agent: StrictBool = False
    """What is learned from it waits for review."""
    remember: StrictBool = False
    """The same as a text that begins with "Remember this"."""


class StoredEvent(Event):
    model_config = ConfigDict(extra="ignore")

    id: str
    ref: str
    by_pipeline: bool = False
    """A compile's own record of a changed file."""
    learned_at: datetime | None = None
    erased: bool = False
    """Its text went with a forgotten memory."""


class RejectedLine(Report):
    line: int
    """From 1."""
    reason: str


class EventsAdded(Report):
    added: int = 0
    duplicates: int = 0
    rejected: list[RejectedLine] = []


class Promotion(Report):
    """A memory that became active."""

    id: str
    kind: str
    state: str
    """Its state now."""
    text: str
    at: datetime


class TimelineDay(Report):
    day: date
    """In the brain's time zone."""
    event_count: int
    by_source: dict[str, int]
    events: list[StoredEvent]
    """The latest ones, up to the cap."""
    promotion_count: int
    promotions: list[Promotion]
