"""What `decisions`, `tasks` and `brief` return, to Python callers and as JSON."""

from datetime import date
from typing import Literal

from brain_pipeline.schema.reports import CompileReport, Report

Kind = Literal["decision", "task"]
STATUSES: dict[Kind, tuple[str, ...]] = {"decision": ("standing", "superseded"), "task": ("open", "done", "dropped")}
"""The first is that of one which still holds."""
BY_DUE_DAY = ("overdue", "due")
"""A listing takes these as statuses too: an open task is past its day, or has one to come."""


class StatementItem(Report):
    """A decision or a task: the latest row of `statements` that states it, with names for its ids."""

    statement_id: str
    kind: Kind
    source_id: str
    chunk_id: str
    char_start: int
    char_end: int
    quote: str
    heading: str | None
    context: str | None
    stated_on: date | None
    topic_id: str | None
    speaker_id: str | None
    owner_id: str | None
    owner_name: str | None
    due_on: date | None
    thread_id: str
    status: str
    closed_by: str | None
    closed_on: date | None
    closed_source_id: str | None
    closed_quote: str | None
    confidence: float
    model_id: str

    path: str
    topic: str | None
    """The heading that it stands under, or else its topic's name."""
    speaker: str | None
    owner: str | None
    first_stated_on: date | None
    times_stated: int
    days_since_stated: int | None
    """How long before the day of asking it was last mentioned."""
    is_overdue: bool
    is_doubtful: bool = False
    """Wherever it was found, the words may be no decision or task at all."""


class RoleChange(Report):
    """A period of `edge_periods` that began or ended."""

    edge_id: str
    day: date
    change: Literal["began", "ended"]
    subject: str
    relation: str
    """The period's label, or else the edge's type in words."""
    object: str
    quote: str | None
    path: str | None
    source_id: str | None


class Gist(Report):
    """How an item of an agenda ended."""

    item: str | None
    """None for what stands under no item, or only under one of the template."""
    quotes: list[str]
    """The sentences that are likeliest to say so, in reading order, but for those that are statements."""
    statement_ids: list[str]
    """Its decisions and tasks that the brief lists."""


class Agenda(Report):
    """The items that a source has text under, on one day."""

    day: date
    path: str
    source_id: str
    items: list[str]
    gists: list[Gist] = []
    """One for each item, and one for the rest of the note if that tells anything. Only the latest notes have them."""

    @property
    def bare_items(self) -> list[str]:
        """Those of which the brief has nothing but the title."""
        told = {gist.item for gist in self.gists if gist.quotes or gist.statement_ids}
        return [item for item in self.items if item not in told]


class Brief(Report):
    """What happened from `since` through `until`, as it stood on that last day. Each list is in the order of time."""

    since: date
    until: date
    about: str | None
    paths: list[str]
    """The sources that are dated in that time."""
    source_ids: list[str]
    """The same by id, since files in two source folders may have one path."""
    decided: list[StatementItem]
    opened: list[StatementItem]
    """Tasks that were first stated in that time, and are open at its end."""
    carried_over: list[StatementItem]
    """Earlier tasks that were stated again, and are still open."""
    done: list[StatementItem]
    overdue: list[StatementItem]
    """Open tasks that are past their day, and that fell due or were stated in that time."""
    changed: list[StatementItem]
    """Decisions that were superseded, and tasks that were dropped."""
    roles: list[RoleChange]
    discussed: list[Agenda] = []
    """What came up, whether or not anything was decided on it."""


class StatementCorrection(Report):
    statement_id: str
    change: Literal["closed", "dropped", "reopened", "reassigned", "rejected"]
    message: str
    undo_id: int | None = None
    """What `Brain.undo` takes."""
    compiled: CompileReport | None = None
    """The compile that brought it into the tables, if one was run."""
