"""Says which sentences state a decision or a task: by the fitted head, or by the rules where that cannot serve."""

from collections.abc import Sequence
from typing import NamedTuple

from brain_pipeline.models.embedding.states import ReadStates
from brain_pipeline.schema.statements import Kind
from brain_pipeline.statements import rules
from brain_pipeline.statements.candidates import Candidate
from brain_pipeline.statements.method import HEAD, RULES

MARKED_CONFIDENCE, CUED_CONFIDENCE, IMPLIED_CONFIDENCE = 0.9, 0.6, 0.5
THRESHOLD = 0.5
ONE_VOICE_CONFIDENCE = 0.7
"""About so often is one speaker's "Let's leave it" a decision, however sure the head is."""


class Judgement(NamedTuple):
    kind: Kind
    confidence: float
    model_id: str


def classify_by_rules(candidates: Sequence[Candidate]) -> list[Judgement | None]:
    """One result for each candidate."""
    return [_evident(each) or _cued(each) or _implied(each) for each in candidates]


def classify_by_head(
    candidates: Sequence[Candidate], read_states: ReadStates, threshold: float = THRESHOLD
) -> list[Judgement | None]:
    """What the writer marked is taken at their word. Raises a `ModelError` if the sentence model cannot be loaded."""
    return [_evident(each) or _scored(each, read_states, threshold) or _implied(each) for each in candidates]


def _scored(candidate: Candidate, read_states: ReadStates, threshold: float) -> Judgement | None:
    from brain_pipeline.statements import head  # A brain without models never compiles the patterns of its features.

    if not rules.may_state(candidate) or (scores := head.probabilities(candidate, read_states)) is None:
        return None
    likely = ((score, kind) for score, kind in zip(scores, head.OUTPUTS, strict=True) if score > threshold)
    best = max(((score, kind) for score, kind in likely if rules.may_be(kind, candidate)), default=None)
    if not best:
        return None
    score, kind = best
    most = ONE_VOICE_CONFIDENCE if kind == "decision" and rules.is_one_voice(candidate) else 1.0
    return Judgement(kind, min(round(float(score), 2), most), HEAD)


def _implied(candidate: Candidate) -> Judgement | None:
    return Judgement(kind, IMPLIED_CONFIDENCE, RULES) if (kind := rules.implied_kind(candidate)) else None


def _evident(candidate: Candidate) -> Judgement | None:
    if not (kind := rules.evident_kind(candidate)):
        return None
    is_unsure = kind == "task" and rules.is_anothers_plan(candidate)
    return Judgement(kind, IMPLIED_CONFIDENCE if is_unsure else MARKED_CONFIDENCE, RULES)


def _cued(candidate: Candidate) -> Judgement | None:
    return Judgement(kind, CUED_CONFIDENCE, RULES) if (kind := rules.cued_kind(candidate)) else None
