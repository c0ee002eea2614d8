"""Finds names in text with a token classifier that uses BIO labels."""

import json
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


class NamesModel:
    def __init__(self, files: ModelFiles, progress: Progress) -> None:
        config = json.loads(files.require("config.json").read_bytes())
        labels = [label for _, label in sorted(config.get("id2label", {}).items(), key=lambda item: int(item[0]))]
        if "O" not in labels:
            raise files.error("does not label names. Choose a token classifier with BIO labels")
        self._begins = np.array([label.startswith("B-") for label in labels])
        self._classes = ["O", *sorted({label[2:] for label in labels} - {""})]
        # Sums the probabilities of B-PER and I-PER, and so on.
        self._by_class = np.array([[(label[2:] or "O") == name for name in self._classes] for label in labels], float)
        self._window = min(config.get("max_position_embeddings", 512), 512) - 2
        self._encoder = Encoder(files, files.onnx(progress))
        self._tokenizer = load_tokenizer(files)
        self.is_cased = self._tokenizer.encode("A").ids != self._tokenizer.encode("a").ids
        """Whether it tells capitals from small letters, and so relies on them."""

    def find(self, text: str) -> list[FoundName]:
        encoding = self._tokenizer.encode(text)
        words, offsets = encoding.word_ids[1:-1], encoding.offsets[1:-1]
        if not words:
            return []
        probabilities = self._probabilities(encoding.ids)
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
        return [self._name(offsets[run[0]][0], ends[run[-1]], by_class[run].mean(axis=0)) for run in runs]

    def _name(self, start: int, end: int, mean: NDArray[np.float64]) -> FoundName:
        best = 1 + int(mean[1:].argmax())
        return FoundName(start, end, self._classes[best], round(1 - float(mean[0]), 3), round(float(mean[best]), 3))

    def _probabilities(self, ids: list[int]) -> NDArray[np.float32]:
        """Label every token. Long text runs in overlapping windows, and each token keeps its more central result."""
        opening, *tokens, closing = ids
        margin = int(self._window * WINDOW_OVERLAP / 2)
        parts, done = [], 0
        while done < len(tokens):
            start = max(0, done - margin)
            scores = self._encoder.run([opening, *tokens[start : start + self._window], closing])[1:-1]
            stop = len(tokens) if start + self._window >= len(tokens) else start + self._window - margin
            parts.append(scores[done - start : stop - start])
            done = stop
        scores = np.concatenate(parts)
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities: NDArray[np.float32] = weights / weights.sum(axis=1, keepdims=True)
        return probabilities
