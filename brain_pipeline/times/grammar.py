"""Builds a language's patterns from its file in `languages/` and from Babel's names of months and weekdays.

A file's `forms` are regular expressions; of those that match at one place, the first wins. `{name}` in a form stands
for one of its `parts`, or for any of its `words` of that name. The named groups are the fields that `resolve` reads.
A field may be spelled in several of the words of `number` and `other_number`, which are then added up.
"""

import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import regex

from brain_pipeline.core.disk_cache import disk_cache
from brain_pipeline.core.names import fold
from brain_pipeline.core.patterns import compiled

FOLDER = Path(__file__).parent / "languages"
LANGUAGES = ("en", "es")
"""Those with a file. In any other, dates are found by their digits and the names of the months."""

_PLACEHOLDER = compiled(r"\{([a-z_]+)\}")
# A time is no part of a longer number, an amount, a ticket's id, a version, a path or a file's name.
_BEFORE = (
    r"\b(?<![#$€£@_=+]|\d[.,:]|[^\W\d][/.](?=\d))"
    r"(?<!(?<!\b(?:mid|early|late|pre|post))(?<=[^\W\d])-(?=\d))(?<!(?<!\b\d{4})(?<=\d)[-/])"
)
_AFTER = r"(?![\w@]|[.,:]\d|\.[a-z]{2,4}\b|(?<=\d)[-/](?!(?:1\d|20)?\d\d\b)\d)"
_SHARED_PARTS = {
    "century": r"(?:1\d|20)",
    "year": r"(?<year>(?:1\d|20)\d\d)",
    "day": r"(?<day>[0-3]?\d)",
    "last_day": r"(?<last_day>[0-3]?\d)",
}
_WORDS_OF_FIELD = {"year_shift": "shift"}
_ENOUGH_TO_LOOK = ("month", "weekday", "unit", "named_day")


@dataclass(frozen=True)
class Grammar:
    """Its patterns are compiled at their first use, so a language that no text is in costs next to nothing."""

    language: str
    file: dict[str, Any]
    """Empty for a language that has none."""
    spellings: dict[str, dict[str, Any]]
    """For each field, the value of each word."""
    words: dict[str, dict[str, Any]]
    """The same, by the folded word."""
    key_words: frozenset[str]
    """Every time in this language has one of these, or a digit."""

    @cached_property
    def known_words(self) -> frozenset[str]:
        return frozenset().union(*self.words.values())

    @cached_property
    def forms(self) -> regex.Pattern[str]:
        parts = _parts(self)
        pattern = "|".join([*_read("common")["forms"], *self.file.get("forms", ())])
        while _PLACEHOLDER.search(pattern):
            pattern = _PLACEHOLDER.sub(lambda found: parts[found[1]], pattern)
        return compiled(f"{_BEFORE}(?:{_loosened(pattern)}){_AFTER}", regex.IGNORECASE)

    @cached_property
    def tense(self) -> regex.Pattern[str] | None:
        if not self.file:
            return None
        future, past = _one_line(self.file["future"]), _one_line(self.file["past"])
        return compiled(rf"\b(?:(?<future>{future})|(?<past>{past}))(?!\w)", regex.IGNORECASE)

    @cached_property
    def range(self) -> regex.Pattern[str] | None:
        return compiled(self.file["range"], regex.IGNORECASE) if self.file else None

    def fields(self, found: regex.Match[str]) -> dict[str, Any]:
        """The groups that matched, with numbers and known words as their values."""
        return {name: self._value(name, text) for name, text in found.groupdict().items() if text is not None}

    def _value(self, field: str, written: str) -> Any:
        if written.isdecimal():
            return int(written)
        said = fold(written).split()
        if (known := self.words.get(_WORDS_OF_FIELD.get(field, field), {}).get(" ".join(said))) is not None:
            return known
        numbers = self.words.get("number", {}) | self.words.get("other_number", {})
        return _sum_of(numbers[word] for word in said) if said and numbers.keys() >= set(said) else written


@cache
def grammar_for(language: str) -> Grammar:
    file = _read(language) if language in LANGUAGES else {}
    words = file.get("words", {})
    words |= {
        "month": _calendar_names(language, "months")[0] | words.get("month", {}),
        "weekday": _calendar_names(language, "days")[0] | words.get("weekday", {}),
    }
    folded = {name: {fold(word): value for word, value in known.items()} for name, known in words.items()}
    key_words = frozenset(word.split()[-1] for name in _ENOUGH_TO_LOOK for word in folded.get(name, ()))
    return Grammar(language, file, words, folded, key_words)


def _parts(grammar: Grammar) -> dict[str, str]:
    """What each `{name}` stands for."""
    language, words = grammar.language, grammar.spellings
    counts = [*words.get("count", ()), *words.get("number", ())]
    parts = _SHARED_PARTS | {name: f"(?<{name}>{_any_of(known)})" for name, known in words.items()}
    parts |= {f"any_{name}": rf"(?:{_any_of(known)})\b" for name, known in words.items()}
    parts |= {name: _one_line(part) for name, part in grammar.file.get("parts", {}).items()}
    parts |= {
        "long_month": f"(?<month>{_any_of(_calendar_names(language, 'months')[1])})",
        "long_weekday": f"(?<weekday>{_any_of(_calendar_names(language, 'days')[1])})",
        "year_shift": f"(?<year_shift>{_any_of(words.get('shift', ()))})",
        "count": rf"(?<count>\d{{1,3}}|{_any_of(counts)})",
    }
    if language == "en":  # In lower case, "may" and "march" are verbs.
        is_no_verb = r"(?!(?-i:may|march|mar)\b(?<!\b(?:in|of|\d(?:st|nd|rd|th)) \w+))"
        parts |= {"month": is_no_verb + parts["month"], "named_month": is_no_verb + parts["month"]}
    return parts


def _sum_of(numbers: Iterable[int]) -> int:
    """The number that words such as "dos mil dieciocho" spell."""
    total = 0
    for number in numbers:
        total = max(total, 1) * number if number == 1000 else total + number
    return total


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


@disk_cache("babel")
def _calendar_names(language: str, kind: str) -> list[dict[str, int]]:
    """The numbers of the months or the weekdays: by all their names, and by their unabbreviated ones."""
    from babel import Locale, localedata

    names = getattr(Locale.parse(language if localedata.exists(language) else "en"), kind)
    long, short = (
        {name.lower().rstrip("."): n for use in ("format", "stand-alone") for n, name in names[use][width].items()}
        for width in ("wide", "abbreviated")
    )
    return [short | long, long]


def _any_of(words: Iterable[str]) -> str:
    return "|".join(
        regex.escape(word, literal_spaces=True) for word in sorted(words, key=lambda word: (-len(word), word))
    )


def _one_line(pattern: str) -> str:
    return pattern.replace("\n", "")


def _loosened(pattern: str) -> str:
    """Lets an accent be left out, or typed as a mark of its own."""

    def spellings(found: regex.Match[str]) -> str:
        return f"(?:{found[0]}|{unicodedata.normalize('NFD', found[0])}|{fold(found[0])})"

    return regex.sub(r"(?V1)[[\p{Latin}&&\p{Ll}]--[a-z]]", spellings, pattern)
