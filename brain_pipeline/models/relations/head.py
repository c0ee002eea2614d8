"""Runs the fitted weights over a tagged text."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from brain_pipeline.models.heads import load_head
from brain_pipeline.models.names import FoundName, TaggedText
from brain_pipeline.models.relations.network import logits
from brain_pipeline.models.relations.pairs import pairs_in, subject_line

NAME = "relations"
MIN_CONFIDENCE = 0.5
MAX_CONFIDENCE = 0.99


class FoundRelation(NamedTuple):
    type: str
    label: str
    """Empty, or a few words that say more than the type does."""
    start: FoundName
    end: FoundName
    confidence: float


class RelationHead:
    subject_line = staticmethod(subject_line)

    def __init__(self) -> None:
        self._weights, settings = load_head(NAME)
        self._relations: list[str] = settings["relations"]
        self.layers: list[int] = settings["layers"]
        """The layers of the names model whose states it reads."""

    def find(self, text: str, tagged: TaggedText, subject: str) -> Iterator[FoundRelation]:
        """The surest first. `subject` is the line that `text` begins with, if any."""
        if not (pairs := pairs_in(text, tagged, subject)):
            return
        probabilities = (1 + np.tanh(logits(self._weights, pairs) / 2)) / 2
        found = map(tuple, np.argwhere(probabilities >= MIN_CONFIDENCE))
        for pair, column in sorted(found, key=lambda cell: -probabilities[cell]):
            is_backwards, relation = divmod(column, len(self._relations))
            edge_type, _, label = self._relations[relation].partition(":")
            ends = pairs.names[pairs.first[pair]], pairs.names[pairs.second[pair]]
            start, end = reversed(ends) if is_backwards else ends
            confidence = min(round(float(probabilities[pair, column]), 2), MAX_CONFIDENCE)
            yield FoundRelation(edge_type, label, start, end, confidence)
