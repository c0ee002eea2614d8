"""A small network that labels words from the names model's eighth layer, so that its last four need not run."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain_pipeline.models.heads import load_head

NAME = "tagging"


def with_neighbours(count: int) -> NDArray[np.int64]:
    """For each of so many words, the rows of the word before, itself and the word after, counted from 1. 0 is none."""
    rows = np.pad(np.arange(1, count + 1), 1)
    return np.stack([rows[:-2], rows[1:-1], rows[2:]], axis=1)


def label_logits(weights: Mapping[str, Any], states: Any, rows: NDArray[np.int64], xp: ModuleType = np) -> Any:
    """`states` has a row of zeros and then one for each word. Training passes a NumPy that differentiates."""

    def dense(x: Any, layer: str) -> Any:
        return xp.dot(x, weights[f"{layer}.weight"]) + weights[f"{layer}.bias"]

    def relu(x: Any) -> Any:
        return x * (x > 0)

    words = relu(dense(states, "words"))[rows].reshape((len(rows), -1))
    return dense(relu(dense(words, "context")), "labels")


class TaggingHead:
    def __init__(self) -> None:
        self._weights, settings = load_head(NAME)
        self.labels: list[str] = settings["labels"]
        self.layers: list[int] = settings["layers"]
        """The layers of the names model whose states it reads."""

    def scores(self, states: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each word's score for each label, from the states of the words' first tokens."""
        padded = np.vstack([np.zeros_like(states[:1]), states])
        scores: NDArray[np.float32] = label_logits(self._weights, padded, with_neighbours(len(states)))
        return scores
