"""The stretch of time that a spine is asked about."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta

from brain_pipeline.core.errors import UsageError

Moment = str | date | None
_UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}


def bounds(window: str | None, since: Moment, until: Moment) -> tuple[datetime | None, datetime | None]:
    """The first and last moment, both included. A window ends now, or at `until`; a day as `until` counts whole."""
    first, last = _moment("since", since, time.min), _moment("until", until, time.max)
    if window is not None:
        if first:
            raise UsageError("both window and since say when to begin. Give one of them.")
        last = last or datetime.now(UTC)
        first = _before(last, window)
    if first and last and first > last:
        raise UsageError(f"since ({since}) is after until ({until}). Swap them.")
    return first, last


def day_of(as_of: Moment) -> date | None:
    moment = _moment("the as-of day", as_of, time.min)
    return moment.date() if moment else None


def _before(end: datetime, window: str) -> datetime:
    found = re.fullmatch(r"0*([1-9][0-9]*)([hdwm])", window.strip().lower())
    if not found:
        raise UsageError(f"the window cannot be {window!r}. Write 24h, 7d, 2w, or 3m for three months.")
    try:
        if found[2] in _UNITS:
            return end - int(found[1]) * _UNITS[found[2]]
        year, month = divmod(end.year * 12 + end.month - 1 - int(found[1]), 12)
        return end.replace(year, month + 1, min(end.day, monthrange(year, month + 1)[1]))
    except (OverflowError, ValueError):
        raise UsageError(f"the window {window} reaches back before the year 1. Leave it out to see all.") from None


def _moment(name: str, value: Moment, of_day: time) -> datetime | None:
    if value is None:
        return None
    text = value.strip().upper() if isinstance(value, str) else value.isoformat()
    try:
        is_day = len(text) <= len("2026-03-02")
        moment = datetime.combine(date.fromisoformat(text), of_day) if is_day else datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (OverflowError, ValueError):
        raise UsageError(f"{name} cannot be {value!r}. Write a day, 2026-03-02, or 2026-03-02T09:00:00Z.") from None
