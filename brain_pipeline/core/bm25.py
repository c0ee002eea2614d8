"""Okapi BM25 (Robertson and Zaragoza, 2009), for search and for recall. Each brings its own term counts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

SATURATION = 1.2
"""The formula's k1."""
USUAL_LENGTH_PENALTY = 0.75
"""The formula's b, as it suits passages."""


def inverse_frequency(holders: NDArray[Any], texts: int) -> NDArray[np.float32]:
    """The weight of each term, given how many of the texts hold it, in the form that is never negative."""
    weights: NDArray[np.float32] = np.log1p((texts - holders + 0.5) / (holders + 0.5)).astype(np.float32)
    return weights


def bm25(
    weight: float, counts: NDArray[Any], relative_lengths: NDArray[Any], length_penalty: float = USUAL_LENGTH_PENALTY
) -> NDArray[Any]:
    """One term's score in each text. Lengths are relative to the mean, and `length_penalty` is the formula's b."""
    damping = SATURATION * (1 - length_penalty + length_penalty * relative_lengths)
    scores: NDArray[Any] = weight * (SATURATION + 1) * counts / (counts + damping)
    return scores
