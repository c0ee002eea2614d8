"""Builds a language's patterns from its file in `languages/` and from Babel's names of months and weekdays.

A file's `forms` are regular expressions; of those that match at one place, the first wins. `{name}` in a form stands
for one of its `parts`, or for any of its `words` of that name. The named groups are the fields that `resolve` reads.
"""

import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import regex

from brain_pipeline.core.disk_cache import disk_cache
from brain_pipeline.core.names import fold

FOLDER = Path(__file__).parent / "languages"
LANGUAGES = ("en", "es")
"""Those with a file. In any other, dates are found by their digits and the names of the months."""

_PLACEHOLDER = regex.compile(r"\{([a-z_]+)\}")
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
    forms: regex.Pattern[str]
    words: dict[str, dict[str, Any]]
    """For each field, the value of each folded word."""
    key_words: frozenset[str]
    """Every time in this language has one of these, or a digit."""
    tense: regex.Pattern[str] | None
    range: regex.Pattern[str] | None

    def fields(self, found: regex.Match[str]) -> dict[str, Any]:
        """The groups that matched, with numbers and known words as their values."""
        values = {}
        for name, written in found.groupdict().items():
            if written is not None:
                known = self.words.get(_WORDS_OF_FIELD.get(name, name), {})
                values[name] = (
                    int(written) if written.isdecimal() else known.get(fold(" ".join(written.split())), written)
                )
        return values


@cache
def grammar_for(language: str) -> Grammar:
    own = _read(language) if language in LANGUAGES else {}
    months, long_months = _calendar_names(language, "months")
    weekdays, long_weekdays = _calendar_names(language, "days")
    words = own.get("words", {})
    words |= {"month": months | words.get("month", {}), "weekday": weekdays | words.get("weekday", {})}
    parts = _SHARED_PARTS | {name: _one_line(part) for name, part in own.get("parts", {}).items()}
    parts |= {name: f"(?<{name}>{_any_of(known)})" for name, known in words.items()}
    parts |= {f"any_{name}": rf"(?:{_any_of(known)})\b" for name, known in words.items()}
    parts |= {
        "long_month": f"(?<month>{_any_of(long_months)})",
        "long_weekday": f"(?<weekday>{_any_of(long_weekdays)})",
        "year_shift": f"(?<year_shift>{_any_of(words.get('shift', ()))})",
        "count": rf"(?<count>\d{{1,3}}|{_any_of(words.get('count', ()))})",
    }
    if language == "en":  # In lower case, "may" and "march" are verbs.
        is_no_verb = r"(?!(?-i:may|march|mar)\b(?<!\b(?:in|of|\d(?:st|nd|rd|th)) \w+))"
        parts |= {"month": is_no_verb + parts["month"], "named_month": is_no_verb + parts["month"]}
    forms = "|".join([*_read("common")["forms"], *own.get("forms", ())])
    pattern = _PLACEHOLDER.sub(lambda found: parts[found[1]], forms)
    folded = {name: {fold(word): value for word, value in known.items()} for name, known in words.items()}
    tense = own and rf"\b(?:(?<future>{_one_line(own['future'])})|(?<past>{_one_line(own['past'])}))(?!\w)"
    return Grammar(
        regex.compile(f"{_BEFORE}(?:{_loosened(pattern)}){_AFTER}", regex.IGNORECASE),
        folded,
        frozenset(word.split()[-1] for name in _ENOUGH_TO_LOOK for word in folded.get(name, ())),
        regex.compile(tense, regex.IGNORECASE) if tense else None,
        regex.compile(own["range"], regex.IGNORECASE) if own else None,
    )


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
