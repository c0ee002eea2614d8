"""Partitions: one per brain, and one per brain and day."""

from collections import defaultdict
from datetime import date

import dagster as dg

from brain_pipeline.resources.tags import BRAIN, PARTITIONS

DAY = "day"
FIRST_DAY = "2025-01-01"

per_brain = dg.DynamicPartitionsDefinition(name=PARTITIONS)
# Without the offset, today would have no partition until tomorrow.
per_brain_and_day = dg.MultiPartitionsDefinition(
    {BRAIN: per_brain, DAY: dg.DailyPartitionsDefinition(start_date=FIRST_DAY, end_offset=1)}
)


def partition_key(name: str, day: date | None) -> str:
    return dg.MultiPartitionKey({BRAIN: name, DAY: day.isoformat()}) if day else name


def days_by_brain(keys: list[str]) -> dict[str, list[date]]:
    """A backfill gives one run a range, which may span brains as well as days."""
    days = defaultdict(list)
    for key in sorted(keys):
        name, _, day = key.rpartition("|")
        days[name].append(date.fromisoformat(day))
    return days
