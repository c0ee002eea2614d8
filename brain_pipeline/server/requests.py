"""The bodies of HTTP requests. A key may be written in camelCase or in snake_case; an unknown one is refused."""

from datetime import UTC, date, datetime
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from brain_pipeline.schema.bundle import DEFAULT_BUDGET
from brain_pipeline.schema.events import MAX_TEXT_CHARS
from brain_pipeline.schema.memories import Kind, Severity

MAX_NODES_DRAWN = 2000


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else [] if value is None else value


def _day_or_time(value: Any) -> Any:
    """A day means all of it, in the brain's zone, so it must not be read as its midnight, nor a midnight as a day."""
    if not isinstance(value, str):
        return value
    try:
        if len(value) == len("2026-03-02"):
            return date.fromisoformat(value)
        moment = datetime.fromisoformat(value.upper())
        moment.astimezone(UTC)  # Fails if its zone takes it off the calendar.
    except (ValueError, OverflowError):
        raise ValueError("write a day such as 2026-03-02, or a time such as 2026-03-02T09:00:00Z") from None
    return moment


def _day(value: Any) -> Any:
    """A source is dated by its day, so a time stands for the day that it is written with."""
    when = _day_or_time(value)
    return when.date() if isinstance(when, datetime) else when


Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS)]
Texts = Annotated[list[Text], BeforeValidator(_listed)]
When = Annotated[datetime | date, BeforeValidator(_day_or_time)]
Day = Annotated[date, BeforeValidator(_day)]


class Request(BaseModel):
    model_config = ConfigDict(
        extra="forbid", alias_generator=to_camel, populate_by_name=True, use_attribute_docstrings=True
    )

    namespace: Text | None = None
    """A registered brain's name. By default, the one that the server was started on."""

    def given(self, *without: str) -> dict[str, Any]:
        """The values as keyword arguments. What was left out or is null takes the default of `Brain`."""
        names = self.model_fields_set - {"namespace", *without}
        return {name: value for name in names if (value := getattr(self, name)) is not None}


class Learn(Request):
    yes: bool = False
    """Accepts the estimate of what an LLM will cost."""


class Compile(Learn):
    dry_run: bool = False
    allow_empty: bool = False
    strict: bool = False


class Decision(Request):
    reason: Text = ""


class Events(Request):
    """One event, or a list of them, may also be sent bare."""

    events: list[Any]
    """Each has `source`, `ref`, `action`, `at` and `text`, and may have `actor`, `entities` and `tags`."""

    @model_validator(mode="before")
    @classmethod
    def _wrapped(cls, body: Any) -> Any:
        if isinstance(body, dict) and "events" not in body:
            return {"events": [{key: value for key, value in body.items() if key != "namespace"}]}
        return {"events": body} if isinstance(body, list) else body


class Retain(Request):
    content: Text
    kind: Kind | None = None
    source_ref: Text | None = None
    """Its identity: another text under the same one supersedes it."""
    entities: Texts = []
    tags: Texts = []
    confidence: float | None = None
    valid_at: When | None = None
    by_agent: bool = False
    """Keeps it as a draft until it is reviewed."""
    severity: Severity | None = None
    triggers: Texts = []
    activities: Texts = []


class Recall(Request):
    prompt: Text
    limit: int = 8
    budget: int = 1000
    kinds: Texts = []
    tags: Texts = []
    sources: Texts = []
    since: When | None = None
    until: When | None = None
    exclude: Texts = []


class PromptBundle(Request):
    prompt: Text = ""
    activity: Texts = []
    """What the caller is doing, such as `commit`."""
    budget: int = DEFAULT_BUDGET
    rules_budget: int | None = None
    """The part of the budget that always-on rules may take. By default, a third."""
    limit: int = 8
    exclude: Texts = []
    """Ids that the caller has already."""


class SpineRequest(Request):
    entity: Text
    depth: int = 2
    per_group: int = 10
    roles: Texts | None = None
    hubs: Texts | None = None
    window: Text | None = None
    """Such as `24h`, `7d`, `2w` or `3m`."""
    since: Text | None = None
    until: Text | None = None
    time_roles: Texts | None = None
    as_of: Text | None = None
    """A day: only what was stated by then, and held then."""


class Explore(Request):
    entity: Text | None = None
    types: Texts = []
    have: Annotated[Texts, Field(max_length=MAX_NODES_DRAWN)] = []
    """The ids of the nodes that are drawn already."""
    limit: int = 30
    as_of: Day | None = None


class GraphWrite(Request):
    """Graph records are numbered from 1 through `nodes`, `edges` and `records`."""

    nodes: list[Any] = []
    """Each has `id`, `type` and `name`, and may have `aliases`, `at` and `properties`."""
    edges: list[Any] = []
    """Each has `type`, `from` and `to`, and may have `at` and `properties`."""
    records: list[Any] = []
    """Nodes and edges in any order."""
    ref: Text | None = None
    """The batch replaces the last one with this ref. With no records, it withdraws that one."""


class Close(Request):
    dropped: bool = False
    """The task was given up, and not done."""


class Reassign(Request):
    owner: Text
    """A node's id or name."""


class Merge(Request):
    keep: Text
    other: Text


class Subject(Request):
    id: Text
    """A node's id or name, or an edge's id."""


class Retype(Request):
    id: Text
    type: Text


class Undo(Request):
    entirely: bool = False
    """Earlier corrections of the same thing do not come back either."""
