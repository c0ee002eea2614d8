"""What someone who was away needs to know of a period. It returns data, which a terminal or a page then shows."""

from datetime import date, timedelta

import polars as pl

from brain_pipeline.schema.statements import Brief
from brain_pipeline.statements.listing import StatementReader, Test, is_within

DEFAULT_DAYS = 30


def default_since(reader: StatementReader, until: date) -> date:
    """The period reaches back from the latest dated note, so that a quiet month does not give an empty brief."""
    days = reader.tables["chunks"]["stated_on"]
    latest = days.filter(days <= until).max()
    return (latest if isinstance(latest, date) else until) - timedelta(DEFAULT_DAYS - 1)


def brief(
    reader: StatementReader, since: date, until: date, about: str | None = None, test: Test | None = None
) -> Brief:
    """`test` chooses the statements that concern `about`."""
    dated = reader.tables["chunks"].filter(pl.col("stated_on").is_between(since, until)).sort("stated_on", "source_id")
    result = Brief(
        since=since,
        until=until,
        about=about,
        paths=[reader.paths[source_id] for source_id in dated["source_id"].unique(maintain_order=True)],
        **{name: [] for name in ("decided", "opened", "carried_over", "done", "overdue", "changed", "roles")},
    )
    for thread in reader.threads(until):
        latest = thread[-1]
        is_stated, fell_due, ended = (
            is_within(day, since, until) for day in (latest.stated_on, latest.due_on, latest.closed_on)
        )
        if not (is_stated or fell_due or ended) or (test and not any(map(test, thread))):
            continue
        item = reader.item(thread, until)
        if ended:
            (result.done if item.status == "done" else result.changed).append(item)
        elif item.is_overdue:
            result.overdue.append(item)
        elif is_stated and item.status == "standing":
            result.decided.append(item)
        elif is_stated and item.status == "open":
            (result.opened if is_within(item.first_stated_on, since, until) else result.carried_over).append(item)
    for closed in (result.done, result.changed):
        closed.sort(key=lambda item: item.closed_on or until)
    return result
