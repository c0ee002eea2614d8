"""Holds a property's value to the sentence that is quoted for it. Models know many dates and figures by heart."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from brain_pipeline.domains.spec import PropertyType
from brain_pipeline.extraction.llm.quote_finder import Source
from brain_pipeline.sources import numbers
from brain_pipeline.sources.dates import names_month
from brain_pipeline.times.finder import find_times

_DATE = re.compile(r"(\d{1,4})(?:-(\d\d))?(?:-(\d\d))?")
_NUMBER = re.compile(r"(\d+(?:[.,'’]\d+|\s\d{3}\b)*) ?(?:(k|thousand)\b|(m\b|mill)|(bn?\b|bill))?", re.IGNORECASE)


@dataclass(frozen=True)
class PropertyCheck:
    language: str = "en"
    date_order: str = "auto"

    def stated(self, value: Any, kind: PropertyType | None, sentence: str, day: date | None) -> Any:
        """As much of the value as a sentence of that day holds, or None. No word shows a yes or a no, so those pass."""
        if kind == "date":
            return self._date(str(value), sentence, day)
        if isinstance(value, list | dict):
            parts = value.values() if isinstance(value, dict) else value
            return value if all(self.stated(part, None, sentence, day) is not None for part in parts) else None
        if isinstance(value, str):
            return value if Source(sentence).find(value) else None
        if type(value) in (int, float):
            return value if abs(Decimal(str(value))) in _numbers_in(sentence) else None
        return value

    def _date(self, claimed: str, sentence: str, day: date | None) -> str | None:
        if not (found := _DATE.fullmatch(claimed)):
            return claimed  # Validation rejects it, for its form.
        parts = [part for part in found.groups() if part]
        wanted = list(map(int, parts))
        digits = set(map(int, re.findall(r"(?<!\d)\d{1,4}(?!\d)", sentence)))
        # Each list says whether the year, the month and the day are there: first as written, then as a time refers to.
        shown = [[part in digits for part in wanted]]
        if len(wanted) > 1 and names_month(sentence, wanted[1], self.language):
            shown[0][1] = True
        for time in find_times(sentence, day, self.language, self.date_order):
            both_ends = zip(wanted, time.first_day.timetuple(), time.last_day.timetuple(), strict=False)
            shown.append([part == first == last for part, first, last in both_ends])
        return "-".join(parts[: max([*each, False].index(False) for each in shown)]) or None


def _numbers_in(sentence: str) -> set[Decimal]:
    """ "2.5 million" gives both 2.5 and 2500000, since a property may have either unit."""
    return {
        value * scale
        for found in _NUMBER.finditer(sentence)
        for value in numbers.readings(found[1]).values()
        for scale in (1, 1000 ** ((found.lastindex or 1) - 1))
    }
