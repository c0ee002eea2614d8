"""The list of sources, a node's history, and what the brain knows of a source's words."""

from datetime import date

from brain_pipeline.schema.memories import Page
from brain_pipeline.schema.reports import Away, Report
from brain_pipeline.schema.statements import Kind, StatementItem
from brain_pipeline.schema.traversal import Entity


class SourceItem(Report):
    source_id: str
    path: str
    title: str
    format: str | None
    size_bytes: int
    stated_on: date | None
    status: str
    error: str | None
    """Why it failed or was skipped, with the remedy."""
    warnings: list[str]


class Sources(Page[SourceItem]):
    by_status: dict[str, int]
    """Counted without the filter on status. Those under `warning` are `ok` too."""
    away: list[Away]


class DayCounts(Report):
    day: date
    passages: int
    """Those that name the node, or stand under it."""
    decisions: int
    tasks: int
    closed: int


class HeldRelation(Report):
    """A row of `edge_periods`, in words."""

    subject: Entity
    relation: str
    object: Entity
    valid_from: date | None
    valid_until: date | None
    has_ended: bool
    first_stated_on: date | None
    last_stated_on: date | None
    end_stated_on: date | None
    source_id: str
    quote: str | None


class Line(Report):
    chunk_id: str
    locator: str
    quote: str


class HistoryEntry(Report):
    """What one source says of a node on one day."""

    day: date
    source_id: str | None
    """None for what a person closed."""
    title: str | None
    lines: list[Line]
    """The fullest lines that concern the node and are no statement."""
    stated: list[StatementItem]
    closed: list[StatementItem]


class History(Page[HistoryEntry]):
    """The entries come latest first. `days` and `relations` cover all time, whatever period was asked for."""

    node: Entity
    days: list[DayCounts]
    relations: list[HeldRelation]


class NamedSpan(Report):
    chunk_id: str
    char_start: int
    char_end: int
    node_id: str


class StatedSpan(Report):
    chunk_id: str
    char_start: int
    char_end: int
    kind: Kind
    status: str


class Annotations(Report):
    names: list[NamedSpan]
    statements: list[StatedSpan]
