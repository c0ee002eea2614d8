"""Judges whether each sentence of a message will matter later: by a fitted head, or by rules where that cannot serve.

Both start from what the statements' classifier makes of the sentence. docs/quality.md has the head's error rates.
"""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from brain_pipeline.core.terms import words
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.memory import cues
from brain_pipeline.memory.drafts import Basis
from brain_pipeline.models.embedding.sentences import unstored_vectors
from brain_pipeline.models.embedding.states import token_states
from brain_pipeline.models.heads import load_head
from brain_pipeline.schema.memories import Kind
from brain_pipeline.statements.candidates import Candidate, message_candidates
from brain_pipeline.statements.classifier import Judgement, classify_by_head, classify_by_rules
from brain_pipeline.statements.cues import POINTS_BACK, asserts
from brain_pipeline.statements.features import feature_values, features
from brain_pipeline.statements.method import RULES
from brain_pipeline.times import find_times

HEAD = "lasting"
OFFERED_FROM, KEPT_FROM = 0.3, 0.75
"""The head's probabilities that become the default `memory.reject_score` and `memory.promote_score`."""
SOON = timedelta(days=7)

_ANY_DAY = date(2001, 7, 4)
"""Only to see how far ahead "tomorrow" or "Friday" lies."""


class Judged(NamedTuple):
    text: str
    kind: Kind
    basis: Basis
    score: float | None = None
    """The head's. The rules leave it to the basis."""


def judge(text: str, method: str) -> list[Judged]:
    """`method` is the classifier's. The head raises a `ModelError` if the sentence model cannot be loaded."""
    candidates = message_candidates(text)
    by_head = method != RULES and _may_be_english(text)
    stated = classify_by_head(candidates, token_states) if by_head else classify_by_rules(candidates)
    return [_judged(each, found, by_head) for each, found in zip(candidates, stated, strict=True)]


def signs(candidate: Candidate, stated: Judgement | None) -> NDArray[np.float32]:
    """Further features for the head: a constant for its bias, what the rules go by, and what the sentence states."""
    text = candidate.body
    found = [asserts(cue, text) for cue in (cues.RULE, cues.FACT, cues.VALUE, cues.OWN_DECISION)]
    found += [_is_about_soon(text), POINTS_BACK.search(text) is not None]
    decision, task = (stated.confidence if stated and stated.kind == kind else 0 for kind in ("decision", "task"))
    stands_alone = _basis(candidate.text, "decision", is_task=False) == "decision"
    return np.array([True, *found, decision, decision * stands_alone, task], np.float32)


def score_of(probability: float) -> float:
    return round(float(np.interp(probability, [0, OFFERED_FROM, KEPT_FROM, 1], [0, 0.4, 0.6, 0.95])), 2)


def _judged(candidate: Candidate, stated: Judgement | None, by_head: bool) -> Judged:
    text, stated_as = candidate.text, stated and stated.kind
    is_decision = stated_as == "decision" or asserts(cues.DECIDED_IN_ARABIC, text)
    kind: Kind = "decision" if is_decision else "rule" if asserts(cues.RULE, text) else "fact"
    if not by_head:
        return Judged(text, kind, _basis(text, kind, stated_as == "task"))
    weights, values = load_head(HEAD).weights, feature_values(features(candidate))
    logit = weights["features"][list(values)] @ list(values.values())
    logit += weights["dense"] @ np.concatenate([unstored_vectors([candidate.body])[0], signs(candidate, stated)])
    return Judged(text, kind, "head", score_of(expit(logit)))


def _basis(text: str, kind: Kind, is_task: bool) -> Basis:
    if is_task and kind != "rule":
        return "task"
    is_stated = kind != "fact" or asserts(cues.FACT, text)
    if not is_stated and not asserts(cues.VALUE, text):
        return "none"
    doubts = sum(
        (not is_stated, asserts(cues.OWN_DECISION, text), _is_about_soon(text), bool(POINTS_BACK.search(text)))
    )
    if not doubts:
        return "decision" if kind == "decision" else "rule" if kind == "rule" else "fact"
    return "doubtful" if doubts == 1 and kind != "rule" else "passing"


def _is_about_soon(text: str) -> bool:
    """A time that opens a sentence, as in "Today we decided", says when it happened and not how long it holds."""
    times = find_times(text, _ANY_DAY)
    return any(time.char_start and _ANY_DAY <= time.last_day <= _ANY_DAY + SOON for time in times)


def _may_be_english(text: str) -> bool:
    """An English brain's events may be in the other languages that the rules know."""
    said, english = words(text), lexicon_for("en").function_words
    spanish = lexicon_for("es").function_words - english
    foreign = sum(word in spanish or not word.isascii() for word in said)
    return foreign <= sum(word in english for word in said)
