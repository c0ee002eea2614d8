"""Sources, pages and a node's history."""

from typing import Annotated

from fastapi import APIRouter, Query

from brain_pipeline.schema.browsing import Annotations, History, Sources
from brain_pipeline.schema.reading import SourceText, WikiPage
from brain_pipeline.server.citations import Cited, read_cited
from brain_pipeline.server.page_elements import Element, page_elements
from brain_pipeline.server.requests import Day
from brain_pipeline.server.routes import MAX_PAGE, AsOf, Limit, Offset, TheBrain

MAX_QUOTE_CHARS = 2000

router = APIRouter(tags=["reading"])


class CitedSource(SourceText):
    cited: Cited | None = None
    """Where `quote` stands. None if it was not asked for, or the source no longer has it."""
    annotations: Annotations | None = None


class ShownPage(WikiPage):
    elements: list[Element | str] | None = None


@router.get("/sources")
def sources(brain: TheBrain, q: str = "", status: str | None = None, limit: Limit = 50, offset: Offset = 0) -> Sources:
    """The files, with why any was `skipped` or `failed`, and what is away."""
    return brain.sources(q, status=status, limit=limit, offset=offset)


@router.get("/source")
def source(
    brain: TheBrain,
    id: Annotated[str, Query(description="A source's id or path, or a passage's id.")],
    around: Annotated[str | None, Query(description="A passage's id, on which `limit` passages are centred.")] = None,
    quote: Annotated[str | None, Query(max_length=MAX_QUOTE_CHARS, description="Words to find and centre on.")] = None,
    limit: Annotated[int | None, Query(ge=1, le=MAX_PAGE)] = None,
    offset: Offset = 0,
    annotate: Annotated[bool, Query(description="Adds where it names nodes, decides and promises.")] = False,
) -> CitedSource:
    """A whole source, or with `limit` a part of it."""
    if quote is None:
        text, cited = brain.source(id, around=around, offset=offset, limit=limit), None
    else:
        text, cited = read_cited(brain, id, around, quote, limit)
    notes = brain.annotations(chunk.chunk_id for chunk in text.chunks) if annotate else None
    return CitedSource(**dict(text), cited=cited, annotations=notes)


@router.get("/page", response_model_exclude_defaults=True)
def page(
    brain: TheBrain,
    id: Annotated[str, Query(description="A node's id or name, or a page's path such as `index.md`.")],
    elements: Annotated[bool, Query(description="Adds the Markdown as a tree of elements.")] = False,
) -> ShownPage:
    """A page of the wiki, and where its links lead."""
    found = brain.page(id)
    return ShownPage(**dict(found), elements=page_elements(found) if elements else None)


@router.get("/history")
def history(
    brain: TheBrain,
    id: Annotated[str, Query(description="A node's id or name.")],
    as_of: AsOf = None,
    since: Day | None = None,
    until: Day | None = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> History:
    """What the dated sources say of a node, the latest first, with counts for each day."""
    return brain.history(id, since=since, until=until, as_of=as_of, limit=limit, offset=offset)
