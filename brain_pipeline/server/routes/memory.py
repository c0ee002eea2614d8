"""Events, memories, tags and the timeline."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query

from brain_pipeline.schema.events import EventsAdded, TimelineDay
from brain_pipeline.schema.memories import Forgotten, LearnReport, Memory, MemoryDetail, Page, Recalled, Remembered, Tag
from brain_pipeline.server import requests
from brain_pipeline.server.requests import When
from brain_pipeline.server.routes import Host, Limit, Offset, Some, TheBrain

router = APIRouter(tags=["memory"])


async def _filters(
    kind: Some,
    tag: Some,
    source: Some,
    since: When | None = None,
    until: When | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> dict[str, Any]:
    window = {"since": since, "until": until, "limit": limit, "offset": offset}
    return {"kinds": kind, "tags": tag, "sources": source} | window


Filters = Annotated[dict[str, Any], Depends(_filters)]


@router.get("/memories")
def memories(brain: TheBrain, filters: Filters, state: Some, q: str = "") -> Page[Memory]:
    """The active ones unless `state` says otherwise: the latest first, or with `q` the best match first."""
    if not q.strip():
        return brain.memories(states=state or "active", **filters)
    hits = brain.search_memories(q, states=state or "active", **filters)
    return Page(items=[hit.memory for hit in hits.items], total=hits.total, limit=hits.limit, offset=hits.offset)


@router.get("/candidates")
def candidates(brain: TheBrain, kind: Some, tag: Some, limit: Limit = 50, offset: Offset = 0) -> Page[Memory]:
    """What waits to be promoted or rejected."""
    return brain.candidates(kinds=kind, tags=tag, limit=limit, offset=offset)


@router.get("/memory/{id}")
def memory(brain: TheBrain, id: str) -> MemoryDetail:
    """One memory, with the events that it came from and its revisions."""
    return brain.memory(id)


@router.post("/memory/{id}/archive")
def archive_memory(
    brain: TheBrain, id: str, body: Annotated[requests.Decision, Body(default_factory=requests.Decision)]
) -> Memory:
    """Take it out of search and the graph, and keep it."""
    return brain.archive_memory(id, reason=body.reason)


@router.post("/memory/{id}/promote")
def promote_memory(
    brain: TheBrain, id: str, body: Annotated[requests.Decision, Body(default_factory=requests.Decision)]
) -> Memory:
    """Make a candidate active, or bring back an archived memory."""
    return brain.promote_memory(id, reason=body.reason)


@router.post("/memory/{id}/reject")
def reject_memory(
    brain: TheBrain, id: str, body: Annotated[requests.Decision, Body(default_factory=requests.Decision)]
) -> Memory:
    """Refuse a candidate. Only `promote` brings it back."""
    return brain.reject_memory(id, reason=body.reason)


@router.delete("/memory/{id}")
def forget_memory(brain: TheBrain, id: str, dry_run: Annotated[bool, Query(alias="dryRun")] = False) -> Forgotten:
    """Erase it, with its earlier versions and its events' words. With `dryRun`, only show those."""
    return brain.forget_memory(id, dry_run=dry_run)


@router.get("/tags")
def tags(brain: TheBrain, level: Some, unused: bool | None = None, limit: Limit = 100, offset: Offset = 0) -> Page[Tag]:
    """The important ones first. `level` is `important` or `secondary`."""
    return brain.tags(levels=level, unused=unused, limit=limit, offset=offset)


@router.post("/tag/{id:path}/promote")
def promote_tag(brain: TheBrain, id: str) -> Tag:
    return brain.promote_tag(id)


@router.post("/tag/{id:path}/demote")
def demote_tag(brain: TheBrain, id: str) -> Tag:
    return brain.demote_tag(id)


@router.delete("/tag/{id:path}")
def delete_tag(brain: TheBrain, id: str) -> Tag:
    """Take it off every memory, and keep it off."""
    return brain.delete_tag(id)


@router.get("/timeline")
def timeline(
    brain: TheBrain,
    source: Some,
    since: When | None = None,
    until: When | None = None,
    per_day: Annotated[int, Query(alias="perDay")] = 20,
    limit: Limit = 14,
    offset: Offset = 0,
) -> Page[TimelineDay]:
    """Events and promotions by day, the latest first. `perDay` caps a day's lists, and never its counts."""
    return brain.timeline(sources=source, since=since, until=until, per_day=per_day, limit=limit, offset=offset)


@router.post("/events")
def add_events(brain: TheBrain, body: requests.Events) -> EventsAdded:
    """A bad event is reported by its number from 1, and the rest go in."""
    return brain.add_events(body.events)


@router.post("/learn/run")
async def learn(hosted: Host, body: Annotated[requests.Learn, Body(default_factory=requests.Learn)]) -> LearnReport:
    """Turn pending events into memories. It answers when that is done; meanwhile `status` shows the progress."""
    return await hosted.jobs.learn(**body.given())


@router.post("/retain")
def retain(brain: TheBrain, body: requests.Retain) -> Remembered:
    """Keep a text, which search finds at once. With the kind `rollup`, this is how an outside rollup arrives."""
    return brain.remember(body.content, **body.given("content"))


@router.post("/recall")
def recall(brain: TheBrain, body: requests.Recall) -> Recalled:
    """The memories, and recent events, that a chat prompt should carry."""
    return brain.recall(**body.given())
