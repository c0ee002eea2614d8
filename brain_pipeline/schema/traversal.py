"""What the spine, `neighbors` and a shortest path return, and the error for an entity that is not found."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Literal

from pydantic import AliasChoices, Field

from brain_pipeline.core.errors import UsageError
from brain_pipeline.schema.reports import Report

Direction = Literal["out", "in", "both"]


class Entity(Report):
    id: str
    name: str
    type: str


class UnknownEntity(UsageError):
    """No node has the id or name that was asked for."""

    def __init__(self, entity: str, candidates: Sequence[Entity] = ()) -> None:
        self.entity, self.candidates = entity, list(candidates)
        listed = "".join(f"\n  {each.name} ({each.type}, {each.id})" for each in candidates)
        remedy = f"Did you mean one of these?{listed}" if listed else "Try a part of the name, or `brain compile`."
        super().__init__(f"no entity has the id or name {entity!r}. {remedy}")


class Period(Report):
    """A row of `edge_periods`."""

    edge_id: str
    label: str | None
    valid_from: date | None
    valid_until: date | None
    has_ended: bool
    source_id: str
    quote: str | None
    end_source_id: str | None
    end_quote: str | None


class Reached(Entity):
    depth: int
    """The fewest edges between the root and it."""
    via: str
    """The type of the last of those edges."""
    edge_id: str
    """That edge."""
    path: list[str]
    """The ids from the root to it, both included."""
    periods: list[Period] = []
    """Those of every edge between it and the node before it on that path."""


class _Rooted(Report):
    root: Entity
    namesakes: list[Entity] = []
    """Other nodes with the name that was asked for. Ask for one by its id."""
    as_of: date | None = None
    warnings: list[str] = []


class Neighbors(_Rooted):
    hops: int
    direction: Direction
    total: int
    shown: int
    capped: bool
    items: list[Reached]
    """The nearest first, then by name."""


class SpineItem(Reached):
    at: datetime | None


class SpineGroup(Report):
    role: str
    total: int
    shown: int
    capped: bool
    undated: int = 0
    """How many more the window left out because they have no time."""
    items: list[SpineItem]


class Window(Report):
    since: datetime | None
    until: datetime | None
    applied_to: list[str] = Field(
        serialization_alias="appliedTo", validation_alias=AliasChoices("appliedTo", "applied_to")
    )


class Spine(_Rooted):
    depth: int
    hubs: list[str]
    window: Window | None
    groups: list[SpineGroup]


class Quote(Report):
    source_id: str
    path: str
    chunk_id: str | None
    locator: str | None
    quote: str | None
    """None where the evidence is a file's name or metadata."""
    confidence: float
    stated_on: date | None = None


class PathEdge(Report):
    edge_id: str
    type: str
    from_node: str
    to_node: str
    evidence_total: int
    evidence: list[Quote]
    """The surest few."""


class ShortestPath(Report):
    start: Entity
    end: Entity
    found: bool
    nodes: list[Entity]
    """From the start to the end; empty if nothing joins them."""
    edges: list[PathEdge]
    """The edge between each node and the next, whichever way it points."""
    warnings: list[str] = []
