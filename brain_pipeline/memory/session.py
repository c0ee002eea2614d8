"""One use of the journal, with the settings and the clock that it goes by."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.settings import Config
from brain_pipeline.core.errors import UsageError
from brain_pipeline.journal.store import Journal
from brain_pipeline.schema.events import FIRST_YEAR, LAST_YEAR

MAX_PAGE = 1000

Row = dict[str, Any]
Parameters = Sequence[Any] | Mapping[str, Any]

_JSON_COLUMNS = frozenset({"tags", "entities", "triggers", "activities", "properties"})
_TRUTH_COLUMNS = frozenset({"by_agent", "remember", "by_pipeline"})


@dataclass(frozen=True)
class Session:
    connection: sqlite3.Connection
    config: Config
    now: datetime

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.config.brain.timezone)

    @property
    def today(self) -> date:
        return self.day_of(self.now)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def start_of(self, day: date) -> datetime:
        return self.moment(datetime.combine(day, time()))

    def bounds_of(self, day: date) -> tuple[datetime, datetime]:
        return self.start_of(day), self.start_of(day + timedelta(days=1))

    def moment(self, when: date) -> datetime:
        """A day means its start, and a time without a zone is in the brain's."""
        if not isinstance(when, datetime):
            return self.start_of(when)
        # An event's year is in UTC, so its day here may lie just outside the range.
        if not FIRST_YEAR - 1 <= when.year <= LAST_YEAR + 1:
            raise UsageError(f"the year cannot be {when.year}. Use one from {FIRST_YEAR} to {LAST_YEAR}.")
        return (when if when.tzinfo else when.replace(tzinfo=self.zone)).astimezone(UTC)

    def run(self, statement: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        if isinstance(parameters, Mapping):
            return self.connection.execute(statement, {name: stored(value) for name, value in parameters.items()})
        return self.connection.execute(statement, list(map(stored, parameters)))

    def rows(self, query: str, parameters: Parameters = ()) -> list[Row]:
        cursor = self.run(query, parameters)
        names = [column[0] for column in cursor.description]
        return [{name: _loaded(name, value) for name, value in zip(names, row, strict=True)} for row in cursor]

    def column(self, query: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.run(query, parameters)]

    def value(self, query: str, parameters: Parameters = ()) -> Any:
        """The first value of the first row, or None."""
        row = self.run(query, parameters).fetchone()
        return row[0] if row else None

    def insert(self, table: str, row: Row) -> None:
        self.run(f"insert into {table} ({', '.join(row)}) values ({', '.join('?' * len(row))})", list(row.values()))


@contextmanager
def reading(brain: BrainFolder) -> Iterator[Session]:
    """All that it reads is of one instant, so that a page and its total agree."""
    with Journal(brain.journal).connect() as connection, connection:
        connection.execute("begin")
        yield Session(connection, brain.config, clock())


@contextmanager
def writing(brain: BrainFolder) -> Iterator[Session]:
    """All that it writes is kept, or none."""
    with Journal(brain.journal).writing() as connection:
        yield Session(connection, brain.config, clock())


def clock() -> datetime:
    return datetime.now(UTC)


def stored(value: Any) -> Any:
    """A value as the journal holds it. A list can be read in SQL with `json_each`."""
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="microseconds")
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value, ensure_ascii=False)
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def check_page(limit: int, offset: int = 0) -> None:
    if not 1 <= limit <= MAX_PAGE:
        raise UsageError(f"the limit cannot be {limit}. Use 1 to {MAX_PAGE}, and an offset for further pages.")
    if not 0 <= offset < 2**63:
        raise UsageError(f"the offset cannot be {offset}. Use the number of items to skip.")


def _loaded(column: str, value: Any) -> Any:
    if column in _JSON_COLUMNS:
        return json.loads(value)
    return bool(value) if column in _TRUTH_COLUMNS else value
