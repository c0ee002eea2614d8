"""The brain as a whole: its state, compiling, questions, lint and the prompt bundle."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request

from brain_pipeline.schema.bundle import Bundle
from brain_pipeline.schema.reports import CompileReport
from brain_pipeline.schema.search import Citation, Mode, QueryResult
from brain_pipeline.schema.server import Overview, ServerStatus
from brain_pipeline.server import requests
from brain_pipeline.server.findings import RemediedFindings, page_of, with_commands
from brain_pipeline.server.routes import AsOf, Host, Limit, Offset, Some, TheBrain

router = APIRouter(tags=["brain"])


class HighlightedCitation(Citation):
    highlights: list[tuple[int, int]] = []
    """If they were asked for: where the question's words start and end in `text`, in code points."""


class HighlightedResult(QueryResult):
    citations: list[HighlightedCitation] = []  # type: ignore[assignment]


@router.get("/brains")
def brains(request: Request) -> list[str]:
    """The names that `namespace` takes, the default first."""
    return list(request.app.state.pool.paths())


@router.get("/status")
def status(hosted: Host) -> ServerStatus:
    """Whether the brain is busy, ready, or has a warning or an error; what is running, and how far it is."""
    return hosted.status()


@router.get("/overview")
def overview(brain: TheBrain) -> Overview:
    """The brain in figures, with its last compile."""
    return brain.overview()


@router.post("/compile")
async def compile_brain(
    hosted: Host, body: Annotated[requests.Compile, Body(default_factory=requests.Compile)]
) -> CompileReport:
    """Bring the graph and the wiki up to date. It answers when that is done; meanwhile `status` shows the progress."""
    return await hosted.jobs.compile(**body.given())


@router.get("/query")
def query(
    hosted: Host,
    q: str,
    type: Some,
    tag: Some,
    kind: Some,
    k: Annotated[int | None, Query(ge=1, le=1000)] = None,
    mode: Mode = Mode.AUTO,
    budget: int | None = None,
    path: Annotated[list[str] | None, Query(description="A glob. Repeat it for several.")] = None,
    since: requests.Day | None = None,
    until: requests.Day | None = None,
    as_of: AsOf = None,
    exclude: Annotated[list[str] | None, Query(description="No passage with this word. Repeat it for several.")] = None,
    answer: Annotated[bool, Query(description="Whether the brain's LLM, if it has one, writes an answer.")] = True,
    explain: bool = False,
    highlight: bool = False,
) -> HighlightedResult:
    """The passages that answer a question, the best first."""
    filters = {"paths": path or (), "node_types": type, "tags": tag, "kinds": kind, "since": since, "until": until}
    filters |= {"as_of": as_of, "exclude": exclude or ()}
    found = hosted.query(q, k=k, mode=mode, budget=budget, answer=answer, explain=explain, **filters)
    result = HighlightedResult.model_validate(found.model_dump())
    if highlight:
        spans = hosted.brain.highlights(q, [citation.text for citation in result.citations])
        for citation, marked in zip(result.citations, spans, strict=True):
            citation.highlights = marked
    return result


@router.get("/lint")
def lint(brain: TheBrain, kind: Some, severity: Some, limit: Limit = 50, offset: Offset = 0) -> RemediedFindings:
    """The findings in the current snapshot, and the checks that did not run."""
    return with_commands(page_of(brain.lint(), kind, severity, limit, offset))


@router.post("/prompt-bundle")
def prompt_bundle(
    brain: TheBrain, body: Annotated[requests.PromptBundle, Body(default_factory=requests.PromptBundle)]
) -> Bundle:
    """Always-on rules, rules for this prompt or activity, and ranked results, within one token budget."""
    return brain.prompt_bundle(**body.given())
