"""Decisions, tasks and the brief."""

from typing import Annotated

from fastapi import APIRouter, Query

from brain_pipeline.schema.memories import Page
from brain_pipeline.schema.statements import Brief, Kind, StatementItem
from brain_pipeline.server.requests import Day
from brain_pipeline.server.routes import AsOf, Limit, Offset, TheBrain

router = APIRouter(tags=["statements"])

About = Annotated[str | None, Query(description="A node's id or name, or else words to look for.")]


@router.get("/statements")
def statements(
    brain: TheBrain,
    kind: Kind | None = None,
    about: About = None,
    owner: str | None = None,
    status: Annotated[str | None, Query(description="One of a statement, `overdue`, `due` or `all`.")] = None,
    since: Day | None = None,
    until: Day | None = None,
    as_of: AsOf = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Page[StatementItem]:
    """Decisions, tasks or both, the newest first. By default, those that stand or are open."""
    period = {"since": since, "until": until, "as_of": as_of}
    return brain.statements(kind, about=about, owner=owner, status=status, limit=limit, offset=offset, **period)


@router.get("/brief")
def brief(
    brain: TheBrain, since: Day | None = None, until: Day | None = None, about: About = None, as_of: AsOf = None
) -> Brief:
    """What was decided, opened, done, overdue and changed. The period ends on `asOf` at the latest."""
    return brain.brief(since=since, until=min(filter(None, (until, as_of)), default=None), about=about)
