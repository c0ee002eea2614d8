"""Says which sentences state a decision or a task: by the fitted head, or by the rules where that cannot serve."""

from collections.abc import Sequence
from typing import NamedTuple

from brain_pipeline.models.embedding.states import ReadStates
from brain_pipeline.schema.statements import Kind
from brain_pipeline.statements import head, rules
from brain_pipeline.statements.candidates import Candidate
from brain_pipeline.statements.method import HEAD, RULES

MARKED_CONFIDENCE, CUED_CONFIDENCE = 0.9, 0.6


class Judgement(NamedTuple):
    kind: Kind
    confidence: float
    model_id: str


def classify_by_rules(candidates: Sequence[Candidate]) -> list[Judgement | None]:
    """One result for each candidate."""
    return [_marked(each) or _cued(each) for each in candidates]


def classify_by_head(
    candidates: Sequence[Candidate], read_states: ReadStates, threshold: float = head.THRESHOLD
) -> list[Judgement | None]:
    """What the writer marked is taken at their word. Raises a `ModelError` if the sentence model cannot be loaded."""
    return [_marked(each) or _scored(each, read_states, threshold) for each in candidates]


def _scored(candidate: Candidate, read_states: ReadStates, threshold: float) -> Judgement | None:
    if not rules.may_state(candidate) or (scores := head.probabilities(candidate, read_states)) is None:
        return None
    decision, task = scores
    best = decision if rules.only_looks_back(candidate) else max(decision, task)
    if best <= threshold:
        return None
    return Judgement("decision" if decision == best else "task", round(float(best), 2), HEAD)


def _marked(candidate: Candidate) -> Judgement | None:
    return Judgement(kind, MARKED_CONFIDENCE, RULES) if (kind := rules.marked_kind(candidate)) else None


def _cued(candidate: Candidate) -> Judgement | None:
    return Judgement(kind, CUED_CONFIDENCE, RULES) if (kind := rules.cued_kind(candidate)) else None
