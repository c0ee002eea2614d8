"""Judges whether two sentences contradict each other, with a cross-encoder for natural language inference."""

import json

import numpy as np

from brain_pipeline.core.progress import Progress
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.models.runtime import Encoder, load_tokenizer

MAX_TOKENS = 512


class NliModel:
    def __init__(self, files: ModelFiles, progress: Progress) -> None:
        config = json.loads(files.require("config.json").read_bytes())
        labels = {label.lower(): int(number) for number, label in config.get("id2label", {}).items()}
        if "contradiction" not in labels:
            raise files.error("has no label called contradiction. Choose a cross-encoder that was trained for NLI")
        self._label = labels["contradiction"]
        self._encoder = Encoder(files, files.onnx(progress))
        self._tokenizer = load_tokenizer(files)
        self._tokenizer.enable_truncation(min(config.get("max_position_embeddings", MAX_TOKENS), MAX_TOKENS))

    def contradiction(self, premise: str, hypothesis: str) -> float:
        """The probability that the hypothesis is false if the premise is true."""
        encoding = self._tokenizer.encode(premise, hypothesis)
        scores = self._encoder.run(encoding.ids, encoding.type_ids)
        weights = np.exp(scores - scores.max())
        return round(float(weights[self._label] / weights.sum()), 4)

    def mutual_contradiction(self, one: str, other: str) -> float:
        """The mean of both directions. One alone also flags a sentence that merely says more than the other."""
        return round((self.contradiction(one, other) + self.contradiction(other, one)) / 2, 4)
