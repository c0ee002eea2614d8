"""The fitted head: logistic regression on a sentence's features and its vector. docs/heads.md has its error rates."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from brain_pipeline.models.embedding.base import Vectors
from brain_pipeline.models.heads import Head
from brain_pipeline.statements.candidates import Candidate
from brain_pipeline.statements.features import feature_values

NAME = "statements"
OUTPUTS = ("decision", "task", "done", "reversal")
"""Each has a probability of its own. A reversal is a decision too."""
THRESHOLD = 0.5

Scores = NDArray[np.float32]


def feature_logits(head: Head, candidates: Sequence[Candidate]) -> Scores:
    """All but the vectors' part. Each row is summed by itself, so no result depends on its batch."""
    weights, logits = head.weights["features"], np.tile(head.weights["bias"], (len(candidates), 1))
    for row, values in enumerate(map(feature_values, candidates)):
        logits[row] += np.array(list(values.values()), np.float32) @ weights[list(values)]
    return logits


def is_within_reach(head: Head, logits: Scores) -> NDArray[np.bool_]:
    """Whether a vector could still make a sentence a decision or a task. Vectors are most of the cost."""
    within: NDArray[np.bool_] = np.any(logits[:, :2] + head.weights["reach"] > 0, axis=1)
    return within


def probabilities(head: Head, logits: Scores, vectors: Vectors) -> Scores:
    total = logits + np.stack([vector @ head.weights["vector"] for vector in vectors])
    scores: Scores = 1 / (1 + np.exp(-total.clip(-30, 30)))
    return scores
