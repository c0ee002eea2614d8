"""Turns the fields of a time expression into its first and last day. dateutil does the calendar's arithmetic."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from dateutil.relativedelta import MO, TH, relativedelta, weekday

from brain_pipeline.sources.dates import readings

Days = tuple[date, date]

NEAR_DAYS = 45
"""A date without a year that is this close is the one meant, whatever the tense: "we booked the hall for 3 May"."""
FIRST_SHORT_YEAR = 1969
"""A year of two digits is one of the hundred from this, as in POSIX."""
_STEPS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "weekend": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "half": relativedelta(months=6),
    "year": relativedelta(years=1),
}
_DAY = timedelta(days=1)


def resolve(fields: Mapping[str, Any], today: date | None, tense: Callable[[], int], date_order: str) -> Days | None:
    """None if the words name no day, or need a `today` that is not known. `tense` gives -1, 0 or 1."""
    try:
        if "numeric" in fields:
            return _numeric(fields, today, tense, date_order)
        if "decade" in fields:
            return date(fields["decade"], 1, 1), date(fields["decade"] + 9, 12, 31)
        if "year" in fields:
            return _in_year(fields, fields["year"])
        if "short_year" in fields:
            return _in_year(fields, FIRST_SHORT_YEAR + (fields["short_year"] - FIRST_SHORT_YEAR) % 100)
        return _relative(fields, today, tense) if today else None
    except (ValueError, OverflowError):  # The calendar has no such day.
        return None


def period_around(day: date, unit: str) -> Days:
    """A week runs from Monday to Sunday."""
    if unit in ("week", "weekend"):
        monday = day + relativedelta(weekday=MO(-1))
        return monday + 5 * _DAY * (unit == "weekend"), monday + 6 * _DAY
    if months := _STEPS[unit].months + 12 * _STEPS[unit].years:
        first = date(day.year, day.month - (day.month - 1) % months, 1)
        return first, first + _STEPS[unit] - _DAY
    return day, day


def _in_year(fields: Mapping[str, Any], year: int) -> Days:
    if "day" in fields:
        first, last = (
            date(year, fields["month"], day) for day in (fields["day"], fields.get("last_day", fields["day"]))
        )
        return period_around(first, fields["unit"]) if "unit" in fields else (min(first, last), last)
    if "nth" in fields:
        return _nth(fields, year)
    if "week" in fields:
        return period_around(date.fromisocalendar(year, fields["week"], 1), "week")
    for unit, months in (("month", 1), ("quarter", 3), ("half", 6)):
        if unit in fields:
            return period_around(date(year, fields[unit] * months, 1), unit)
    return period_around(date(year, 1, 1), "year")


def _nth(fields: Mapping[str, Any], year: int) -> Days:
    """As "the second Monday of May". A week belongs to the month or year of its Thursday, as in ISO 8601."""
    nth, unit = fields["nth"], "month" if "month" in fields else "year"
    first, last = period_around(date(year, fields.get("month", 1), 1), unit)
    day = (first if nth > 0 else last) + relativedelta(weekday=weekday(fields.get("weekday", TH.weekday), nth))
    return period_around(day, fields.get("unit", "day"))


def _relative(fields: Mapping[str, Any], today: date, tense: Callable[[], int]) -> Days | None:
    if "named_day" in fields:
        return period_around(today + fields["named_day"] * _DAY, "day")
    if "year_shift" in fields:
        return _in_year(fields, today.year + fields["year_shift"])
    if not fields.keys().isdisjoint({"month", "quarter", "week"}):
        return _in_some_year(fields, today, tense)
    if "day" in fields and fields.get("unit") == "month":
        return period_around((today + relativedelta(months=fields["shift"])).replace(day=fields["day"]), "day")
    if "day" in fields:
        months = (today + relativedelta(months=step) for step in (-1, 0, 1))
        days = _existing(lambda month: period_around(month.replace(day=fields["day"]), "day"), months)
        return _closest(_on_weekday(days, fields), today, tense())
    if "weekday" in fields:
        return period_around(_weekday(fields, today, tense), "day")
    return _by_units(fields, today, tense)


def _by_units(fields: Mapping[str, Any], today: date, tense: Callable[[], int]) -> Days | None:
    unit, count = fields["unit"], fields.get("count", 1)
    if "within" in fields:
        other_end = today + _STEPS[unit] * (count * fields["within"])
        return min(today, other_end), max(today, other_end)
    if "unless_past" in fields and tense() < 0:  # "It was built in two weeks" says how long it took.
        return None
    steps = count * fields.get("direction", fields.get("shift", 0))
    if unit == "weekend" and not steps and today.weekday() < 5 and tense() < 0:
        steps = -1
    return period_around(today + _STEPS[unit] * steps, unit)


def _weekday(fields: Mapping[str, Any], today: date, tense: Callable[[], int]) -> date:
    named, shift = weekday(fields["weekday"]), fields.get("shift")
    if "unit" in fields or shift == 1:  # "Next Friday" is that of next week.
        return today + relativedelta(weekday=MO(-1)) + relativedelta(weeks=shift or 0, weekday=named)
    if shift == -1:
        return today + relativedelta(days=-1, weekday=named(-1))
    direction = tense()
    if direction < 0:
        return today + relativedelta(weekday=named(-1))
    return today + relativedelta(days=int(direction > 0 and shift is None), weekday=named)


def _in_some_year(fields: Mapping[str, Any], today: date, tense: Callable[[], int]) -> Days | None:
    options = _existing(lambda year: _in_year(fields, year), range(today.year - 1, today.year + 2))
    if shift := fields.get("shift"):
        return _closest([days for days in options if _distance(days, today)], today, shift)
    if shift == 0 and not tense():
        return _in_year(fields, today.year)
    return _near_or_by_tense(_on_weekday(options, fields), today, tense)


def _numeric(fields: Mapping[str, Any], today: date | None, tense: Callable[[], int], date_order: str) -> Days | None:
    """If the setting leaves open whether 4/3 is in April or March, the day nearer to today is meant."""
    written = fields["numeric"]
    if has_year := written.count("/") != 1:
        spellings = [written]
    else:
        spellings = [f"{written}/{today.year + step}" for step in (-1, 0, 1)] if today else []
    found = [(order, day) for spelling in spellings for order, day in readings(spelling).items()]
    wanted = "dmy" if "." in written else date_order
    days = {day for order, day in found if order == wanted} or {day for order, day in found if order != "ymd"}
    options = _on_weekday([(day, day) for day in sorted(days)], fields)
    if not today:
        return options[0] if len(options) == 1 else None
    return _closest(options, today, 0) if has_year else _near_or_by_tense(options, today, tense)


def _existing(make: Callable[[Any], Days], among: Iterable[Any]) -> list[Days]:
    found = []
    for each in among:
        with suppress(ValueError):  # Not every year has a 29 February, nor every month a 31st.
            found.append(make(each))
    return found


def _on_weekday(options: list[Days], fields: Mapping[str, Any]) -> list[Days]:
    return [days for days in options if days[0].weekday() == fields.get("weekday")] or options


def _near_or_by_tense(options: list[Days], today: date, tense: Callable[[], int]) -> Days | None:
    near = [days for days in options if abs(_distance(days, today)) <= NEAR_DAYS]
    return _closest(near or options, today, 0 if near else tense())


def _closest(options: list[Days], today: date, direction: int) -> Days | None:
    """The closest that lies in the direction, if any does."""
    that_way = [days for days in options if _distance(days, today) * direction >= 0]
    return min(that_way or options, key=lambda days: abs(_distance(days, today)), default=None)


def _distance(days: Days, today: date) -> int:
    """In days: negative for a period that is over, and 0 for one that holds today."""
    return max((days[0] - today).days, 0) + min((days[1] - today).days, 0)
