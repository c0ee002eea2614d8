"""Judges whether one sentence contradicts or implies another, with a cross-encoder for natural language inference."""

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
        self._labels = [labels.get(name) for name in ("contradiction", "entailment")]
        self._encoder = Encoder(files, files.onnx(progress))
        self._tokenizer = load_tokenizer(files)
        self._tokenizer.enable_truncation(min(config.get("max_position_embeddings", MAX_TOKENS), MAX_TOKENS))

    def probabilities(self, premise: str, hypothesis: str) -> list[float]:
        """That the hypothesis is false if the premise is true, and that it follows: 0 if the model does not say."""
        encoding = self._tokenizer.encode(premise, hypothesis)
        scores = self._encoder.run(encoding.ids, encoding.type_ids)
        weights = np.exp(scores - scores.max())
        return [0.0 if label is None else round(float(weights[label] / weights.sum()), 4) for label in self._labels]

    def both_ways(self, one: str, other: str) -> list[float]:
        """The shorter sentence is the hypothesis first. One way alone takes a further detail for a contradiction."""
        shorter, longer = sorted((one, other), key=lambda text: (len(text), text))
        return [*self.probabilities(longer, shorter), *self.probabilities(shorter, longer)]
