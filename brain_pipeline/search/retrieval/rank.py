"""The rank stage: one score for each passage from all that the other stages found."""

from collections.abc import Sequence

import numpy as np

from brain_pipeline.search.index.arrays import Floats, best_rows, spread
from brain_pipeline.search.matches import Matches
from brain_pipeline.search.signals import Weights, first_signals, softmax, weigh

REPEAT_DISCOUNT = 0.1
"""What a passage keeps of its score for each better one from the same source."""
FUSION_OFFSET = 60
FUSION_DEPTH = 100


def first_probabilities(matches: Matches, weights: Weights) -> Floats:
    """For each passage, that it is the one that the question leads to directly."""
    rows, probabilities = matches.candidates, np.zeros(len(matches.corpus))
    probabilities[rows] = softmax(weigh(first_signals(matches, rows), weights.first))
    return probabilities


def combine(matches: Matches, first: Floats, hopped: Floats | None) -> Floats:
    """The probability that a passage begins the answer's chain, or that a chain goes on to it."""
    return spread(first if hopped is None else first + hopped, matches.corpus.source, REPEAT_DISCOUNT)


def fuse(rankings: Sequence[Floats], depth: int) -> Floats:
    """Reciprocal rank fusion (Cormack et al., 2009), which orders the result when this stage is off."""
    if len(rankings) == 1:
        return rankings[0]
    fused = np.zeros(len(rankings[0]))
    for scores in rankings:
        rows = best_rows(scores, max(depth, FUSION_DEPTH))
        fused[rows] += 1 / (FUSION_OFFSET + 1 + np.arange(len(rows)))
    return fused


def alternate(direct: Floats, hopped: Floats, depth: int) -> Floats:
    """Direct matches and hops in turn. Fusing them would bury a hop, which by its nature only one stage finds."""
    turns = np.zeros(len(direct))
    for delay, scores in ((1, direct), (2, hopped)):
        rows = best_rows(scores, depth)
        turns[rows] = np.maximum(turns[rows], 1 / (delay + 2 * np.arange(len(rows))))
    return turns
