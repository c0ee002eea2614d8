"""Grows real passages into a corpus of any size, whose graph grows as a larger real one would."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

HUB_SHARE = 1 / 500
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{2,}\b")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def grown(rows: Sequence[dict[str, Any]], size: int) -> Iterator[dict[str, Any]]:
    """`size` passages, numbered by `id`. A smaller corpus is an even sample, and a larger one adds altered copies.

    Each copy puts a syllable of its own after every rare capitalised word, so it brings new names. Words that more
    than one passage in 500 capitalises stay, so London and the United States become ever larger hubs.
    """
    if size <= len(rows):
        yield from (rows[number * len(rows) // size] | {"id": number} for number in range(size))
        return
    counts = Counter(word for row in rows for word in set(_CAPITALISED.findall(row["text"])))
    common = {word for word, count in counts.items() if count > HUB_SHARE * len(rows)}
    for number in range(size):
        copy, position = divmod(number, len(rows))
        yield {"id": number} | {key: _altered(rows[position][key], copy, common) for key in ("title", "text")}


def _altered(text: str, copy: int, common: set[str]) -> str:
    ending = ""
    while copy:
        copy, digit = divmod(copy, len(_SYLLABLES))
        ending += _SYLLABLES[digit]
    return _CAPITALISED.sub(lambda word: word[0] if word[0] in common else word[0] + ending, text)
