"""What a person corrects. Each reply has an `undo_id`."""

from typing import Annotated

from fastapi import APIRouter, Body

from brain_pipeline.schema.findings import Decision, StandingCorrection, Undone
from brain_pipeline.schema.memories import Page
from brain_pipeline.schema.statements import StatementCorrection
from brain_pipeline.server import requests
from brain_pipeline.server.routes import Limit, Offset, TheBrain

router = APIRouter(tags=["corrections"])


@router.post("/finding/{id}/dismiss")
def dismiss(brain: TheBrain, id: str) -> Decision:
    """Hear no more of a finding. `lint` drops it at once."""
    return brain.dismiss(id)


@router.post("/statement/{id}/close")
def close_statement(
    brain: TheBrain, id: str, body: Annotated[requests.Close, Body(default_factory=requests.Close)]
) -> StatementCorrection:
    """A task is done or `dropped`, or a decision no longer stands. Listings show this and the next three at once."""
    return brain.close_statement(id, dropped=body.dropped)


@router.post("/statement/{id}/reopen")
def reopen_statement(brain: TheBrain, id: str) -> StatementCorrection:
    """It still holds, whatever has closed it so far."""
    return brain.reopen_statement(id)


@router.post("/statement/{id}/reassign")
def reassign_statement(brain: TheBrain, id: str, body: requests.Reassign) -> StatementCorrection:
    """A task has another owner."""
    return brain.reassign_statement(id, body.owner)


@router.post("/statement/{id}/reject")
def reject_statement(brain: TheBrain, id: str) -> StatementCorrection:
    """These words are no decision or task."""
    return brain.reject_statement(id)


@router.post("/graph/merge")
def merge(brain: TheBrain, body: requests.Merge) -> Decision:
    """Two nodes are one. The next compile applies it."""
    return brain.merge(body.keep, body.other)


@router.post("/graph/retype")
def retype(brain: TheBrain, body: requests.Retype) -> Decision:
    """A node has another type, and so another id. The next compile applies it."""
    return brain.retype(body.id, body.type)


@router.post("/graph/wrong")
def mark_wrong(brain: TheBrain, body: requests.Subject) -> Decision:
    """Keep a node or an edge out of the graph, from the next compile on."""
    return brain.mark_wrong(body.id)


@router.post("/undo/{undo_id}")
def undo(brain: TheBrain, undo_id: int, body: Annotated[requests.Undo, Body(default_factory=requests.Undo)]) -> Undone:
    """Take any of these back."""
    return brain.undo(undo_id, entirely=body.entirely)


@router.get("/corrections")
def corrections(brain: TheBrain, limit: Limit = 50, offset: Offset = 0) -> Page[StandingCorrection]:
    """Those that stand, the latest first."""
    return brain.corrections(limit=limit, offset=offset)
