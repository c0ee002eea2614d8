"""Finds the dates inside a line of text, such as a heading."""

import re
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from functools import cache

from brain_pipeline.core.names import fold
from brain_pipeline.sources.dates import UndecidedDates, calendars, read_days, readings

_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_MONTH = r"(?P<month>[^\W\d_]{3,})\.?"
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)"
_NUMERIC = (
    r"\d{4}([-/._])\d\d?\1\d\d?|\d{4} \d\d \d\d"
    r"|\d\d?([-/]|\. ?)\d\d?\2\d{4}|(?:19|20)\d{6}|\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]"
    r"|\d\d?/\d\d?/\d\d|\d\d([-.])\d\d\3\d\d"  # With a short year, 1.2.10 is a version or a clause.
)
_FORMS = [
    re.compile(rf"(?<![\dA-Za-z#$€£])(?<!\d[./:])(?:{form})(?![\d%]|[./:]\d|[A-SU-Za-z])", re.IGNORECASE)
    for form in (
        _NUMERIC,
        rf"{_DAY}[ -]?(?:of |de )?{_MONTH},?[ -]?(?:del? )?{_YEAR}",
        rf"{_MONTH}[ -]?(?:the )?{_DAY}(?:, ?|[ -]){_YEAR}",
        rf"{_YEAR}[,.]?[ -]{_MONTH}[ -]{_DAY}",
        rf"(?P<day>\d\d?)-{_MONTH}-(?P<year>\d\d)",
        rf"{_DAY} ?(?:of |de )?{_MONTH}",
        rf"{_MONTH} (?:the )?{_DAY}",
        r"\d\d?/\d\d?",
    )
]
_CLOCK = re.compile(
    r"T?\d\d?(?:[:.h]\d\d){1,2} ?(?:[ap]\.?m\b\.?)?(?: ?(?:Z|(?-i:[A-Z]{1,3}T)|UTC|Uhr)\b)?"
    r"|\d\d? ?[ap]\.?m\b(?: (?-i:[A-Z]{1,3}T))?",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]+")
_FILLERS = frozenset("the at den le el".split())
_LEAP_YEAR = 2000
MIN_MISSPELT_CHARS = 6


@dataclass(frozen=True, slots=True)
class WrittenDate:
    text: str
    """A spelling that `dates.readings` knows. Without a year, `{}` stands in its place."""
    before: tuple[str, ...]
    """The line's other words, folded, without weekdays and times of day."""
    after: tuple[str, ...]
    weekday: int | None

    @property
    def has_year(self) -> bool:
        return "{}" not in self.text

    @property
    def words(self) -> tuple[str, ...]:
        return self.before + self.after

    def readings(self, year: int = _LEAP_YEAR) -> dict[str, date]:
        return readings(self.text.format(year))


def sure_day(line: str, language: str = "en", date_order: str = "auto") -> date | None:
    """The day of the first date in a line, if it has a year and only one reading."""
    found = find_date(line, language)
    try:
        return read_days([found.text], date_order)[0] if found and found.has_year else None
    except UndecidedDates:
        return None


def find_date(line: str, language: str = "en") -> WrittenDate | None:
    """The first date in a line. Of a range, as in `3-5 March 2026`, it is the last day that is written in full."""
    if not any(map(str.isdecimal, line)):
        return None
    line = " ".join(re.sub("[‐‑–−]", "-", line).split())
    for form in _FORMS:
        position = 0
        while found := form.search(line, position):
            text = _standard(found, language)
            if readings(text.format(_LEAP_YEAR)):
                return _among_words(text, line[: found.start()], line[found.end() :], language)
            position = found.start() + 1
    return None


def is_date_line(line: str) -> bool:
    """Whether a line is a date and nothing else."""
    found = find_date(line) if len(line) < 50 else None
    return bool(found and not found.words)


def _standard(found: re.Match[str], language: str) -> str:
    parts = found.groupdict()
    if not parts:
        text = re.sub(r"[_年月년월] ?|(?<=\d) ", "-", found[0]).rstrip("日일")
        return f"{text}/{{}}" if text.count("/") == 1 else text
    year = parts.get("year") or "{}"
    month = _month(parts["month"], language, has_year=len(year) == 4)
    return f"{'20' * (year.isdecimal() and len(year) == 2)}{year}-{month}-{parts['day']}" if month else ""


def _month(word: str, language: str, *, has_year: bool) -> int | None:
    """Without a year, `set 2` and `3 mag` are more likely words than another language's months."""
    months = _months(language, is_strict=not has_year)
    word = fold(word)
    if word not in months and has_year and len(word) >= MIN_MISSPELT_CHARS:
        word = next(iter(get_close_matches(word, [name for name in months if name[0] == word[0]], 1, 0.85)), word)
    return months.get(word)


@cache
def _months(language: str, *, is_strict: bool) -> dict[str, int]:
    known = list(calendars(language).items())
    own = ("en", language.split("-")[0])
    return {
        name: number
        for code, (months, _) in reversed(known)
        for name, number in months.items()
        if code in own or not is_strict or len(name) > 4
    }


@cache
def _weekdays(language: str) -> dict[str, int]:
    known = [weekdays for _, weekdays in calendars(language).values()]
    own = known[0] | calendars(language)["en"][1] | {"tues": 1, "thur": 3, "thurs": 3}
    return {name: number for weekdays in known for name, number in weekdays.items() if len(name) > 4} | own


def _among_words(text: str, before: str, after: str, language: str) -> WrittenDate:
    weekdays = _weekdays(language)
    sides = [_WORD.findall(fold(_CLOCK.sub(" ", side))) for side in (before, after)]
    weekday = next((weekdays[word] for side in sides for word in side if word in weekdays), None)
    first, second = (tuple(word for word in side if word not in weekdays and word not in _FILLERS) for side in sides)
    return WrittenDate(text, first, second, weekday)
