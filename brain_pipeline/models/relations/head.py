"""Runs the fitted weights over a tagged text."""

import re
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

_BULLET = re.compile(r" *- ")
_SAYS = re.compile(r"[,:] (?!(?:I|[Mm]y)\b)(?>.*? [a-z]+\b){3}")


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
            if _is_a_speaker(text, ends[0]):
                continue
            start, end = reversed(ends) if is_backwards else ends
            confidence = min(round(float(probabilities[pair, column]), 2), MAX_CONFIDENCE)
            yield FoundRelation(edge_type, label, start, end, confidence)


def _is_a_speaker(text: str, name: FoundName) -> bool:
    """In minutes, "- Ada, Acme has not yet replied" is what Ada said. The head takes it for where she works."""
    is_first_name = name.label == "PER" and " " not in text[name.start : name.end]
    opens_an_item = _BULLET.fullmatch(text, text.rfind("\n", 0, name.start) + 1, name.start)
    return bool(is_first_name and opens_an_item and _SAYS.match(text, name.end))
