"""Finds names in text with a token classifier that uses BIO labels."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brain_pipeline.core.progress import Progress
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.models.runtime import Encoder, load_tokenizer

WINDOW_OVERLAP = 0.25


class FoundName(NamedTuple):
    start: int
    end: int
    label: str
    confidence: float
    """That it is a name."""
    label_confidence: float
    """That it is a name with this label."""


class TaggedText(NamedTuple):
    names: list[FoundName]
    offsets: list[tuple[int, int]]
    """Where each token stands in the text."""
    states: NDArray[np.float32]
    """For each token, the hidden states of the chosen layers, side by side."""


class NamesModel:
    def __init__(self, files: ModelFiles, progress: Progress, layers: Sequence[int] = ()) -> None:
        config = json.loads(files.require("config.json").read_bytes())
        labels = [label for _, label in sorted(config.get("id2label", {}).items(), key=lambda item: int(item[0]))]
        if "O" not in labels:
            raise files.error("does not label names. Choose a token classifier with BIO labels")
        self._begins = np.array([label.startswith("B-") for label in labels])
        self._classes = ["O", *sorted({label[2:] for label in labels} - {""})]
        # Sums the probabilities of B-PER and I-PER, and so on.
        self._by_class = np.array([[(label[2:] or "O") == name for name in self._classes] for label in labels], float)
        self._window = min(config.get("max_position_embeddings", 512), 512) - 2
        self._encoder = Encoder(files, files.onnx(progress, layers))
        self._tokenizer = load_tokenizer(files)
        self.is_cased = self._tokenizer.encode("A").ids != self._tokenizer.encode("a").ids
        """Whether it tells capitals from small letters, and so relies on them."""

    def tag(self, text: str) -> TaggedText:
        encoding = self._tokenizer.encode(text)
        words, offsets = encoding.word_ids[1:-1], encoding.offsets[1:-1]
        if not words:
            return TaggedText([], [], np.empty((0, 0), np.float32))
        scores, states = np.hsplit(self._outputs(encoding.ids), [len(self._begins)])
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities = weights / weights.sum(axis=1, keepdims=True)
        by_class = probabilities @ self._by_class
        classes, begins = by_class.argmax(axis=1), self._begins[probabilities.argmax(axis=1)]

        runs: list[list[int]] = []  # Each holds the first token of each word of a name.
        ends: dict[int, int] = {}
        first = previous = -1
        for token, word in enumerate(words):
            if token == 0 or word != words[token - 1]:
                previous, first = first, token
                if classes[token]:
                    follows = bool(runs) and runs[-1][-1] == previous
                    if follows and not begins[token] and "\n" not in text[ends[previous] : offsets[token][0]]:
                        runs[-1].append(token)
                    else:
                        runs.append([token])
            ends[first] = offsets[token][1]
        names = [self._name(offsets[run[0]][0], ends[run[-1]], by_class[run].mean(axis=0)) for run in runs]
        return TaggedText(names, offsets, states)

    def _name(self, start: int, end: int, mean: NDArray[np.float64]) -> FoundName:
        best = 1 + int(mean[1:].argmax())
        return FoundName(start, end, self._classes[best], round(1 - float(mean[0]), 3), round(float(mean[best]), 3))

    def _outputs(self, ids: list[int]) -> NDArray[np.float32]:
        """Each token's scores and states. Long text runs in overlapping windows, and the more central result stands."""
        opening, *tokens, closing = ids
        margin = int(self._window * WINDOW_OVERLAP / 2)
        parts, done = [], 0
        while done < len(tokens):
            start = max(0, done - margin)
            rows = np.hstack(self._encoder.outputs([opening, *tokens[start : start + self._window], closing]))[1:-1]
            stop = len(tokens) if start + self._window >= len(tokens) else start + self._window - margin
            parts.append(rows[done - start : stop - start])
            done = stop
        return np.concatenate(parts)
