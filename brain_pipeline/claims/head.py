"""The fitted networks that tell how two claims are related: one for each set of models that a brain may have on."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from brain_pipeline.claims.difference import Difference
from brain_pipeline.models.heads import load_head

HEAD = "claims"
RELATIONS = ("same", "compatible", "succession", "one_at_a_time", "impossible")
"""`succession` says in its words that something changed. `one_at_a_time` can both have held, but not on one day."""

Network = Literal["words", "nli", "vectors"]
"""Each reads what the one before it does, and what it is named after."""
Matrix = NDArray[np.float32]


def features(difference: Difference, nli: Sequence[float] | None = None, vectors: Matrix | None = None) -> Matrix:
    """`nli` is from `NliModel.both_ways`, and `vectors` has a row for each of the difference's `phrases`.

    The factors let the few general measures outweigh the many that only some words have.
    """
    parts: list[NDArray[Any]] = [difference.hashed_words() / 2, 2 * np.array(difference.measures(), np.float32)]
    if nli is not None:
        chances = np.clip(nli, 0.001, 0.999)
        parts += [4 * chances, 4 * chances * difference.are_descriptions, np.log(chances / (1 - chances)) / 1.5]
    if vectors is not None:
        frame, one, other = vectors * np.array([[bool(phrase)] for phrase in difference.phrases])
        is_of_values = any(difference.swaps[:2])
        parts += [np.array([one @ other]), 2 * frame * is_of_values, 2 * frame * (not is_of_values), one + other]
    return np.concatenate(parts).astype(np.float32)


def scores(weights: Mapping[str, Matrix], rows: Matrix) -> Matrix:
    hidden = np.maximum(rows @ weights["hidden"] + weights["hidden_bias"], 0)
    return np.asarray(hidden @ weights["output"] + weights["output_bias"])


def softmax(rows: Matrix) -> Matrix:
    raised = np.exp(rows - rows.max(axis=-1, keepdims=True))
    shares: Matrix = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def relation_chances(network: Network, row: Matrix) -> list[float]:
    """The probability of each of `RELATIONS`. One pair at a time, so that none depends on the others in its batch."""
    prefix = f"{network}."
    weights = {
        key.removeprefix(prefix): value for key, value in load_head(HEAD).weights.items() if key.startswith(prefix)
    }
    return [round(float(chance), 3) for chance in softmax(scores(weights, row))]
