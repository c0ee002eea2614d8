"""Has pairs of claims compared, and makes rows of the conflicts and the changes. One run judges only so many."""

from dataclasses import dataclass, field
from typing import Any

from brain_pipeline.claims import Claim, Comparison, Verdict
from brain_pipeline.claims.comparison import Judge
from brain_pipeline.claims.llm import LlmJudge, is_unsure
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import ModelError
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.tables import Frames
from brain_pipeline.lint.contradictions.candidates import Pair, claim_pairs
from brain_pipeline.lint.contradictions.rows import contradiction
from brain_pipeline.models.embedding.base import Vectors
from brain_pipeline.models.embedding.sentences import Sentence, has_sentence_vectors, sentence_vectors
from brain_pipeline.models.llm import Llm, Prompt

LIKELY = 0.5
SURE = 0.75
"""A conflict that is less certain is no warning, and such a change is not shown."""

Found = dict[tuple[Claim, Claim], Comparison]


@dataclass
class Verdicts:
    contradictions: list[dict[str, Any]] = field(default_factory=list)
    changes: list[dict[str, Any]] = field(default_factory=list)
    waiting: int = 0
    reason: str = ""
    """Why some pairs are waiting."""
    unanswered: int = 0
    """Those of them that wait for the LLM."""
    tables: Frames = field(default_factory=dict)
    """The pairs and their hashes, for the next compile. Empty if the embedder failed, so that all are sought again."""

    def add(self, pair: Pair, found: Comparison) -> None:
        days = {claim.stated_on for claim in pair.claims}
        is_dated_apart, is_sure = None not in days and len(days) == 2, found.confidence >= SURE
        # Between notes of two days most differences are changes, so a doubtful conflict is let be.
        if found.verdict == Verdict.CONFLICT and found.confidence >= (SURE if is_dated_apart else LIKELY):
            both = pair.one.said, pair.other.said
            row = contradiction(pair.node_id, "model", found.confidence, "warning" if is_sure else "info", *both)
            self.contradictions.append(row)
        elif found.verdict == Verdict.CHANGE and is_sure and is_dated_apart and _are_sentences(pair):
            self.changes.append(_change(pair, found.confidence))


def judge(tables: Frames, delta: Delta | None, brain: BrainFolder, llm: Llm, progress: Progress) -> Verdicts:
    verdicts, pairs, found = _judge_locally(tables, delta, brain, progress)
    if unsure := _for_the_llm(found, brain):
        second = LlmJudge(brain, llm)
        answers = second.stored(unsure)
        answers.update(second.judge([claims for claims in unsure if claims not in answers]))
        found |= answers
        verdicts.unanswered = len(unsure) - len(answers)
        if not verdicts.waiting:
            verdicts.reason = "the LLM has not answered for them, so the local verdicts stand. Compile again."
        verdicts.waiting += verdicts.unanswered
    for pair in pairs:
        if pair.claims in found:
            verdicts.add(pair, found[pair.claims])
    return verdicts


def llm_prompts(tables: Frames, brain: BrainFolder, llm: Llm, progress: Progress) -> list[Prompt]:
    """What `judge` would send."""
    second, unsure = LlmJudge(brain, llm), _for_the_llm(_judge_locally(tables, None, brain, progress)[2], brain)
    held = second.stored(unsure)
    return second.prompts([claims for claims in unsure if claims not in held])


def _for_the_llm(found: Found, brain: BrainFolder) -> list[tuple[Claim, Claim]]:
    return [claims for claims, each in found.items() if is_unsure(each)] if brain.config.llm_judges_claims else []


def _judge_locally(
    tables: Frames, delta: Delta | None, brain: BrainFolder, progress: Progress
) -> tuple[Verdicts, list[Pair], Found]:
    """The verdicts say only what is waiting, and why."""

    def embed(claims: list[Claim]) -> Vectors:
        return sentence_vectors(brain, [Sentence(claim.content_hash, claim.text) for claim in claims], progress)

    language, most, model = brain.config.brain.language, brain.config.lint.max_pairs, Judge(brain)
    verdicts = Verdicts(reason=f"one compile judges {most}. Compile again, or raise lint.max_pairs.")
    try:
        pairs, verdicts.tables = claim_pairs(tables, language, embed if has_sentence_vectors(brain) else None, delta)
    except ModelError as error:
        pairs, _ = claim_pairs(tables, language, None)
        return Verdicts(waiting=max(1, len(pairs)), reason=str(error)), [], {}
    distinct = list(dict.fromkeys(pair.claims for pair in pairs))
    found = model.stored(distinct)
    try:
        found.update(model.judge([claims for claims in distinct if claims not in found][:most], progress))
    except ModelError as error:
        verdicts.reason = str(error)
    verdicts.waiting = len(distinct) - len(found)
    return verdicts, pairs, {claims: found[claims] for claims in distinct if claims in found}


def _are_sentences(pair: Pair) -> bool:
    """Jottings such as "Week after the fair" say too little to stand as history."""
    return all(claim.text.endswith(".") for claim in pair.claims)


def _change(pair: Pair, confidence: float) -> dict[str, Any]:
    row: dict[str, Any] = {"canonical_id": pair.node_id, "confidence": confidence}
    for side, each in (("earlier", pair.one), ("later", pair.other)):
        row |= {f"{side}_{name}": value for name, value in each.said._asdict().items()}
        row[f"{side}_on"] = each.claim.stated_on
    return row
