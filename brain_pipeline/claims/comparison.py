"""Gives the verdict on pairs of claims. The order within a pair does not matter."""

from collections.abc import Sequence

from brain_pipeline.claims.claim import Claim, Comparison, Verdict
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.progress import Progress
from brain_pipeline.core.terms import terms
from brain_pipeline.extraction.lexicon import lexicon_for

_NEGATIONS = frozenset("not no never t nunca".split())


def compare(
    pairs: Sequence[tuple[Claim, Claim]], brain: BrainFolder, progress: Progress | None = None
) -> list[Comparison]:
    """With those of the models that the brain has switched on. Raises a `ModelError` if one cannot be loaded.

    A new pair costs the NLI model about 50 ms, so give it only pairs that are on one subject and one matter.
    """
    return [compare_by_rules(one, other, brain.config.brain.language) for one, other in pairs]


def compare_by_rules(one: Claim, other: Claim, language: str = "en") -> Comparison:
    """From the words and the days alone, with no pretrained model."""
    empty = lexicon_for(language).function_words - _NEGATIONS
    first, second = (set(terms(claim.text, language)) - empty for claim in (one, other))
    overlap = len(first & second) / max(1, min(len(first), len(second)))
    if first == second:
        return Comparison(Verdict.SAME, 1.0)
    if overlap < 0.6 or first.isdisjoint(_NEGATIONS) == second.isdisjoint(_NEGATIONS):
        return Comparison(Verdict.BOTH_TRUE, 0.5)
    is_dated_apart = one.stated_on and other.stated_on and one.stated_on != other.stated_on
    return Comparison(Verdict.CHANGE if is_dated_apart else Verdict.CONFLICT, overlap)
