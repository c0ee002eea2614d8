"""Dates as people spell them. The cells of a column decide together which number is the day."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from brain_pipeline.core.disk_cache import disk_cache
from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.core.names import fold

MONTH_LANGUAGES = ("en", "es", "de", "fr", "it", "pt", "nl")
"""Month names are known in these, and in the brain's language."""
LAST_SHORT_YEAR = 68
"""As in POSIX: 68 is 2068, and 69 is 1969."""
ORDERS = ("dmy", "mdy", "ymd")

_TIME = re.compile(
    r"(?:T|,?\s+(?:at )?)(\d\d?:\d\d[\d:.,]*\s*(?:[ap]\.?m\.?)?\s*(?:[a-z]{1,4})?(?:[+-][\d:]+)?)$", re.I
)
_NUMERIC = re.compile(r"(\d{4}|\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d?)\.?")
_YEAR_FIRST = re.compile(r"(\d{4})年?(\d\d|\d(?=月))月?(\d\d|\d(?=日))日?")
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_FILLERS = frozenset({"st", "nd", "rd", "th", "er", "de", "del", "of", "the"})
_LONGEST = 60


class UndecidedDates(UnreadableSource):
    """The dates can be read in more than one way, or only in ways that exclude each other."""


def split_time(text: str) -> tuple[str, str]:
    """Part a date from the time of day after it."""
    text = " ".join(text.split())
    found = _TIME.search(text)
    return (text[: found.start()], found[1]) if found else (text, "")


def readings(text: str, language: str = "en") -> dict[str, date]:
    """The day that a text means under each order that makes it one. It is empty for what is no date."""
    if len(text) > _LONGEST:
        return {}
    found = {}
    for order, year, month, day in _candidates(split_time(text)[0], language):
        century = 0 if len(year) == 4 else 2000 if int(year) <= LAST_SHORT_YEAR else 1900
        if len(year) in (2, 4) and len(day) <= 2:
            with suppress(ValueError):
                found[order] = date(century + int(year), int(month), int(day))
    return found


def read_days(cells: Sequence[str], date_order: str = "auto", language: str = "en") -> list[date | None]:
    """Each cell's day, or None where it is no date. `date_order` decides only what the cells leave open."""
    options = {cell: found for cell in dict.fromkeys(cells) if (found := readings(cell, language))}
    orders = [order for order in ORDERS if all(order in found for found in options.values())]
    if not orders:
        odd = list({tuple(found): cell for cell, found in options.items() if len(found) < len(ORDERS)}.items())
        first, second = (cell for _, cell in sorted(odd, key=lambda pair: len(pair[0]))[:2])
        raise UndecidedDates(f"the dates {first} and {second} put day and month in different orders. Write them alike.")
    if date_order in orders:
        orders = [date_order]
    elif "ymd" in orders[1:] and not any("-" in cell for cell in options):
        orders.remove("ymd")  # A year of two digits comes first only with hyphens, or where the setting says so.
    if "dmy" in orders and all("." in split_time(cell)[0] for cell in options):
        orders = ["dmy"]  # No country writes month.day.year.
    for cell, found in options.items():
        if len(days := sorted({found[order] for order in orders})) > 1:
            raise UndecidedDates(
                f"the date {cell} may be {' or '.join(map(str, days))}, and no other date in the file decides. "
                f"Set sources.date_order to {' or '.join(orders)}, or set it for this file in sources.files."
            )
    return [options[cell][orders[0]] if cell in options else None for cell in cells]


def names_month(text: str, month: int, language: str = "en") -> bool:
    """Whether a word of the text is that month's name."""
    words = set(_TOKEN.findall(fold(text)))
    return any(months.get(word) == month for months, _ in calendars(language).values() for word in words)


def calendars(language: str) -> dict[str, list[dict[str, int]]]:
    """By language, the brain's first: the numbers of the months and of the weekdays, by their folded names."""
    return {code: _calendar(code) for code in (language.split("-")[0], *MONTH_LANGUAGES)}


def _candidates(text: str, language: str) -> Iterator[tuple[str, str, str, str]]:
    """Order, year, month and day. A spelling that leaves no doubt is the same under every order."""
    if found := _NUMERIC.fullmatch(text):
        first, _, second, third = found.groups()
        if len(first) < 4:
            yield from (("dmy", third, second, first), ("mdy", third, first, second), ("ymd", first, second, third))
        else:
            yield from ((order, first, second, third) for order in ORDERS)
    elif found := _YEAR_FIRST.fullmatch(text):
        if found[1].startswith(("19", "20")):
            yield from ((order, found[1], found[2], found[3]) for order in ORDERS)
    elif spelled := _spelled(text, language):
        yield from ((order, *spelled) for order in ORDERS)


def _spelled(text: str, language: str) -> tuple[str, str, str] | None:
    tokens = [token for token in _TOKEN.findall(fold(text)) if token not in _FILLERS]
    numbers, words = [t for t in tokens if t.isdecimal()], [t for t in tokens if not t.isdecimal()]
    if len(numbers) != 2 or not 1 <= len(words) <= 2:
        return None
    for code in dict.fromkeys((language.split("-")[0], *MONTH_LANGUAGES)):
        months, weekdays = _calendar(code)
        if words[-1] in months and all(word in weekdays for word in words[:-1]):
            year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
            return year, str(months[words[-1]]), day
    return None


@disk_cache("babel")
def _calendar(code: str) -> list[dict[str, int]]:
    from babel import Locale, localedata

    if not localedata.exists(code):
        return [{}, {}]
    locale = Locale.parse(code)
    forms = [(context, width) for context in ("format", "stand-alone") for width in ("wide", "abbreviated")]
    months = {fold(name).rstrip("."): n for use, width in forms for n, name in locale.months[use][width].items()}
    weekdays = {fold(name).rstrip("."): n for use, width in forms for n, name in locale.days[use][width].items()}
    return [months | {"en": {"sept": 9}, "de": {"mrz": 3}}.get(code, {}), weekdays]
