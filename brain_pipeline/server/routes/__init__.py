"""The routes under `/api/brain`, a module for each area, and the parameters that they share."""

from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import AfterValidator
from starlette.concurrency import run_in_threadpool

from brain_pipeline import Brain
from brain_pipeline.core.errors import UsageError
from brain_pipeline.server.brains import BrainPool, HostedBrain
from brain_pipeline.server.requests import Day

MAX_PAGE = 1000


async def _hosted(
    request: Request, namespace: Annotated[str | None, Query(description="A registered brain's name.")] = None
) -> HostedBrain:
    """The name may stand in the query or in the body. A body that cannot be read is the route's to refuse."""
    try:
        body = await request.json() if await request.body() else None
    except ValueError:
        body = None
    stated = body.get("namespace") if isinstance(body, dict) else None
    if stated is not None and (not isinstance(stated, str) or (namespace and stated != namespace)):
        raise UsageError("give `namespace` once, as a brain's name.")
    pool: BrainPool = request.app.state.pool
    name = namespace or stated
    return await run_in_threadpool(pool.named, name) if name else pool.named(None)


def _split(values: list[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


Host = Annotated[HostedBrain, Depends(_hosted)]


async def _brain(hosted: Host) -> Brain:
    return hosted.brain


TheBrain = Annotated[Brain, Depends(_brain)]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Offset = Annotated[int, Query(ge=0, le=1 << 31)]
AsOf = Annotated[Day | None, Query(alias="asOf", description="Answer as if it were this day.")]
Some = Annotated[
    list[str], Query(default_factory=list, description="Repeat it, or use commas."), AfterValidator(_split)
]
