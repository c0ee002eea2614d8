"""The web application: the routes, the dashboard's files, and how a failure becomes a reply."""

import json
import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.staticfiles import StaticFiles

from brain_pipeline.core.errors import BrainError, ModelError, NotCompiledError, NotFoundError, UsageError, describe
from brain_pipeline.graph.errors import BackendError
from brain_pipeline.schema.events import RejectedLine
from brain_pipeline.schema.reports import Report
from brain_pipeline.schema.server import RecordsRefused
from brain_pipeline.schema.traversal import Entity, UnknownEntity
from brain_pipeline.server import API_PREFIX, DASHBOARD
from brain_pipeline.server.brains import BrainPool
from brain_pipeline.server.guard import Access, Guard
from brain_pipeline.server.routes import corrections, graph, memory, pipeline, reading, statements

STATIC = Path(__file__).with_name("static")
STATUSES: dict[type[Exception], int] = {
    UnknownEntity: 404,
    NotFoundError: 404,
    RecordsRefused: 422,
    RequestValidationError: 422,
    NotCompiledError: 409,
    UsageError: 400,
    ModelError: 502,
    BackendError: 502,
    BrainError: 500,
    OSError: 500,
}
"""The first that matches counts."""


class Failure(Report):
    error: str
    """The cause and the remedy."""
    candidates: list[Entity] | None = None
    """For an unknown entity, those that may have been meant."""
    rejected: list[RejectedLine] | None = None
    """For graph records, what is wrong with each."""


def create_app(pool: BrainPool, access: Access) -> FastAPI:
    # The stock documentation pages load their code from the network.
    app = FastAPI(title="brain-pipeline", version=version("brain-pipeline"), docs_url=None, redoc_url=None)
    app.state.pool = pool
    app.add_middleware(Guard, access=access)
    for kind in (*STATUSES, HTTPException, Exception):
        app.add_exception_handler(kind, _reply_to)
    failures: dict[int | str, dict[str, Any]] = {status: {"model": Failure} for status in ("4XX", "5XX")}
    for area in (pipeline, reading, statements, corrections, memory, graph):
        app.include_router(area.router, prefix=API_PREFIX, responses=failures)

    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules would not load.
    app.mount(f"{DASHBOARD}/static", StaticFiles(directory=STATIC))
    app.add_route(DASHBOARD, lambda request: FileResponse(STATIC / "index.html"), include_in_schema=False)
    app.add_route("/", lambda request: RedirectResponse(DASHBOARD), include_in_schema=False)
    return app


async def _reply_to(request: Request, error: Exception) -> Response:
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 500)
    failure, headers = Failure(error=describe(error)), None
    if isinstance(error, HTTPException):
        remedy = ". /openapi.json lists the routes." if error.status_code in (404, 405) else ""
        status, failure.error, headers = error.status_code, f"{error.detail}{remedy}", error.headers
    elif isinstance(error, RequestValidationError):
        failure.error = " ".join(dict.fromkeys(map(_explain, error.errors())))
    elif isinstance(error, UnknownEntity):
        failure.candidates = error.candidates
    elif isinstance(error, RecordsRefused):
        failure.rejected = error.rejected
    # Escaped as ASCII, since a message may repeat input that is no valid Unicode.
    return Response(json.dumps(failure.model_dump(exclude_none=True)), status, headers, "application/json")


def _explain(problem: dict[str, Any]) -> str:
    if problem["type"] == "json_invalid" or problem["loc"] == ("body",):
        return "the body should be a JSON object, sent with `Content-Type: application/json`."
    name = ".".join(map(str, problem["loc"][1:]))
    if problem["type"] == "missing":
        return f"`{name}` is missing; add it."
    if problem["type"] == "extra_forbidden":
        return f"there is no key `{name}`; /openapi.json lists the keys."
    return f"`{name}`: {problem['msg'].removeprefix('Value error, ').replace('Input should', 'it should')}."
