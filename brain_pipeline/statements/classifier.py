"""Says which sentences state a decision or a task: by the fitted head, or by the rules where that cannot serve."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from brain_pipeline.claims import outcomes
from brain_pipeline.core.hashing import digest_bytes
from brain_pipeline.models.embedding.base import Vectors
from brain_pipeline.models.embedding.sentences import Embed, Sentence, unstored_vectors
from brain_pipeline.models.heads import load_head
from brain_pipeline.schema.statements import Kind
from brain_pipeline.statements import cues, head, rules
from brain_pipeline.statements.candidates import Candidate, message_candidates
from brain_pipeline.statements.method import HEAD, RULES
from brain_pipeline.statements.reports import reported_outcome

MARKED_CONFIDENCE, CUED_CONFIDENCE = 0.9, 0.6


class Judgement(NamedTuple):
    kind: Kind
    confidence: float
    model_id: str


class MessageSentence(NamedTuple):
    candidate: Candidate
    kind: Literal["decision", "task", "done"] | None
    confidence: float
    """That it is of that kind; 0 if it has none."""
    is_reversal: bool
    """It takes an earlier decision back."""
    vector: "Vectors | None"
    """The sentence's, if the head read it."""


def classify_by_rules(candidates: Sequence[Candidate]) -> list[Judgement | None]:
    """One result for each candidate."""
    return [_marked(each) or _cued(each) for each in candidates]


def classify_by_head(
    candidates: Sequence[Candidate], embed: Embed, threshold: float = head.THRESHOLD
) -> list[Judgement | None]:
    """What the writer marked is taken at their word. Raises a `ModelError` if the sentence model cannot be loaded."""
    fitted, judgements = load_head(head.NAME), [_marked(each) for each in candidates]
    logits = head.feature_logits(fitted, candidates)
    reach = head.is_within_reach(fitted, logits)
    within = [row for row, each in enumerate(candidates) if reach[row] and rules.may_state(each)]
    if asked := [row for row in within if not judgements[row]]:
        vectors = embed([_sentence(candidates[row]) for row in asked])
        for row, (decision, task, *_) in zip(asked, head.probabilities(fitted, logits[asked], vectors), strict=True):
            if (best := decision if rules.only_looks_back(candidates[row]) else max(decision, task)) > threshold:
                judgements[row] = Judgement("decision" if decision == best else "task", round(float(best), 2), HEAD)
    return judgements


def classify_message(text: str, method: str = HEAD) -> list[MessageSentence]:
    """Each sentence of a message that stands alone. `method_for` gives a brain's `method`. Nothing is stored."""
    candidates = message_candidates(text)
    if method == RULES or not candidates:
        return list(map(_message_by_rules, candidates))
    fitted, vectors = load_head(head.NAME), unstored_vectors([each.body for each in candidates])
    sentences = []
    rows = head.probabilities(fitted, head.feature_logits(fitted, candidates), vectors)
    for each, vector, row in zip(candidates, vectors, rows, strict=True):
        decision, task, done, reversal = (round(float(score), 2) for score in row)
        scores: dict[Literal["decision", "task", "done"], float] = {"decision": decision, "task": task, "done": done}
        if rules.only_looks_back(each):
            del scores["task"]
        if marked := _marked(each):
            scores = {marked.kind: marked.confidence}
        kind = max(scores, key=scores.__getitem__)
        stated, confidence = (kind, scores[kind]) if scores[kind] > head.THRESHOLD else (None, 0.0)
        sentences.append(MessageSentence(each, stated, confidence, reversal > head.THRESHOLD, vector))
    return sentences


def _sentence(candidate: Candidate) -> Sentence:
    return Sentence(digest_bytes(candidate.line.chunk.text.encode()), candidate.body)


def _marked(candidate: Candidate) -> Judgement | None:
    return Judgement(kind, MARKED_CONFIDENCE, RULES) if (kind := rules.marked_kind(candidate)) else None


def _cued(candidate: Candidate) -> Judgement | None:
    return Judgement(kind, CUED_CONFIDENCE, RULES) if (kind := rules.cued_kind(candidate)) else None


def _message_by_rules(candidate: Candidate) -> MessageSentence:
    text, is_reversal = candidate.text, cues.asserts(outcomes.REVERSED, candidate.body)
    if judged := _marked(candidate) or _cued(candidate):
        return MessageSentence(candidate, judged.kind, judged.confidence, is_reversal, None)
    if outcomes.FINISHED.search(text) and reported_outcome(candidate) == "done":
        return MessageSentence(candidate, "done", CUED_CONFIDENCE, is_reversal, None)
    return MessageSentence(candidate, None, 0.0, is_reversal, None)
