"""Weeks and months, in the brain's days."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, Self

Unit = Literal["week", "month"]


@dataclass(frozen=True, order=True)
class Period:
    unit: Unit
    first: date

    @classmethod
    def around(cls, unit: Unit, day: date) -> Self:
        """Weeks are ISO's, from Monday."""
        return cls(unit, day - timedelta(days=day.weekday()) if unit == "week" else day.replace(day=1))

    @property
    def following(self) -> Self:
        return self.around(self.unit, self.first + timedelta(days=7 if self.unit == "week" else 31))

    @property
    def previous(self) -> Self:
        return self.around(self.unit, self.first - timedelta(days=1))

    @property
    def last(self) -> date:
        return self.following.first - timedelta(days=1)

    @property
    def name(self) -> str:
        year, week, _ = self.first.isocalendar()
        return f"{year}-W{week:02}" if self.unit == "week" else f"{self.first:%Y-%m}"
