"""Describes in numbers how the words of two claims differ. The head learns what each number means."""

import re
import zlib
from collections.abc import Callable, Iterable
from datetime import date
from itertools import groupby
from operator import eq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brain_pipeline.claims.claim import Claim
from brain_pipeline.core.names import fold
from brain_pipeline.core.terms import token_terms
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.times import Time, find_times

KINDS = ("time", "number", "name", "word", "negation", "function")
"""What a token can be."""
HASHED_WORDS = 2048

_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]+?(?=n't)|n't|'s\b|[^\W\d_]+")
_NEGATIONS = frozenset(
    "not n't no never cannot none nobody nothing neither nor without nunca ningun ninguna sin".split()
)
_PRONOUNS = frozenset("he she it they his her its their".split())
_NUMERALS = {
    word: str(n) for n, word in enumerate("two three four five six seven eight nine ten eleven twelve".split(), 2)
}
_ANY_DAY = date(2001, 7, 4)
"""Two undated claims are read as of one day, only to see whether they name the same time."""


class Token(NamedTuple):
    text: str
    key: str
    """Equal for two forms of one word, and for two spellings of one time."""
    kind: str


class Difference:
    """It is the same whichever claim comes first."""

    def __init__(self, one: Claim, other: Claim, language: str) -> None:
        both = sorted((one, other), key=lambda claim: (len(claim.text), claim.text))
        self.are_descriptions = one.is_description and other.is_description
        is_dated = bool(one.stated_on and other.stated_on)
        self._times = [find_times(c.text, c.stated_on if is_dated else _ANY_DAY, language) for c in both]
        self._tokens = [_tokens(claim.text, times, language) for claim, times in zip(both, self._times, strict=True)]
        first, second = ({token.key for token in tokens} for tokens in self._tokens)
        self._shared_keys = first & second
        self._shared = [token for token in self._tokens[0] if token.key in self._shared_keys]
        self._own = [[token for token in tokens if token.key not in self._shared_keys] for tokens in self._tokens]

    @property
    def phrases(self) -> tuple[str, str, str]:
        """What both say, without names and values, as in "was born in"; then what only each of the two says."""
        frame = " ".join(token.text for token in self._shared if token.kind in ("word", "function"))
        first, second = (" ".join(t.text for t in own if t.kind not in ("time", "number", "name")) for own in self._own)
        return frame, first, second

    @property
    def swaps(self) -> list[bool]:
        """For each of `KINDS`, whether each claim has a token of that kind which the other lacks."""
        return [all(any(token.kind == kind for token in own) for own in self._own) for kind in KINDS]

    def measures(self) -> list[float]:
        counts = [[sum(token.kind == kind for token in own) for own in self._own] for kind in KINDS]
        content = [{token.key for token in tokens if token.kind != "function"} for tokens in self._tokens]
        words = [{token.key for token in tokens if token.kind == "word"} for tokens in self._tokens]
        places = [[n for n, t in enumerate(tokens) if t.key not in self._shared_keys] for tokens in self._tokens]
        lengths = [max(1, len(tokens)) for tokens in self._tokens]
        negations = [sum(token.kind == "negation" for token in tokens) for tokens in self._tokens]
        openings = [next((t for t in tokens if t.kind != "function"), Token("", "", "")) for tokens in self._tokens]
        # A subject stands early, so a word there that the other claim lacks may make it another subject.
        early = [
            any(t.kind == "word" and t.key not in self._shared_keys for t in tokens[: min(4, len(tokens) // 2)])
            for tokens in self._tokens
        ]
        times_meet = any(
            a.first_day <= b.last_day and b.first_day <= a.last_day for a in self._times[0] for b in self._times[1]
        )
        return [
            self.are_descriptions,
            *self.swaps,
            *self._around_last_difference(),
            *(any(t.kind == "word" and t.text.endswith(end) for t in self._shared) for end in ("ed", "s")),
            *(
                not self._shared_keys.isdisjoint(articles)
                for articles in (("a", "an"), ("the", "its", "his", "her", "'s"))
            ),
            *(any(pair) and not all(pair) for pair in counts),
            *(min(sum(pair), 6) / 3 for pair in counts),
            *(any(token.kind == kind for token in self._shared) for kind in KINDS),
            sum(self.swaps[:4]) == 1,
            sum(self.swaps[:4]) > 1,
            *(_share(sets, whole) for sets in (content, words) for whole in (min, max)),
            *(np.log(length) / 2 for length in lengths),
            lengths[0] / max(lengths),
            min(map(len, places)) == 0,
            max(map(len, places)) == 0,
            min(map(_runs, places)) > 1,
            all(own and own[0] == 0 for own in places),
            all(own and own[-1] == length - 1 for own, length in zip(places, lengths, strict=True)),
            sum(negations) % 2,
            sum(any(t.kind == "word" and t.text.endswith("ed") for t in tokens) for tokens in self._tokens) == 1,
            eq(*({fold(t.text) for t in tokens if t.kind != "function"} for tokens in self._tokens)),
            all(negations),
            all(self._times) and not times_meet,
            times_meet,
            openings[0].key == openings[1].key,
            all(early) and sum(self.swaps[:4]) > 1,
            all(early),
            any(early),
            all(token.kind == "name" and token.key not in self._shared_keys for token in openings),
            any(tokens and tokens[0].key in _PRONOUNS for tokens in self._tokens),
            [t.key for t in self._shared] == [t.key for t in self._tokens[1] if t.key in self._shared_keys],
            len({fold(t.text) for t in self._shared} - {fold(t.text) for t in self._tokens[1]}) > 0,
        ]

    def _around_last_difference(self) -> list[bool]:
        """The kinds of token on each side of it. They tell "sprint 14" from "14 desks"."""
        runs = [list(run) for _, run in groupby(self._tokens[0], lambda token: token.key in self._shared_keys)]
        last = max((n for n, run in enumerate(runs) if run[0].key not in self._shared_keys), default=-2)
        sides = runs[last - 1][-1].kind if last > 0 else "", runs[last + 1][0].kind if 0 < last + 1 < len(runs) else ""
        return [side == kind for side in sides for kind in KINDS]

    def hashed_words(self) -> NDArray[np.float32]:
        """The shared words, each also with the kinds that differ; the unshared ones; and the word before those."""
        swapped = [kind for kind, is_swapped in zip(KINDS[:4], self.swaps, strict=False) if is_swapped]
        shared = [token.key for token in self._shared if token.kind in ("word", "function")]
        labels = {f"{key} with {kind}" for key in shared for kind in ("any", *swapped)}
        for tokens in self._tokens:
            for before, token in zip([Token("", "^", "function"), *tokens], tokens, strict=False):
                if token.key not in self._shared_keys:
                    labels.add(f"only {token.key if token.kind in KINDS[3:] else token.kind}")
                    if before.key in self._shared_keys or before.key == "^":
                        labels.add(f"{token.kind} after {before.key if before.kind in KINDS[3:] else before.kind}")
        return _hashed(labels)


def _tokens(text: str, times: list[Time], language: str) -> list[Token]:
    lexicon, tokens = lexicon_for(language), []
    for found in _TOKEN.finditer(text.replace("’", "'")):
        word = fold(found[0])
        if time := next((time for time in times if time.char_start <= found.start() < time.char_end), None):
            tokens += [Token(time.quote, f"{time.first_day}/{time.last_day}", "time")] * (
                time.char_start == found.start()
            )
        elif word[0].isdigit() or word in _NUMERALS:
            tokens.append(Token(word, _NUMERALS.get(word, word.replace(",", "")), "number"))
        elif word in _NEGATIONS:
            tokens.append(Token("not" if word == "n't" else word, "not" if word == "n't" else word, "negation"))
        elif word in lexicon.function_words or word == "'s":
            tokens.append(Token(word, word, "function"))
        else:
            is_name = found[0][0].isupper() and (found.start() > 0 or not lexicon.is_ordinary(word))
            tokens.append(Token(found[0], "".join(token_terms(word, language)[:1]), "name" if is_name else "word"))
    return tokens


def _share(sets: list[set[str]], whole: Callable[[Iterable[int]], int]) -> float:
    return len(sets[0] & sets[1]) / max(1, whole(map(len, sets)))


def _runs(places: list[int]) -> int:
    return sum(place - 1 not in places for place in places)


def _hashed(labels: set[str]) -> NDArray[np.float32]:
    vector = np.zeros(HASHED_WORDS, np.float32)
    vector[[zlib.crc32(label.encode()) % HASHED_WORDS for label in labels]] = 1
    return vector / np.float32(max(1, len(labels) / 12) ** 0.5)
