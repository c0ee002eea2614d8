"""Says which sentences state a decision or a task."""

from collections.abc import Sequence
from typing import NamedTuple

from brain_pipeline.schema.statements import Kind
from brain_pipeline.statements import rules
from brain_pipeline.statements.candidates import Candidate

RULES = "rules"
MARKED_CONFIDENCE, CUED_CONFIDENCE = 0.9, 0.6


class Judgement(NamedTuple):
    kind: Kind
    confidence: float
    model_id: str


def classify(candidates: Sequence[Candidate]) -> list[Judgement | None]:
    """One result for each candidate."""
    return [_by_rules(each) for each in candidates]


def _by_rules(candidate: Candidate) -> Judgement | None:
    if kind := rules.marked_kind(candidate):
        return Judgement(kind, MARKED_CONFIDENCE, RULES)
    return Judgement(kind, CUED_CONFIDENCE, RULES) if (kind := rules.cued_kind(candidate)) else None
