"""Chooses the pairs of names that the head looks at, and describes each in numbers. Training uses the same code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brain_pipeline.core.names import split_qualifier
from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.models.names import FoundName, TaggedText

LABELS = ("PER", "ORG", "LOC", "MISC")
MAX_NAMES_APART = 14
MAX_SUBJECT_WORDS = 8
TOKENS_BEFORE, TOKENS_AFTER = 14, 8
_TOKEN_GAPS, _NAME_GAPS = (1, 2, 3, 5, 8, 13, 21, 40), (2, 3, 4, 6)

Floats = NDArray[np.float32]


class Pairs(NamedTuple):
    """One text's input to the head. The first name of a pair stands before the second."""

    names: list[FoundName]
    first: NDArray[np.int64]
    second: NDArray[np.int64]
    states: Floats
    """By token, for those tokens that a name or a region holds."""
    pooling: Floats
    """Three matrices by name and token, which pick a name's tokens, the token before it and the token after it."""
    regions: NDArray[np.bool_]
    """Four masks by pair and token: before the first name, after the first, before the second, after the second."""
    features: Floats
    """By pair: the names' labels, and how they lie in the text."""


def subject_line(title: str) -> str:
    """What is read before a chunk, so that "She" or "Born in" can be tied to the name that a note is titled after."""
    words = split_qualifier(title)[0].split()
    is_name = 0 < len(words) <= MAX_SUBJECT_WORDS and words[0][0].isupper() and words[-1][0].isupper()
    return " ".join(words) + "\n\n" if is_name and not re.search(r"\d", " ".join(words)) else ""


def pairs_in(text: str, tagged: TaggedText, subject: str = "") -> Pairs | None:
    """`subject` is the line that `text` begins with, if any. None stands for a text with no pair to look at."""
    names = _with_subject(tagged.names, text, subject.strip())
    if len(names) < 2:
        return None
    sentence_starts = [start for start, _ in split_sentences(text)]
    token_starts = np.array([start for start, _ in tagged.offsets])
    starts, ends = (np.searchsorted(token_starts, [name[side] for name in names]) for side in (0, 1))
    sentence_of_token = np.searchsorted(sentence_starts, token_starts, "right")
    sentences = np.searchsorted(sentence_starts, [name.start for name in names], "right")
    lines = np.array([text.count("\n", 0, name.start) for name in names])
    words = [text[name.start : name.end].split() for name in names]
    is_heading = np.array([_is_a_line(text, name) for name in names])
    has_heading = bool(is_heading[0] and lines[0] == 0)
    chosen = [(i, j) for i, j in _candidates(sentences, lines, has_heading) if words[i] != words[j]]
    if not chosen:
        return None
    first, second = np.array(chosen).T

    token = np.arange(len(token_starts))
    start, end, in_sentence = starts[:, None], ends[:, None], sentence_of_token == sentences[:, None]
    inside = (token >= start) & (token < end)
    own_tokens = inside / inside.sum(axis=1, keepdims=True).clip(min=1)
    pooling = np.array([own_tokens, in_sentence & (token == start - 1), in_sentence & (token == end)], np.float32)
    before, after = in_sentence & (token < start), in_sentence & (token >= end)
    regions = np.array(
        [
            (before & (token >= start - TOKENS_BEFORE))[first],
            after[first] & (token < start[second]),
            before[second] & (token >= end[first]),
            (after & (token < end + TOKENS_AFTER))[second],
        ]
    )

    opening = set(words[0])
    of_name = np.column_stack(
        [
            [[name.label_confidence * (name.label == label) for label in LABELS] for name in names],
            is_heading,
            [bool(opening.intersection(own)) for own in words],
            np.diff(sentences, prepend=-1) > 0,
            [text[name.end :].partition("\n")[0].rstrip().endswith("?") for name in names],
        ]
    )
    features = [
        of_name[first],
        of_name[second],
        _one_hot(starts[second] - ends[first], _TOKEN_GAPS),
        _one_hot(second - first, _NAME_GAPS),
        _one_hot(sentences[second] - sentences[first], (1, 2, 4)),
        lines[first] == lines[second],
        [words[i][-1] == words[j][-1] for i, j in chosen],
    ]
    used = pooling.any(axis=(0, 1)) | regions.any(axis=(0, 1))
    described = np.column_stack(features).astype(np.float32)
    return Pairs(names, first, second, tagged.states[used], pooling[..., used], regions[..., used], described)


def _with_subject(names: list[FoundName], text: str, subject: str) -> list[FoundName]:
    """The subject is one name wherever it stands, although the model may have cut it up or passed it over."""
    if not subject:
        return names
    for start, end in (found.span() for found in re.finditer(rf"(?<!\w){re.escape(subject)}(?!\w)", text)):
        parts = [name for name in names if name.start < end and start < name.end]
        if all(start <= part.start and part.end <= end for part in parts):
            whole = (parts[0] if parts else FoundName(0, 0, "O", 0, 0))._replace(start=start, end=end)
            names = [*(name for name in names if name not in parts), whole]
    return sorted(names)


def _candidates(sentences: NDArray[np.int64], lines: NDArray[np.int64], has_heading: bool) -> Iterator[tuple[int, int]]:
    """A name pairs with those near it in its paragraph, with the paragraph's first name, and with the heading's."""
    opening = 0
    for second in range(1, len(lines)):
        if lines[second] != lines[second - 1]:
            opening = second
        near = range(max(opening, second - MAX_NAMES_APART), second)
        firsts = {first for first in near if sentences[second] - sentences[first] <= 1}
        yield from ((first, second) for first in sorted({*firsts, opening, *[0] * has_heading} - {second}))


def _is_a_line(text: str, name: FoundName) -> bool:
    return text[max(0, name.start - 1) : name.start] in "\n" and text[name.end : name.end + 1] in "\n"


def _one_hot(values: NDArray[np.int64], bounds: tuple[int, ...]) -> Floats:
    return np.eye(len(bounds) + 1, dtype=np.float32)[np.digitize(values, bounds)]
