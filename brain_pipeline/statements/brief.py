"""What someone who was away needs to know of a period. It returns data, which a terminal or a page then shows."""

from datetime import date, timedelta
from typing import Literal

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.periods.summary import sourced_periods
from brain_pipeline.schema.statements import Brief, RoleChange
from brain_pipeline.statements.listing import StatementReader, Subject, is_within

DEFAULT_DAYS = 30

_ENDS: tuple[tuple[Literal["began", "ended"], str, str, str, str], ...] = (
    ("began", "valid_from", "first_stated_on", "quote", "source_id"),
    ("ended", "valid_until", "end_stated_on", "end_quote", "end_source_id"),
)
"""The columns of `edge_periods` for each end of a period."""


def latest_day(tables: Frames, until: date = date.max) -> date | None:
    """What pages and stored findings take for today. Only files count, so that no rollup or memory moves it."""
    files = tables["sources"].filter(origin="file").select("source_id")
    days = tables["chunks"].select("source_id", "stated_on").drop_nulls().join(files, on="source_id")["stated_on"]
    return latest if isinstance(latest := days.filter(days <= until).max(), date) else None


def default_since(reader: StatementReader, until: date) -> date:
    """The period reaches back from the latest dated file, so that a quiet month does not give an empty brief."""
    return (latest_day(reader.tables, until) or until) - timedelta(DEFAULT_DAYS - 1)


def brief(reader: StatementReader, since: date, until: date, about: Subject | None = None) -> Brief:
    dated = reader.tables["chunks"].filter(pl.col("stated_on").is_between(since, until)).sort("stated_on", "source_id")
    source_ids = dated["source_id"].unique(maintain_order=True).to_list()
    result = Brief(
        since=since,
        until=until,
        about=about.name if about else None,
        paths=[reader.paths[source_id] for source_id in source_ids],
        source_ids=source_ids,
        **{name: [] for name in ("decided", "opened", "carried_over", "done", "overdue", "changed", "roles")},
    )
    for thread in reader.threads(until):
        latest = thread[-1]
        is_stated, fell_due, ended = (
            is_within(day, since, until) for day in (latest.stated_on, latest.due_on, latest.closed_on)
        )
        if not (is_stated or fell_due or ended) or (about and not any(map(about.concerns, thread))):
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
    if not about or about.node_id:
        result.roles = _role_changes(reader, since, until, about.node_id if about else None)
    # That someone "decided to step down" is told under the roles.
    of_roles = {role.quote for role in result.roles}
    result.decided = [item for item in result.decided if not (item.is_doubtful and item.quote in of_roles)]
    return result


def _role_changes(reader: StatementReader, since: date, until: date, node_id: str | None) -> list[RoleChange]:
    """What began or ended in the period, as far as the sources had said so by its end."""
    has_changed = pl.any_horizontal(pl.col("valid_from", "valid_until").is_between(since, until))
    periods = sourced_periods(reader.tables, has_changed).join(reader.tables["edges"], on="edge_id")
    if node_id:
        periods = periods.filter((pl.col("from_node") == node_id) | (pl.col("to_node") == node_id))
    changes = []
    for change, day, stated_on, quote, source_id in _ENDS:
        is_known = (pl.col(stated_on) <= until).fill_null(True)
        changed = periods.filter(pl.col(day).is_between(since, until), is_known)
        # Leaving a body ends every relation with it. That is one piece of news, unless the roles have names.
        is_named = pl.col("label").is_not_null()
        same_news = ("from_node", "to_node", day, quote)
        is_first = pl.col("edge_type") == pl.col("edge_type").min().over(same_news)
        for row in changed.filter(is_named | (is_first & ~is_named.any().over(same_news))).iter_rows(named=True):
            changes.append(
                RoleChange(
                    edge_id=row["edge_id"],
                    day=row[day],
                    change=change,
                    subject=reader.names[row["from_node"]],
                    relation=f"{row['label']} of" if row["label"] else row["edge_type"].replace("_", " ").lower(),
                    object=reader.names[row["to_node"]],
                    quote=row[quote],
                    path=reader.paths.get(row[source_id]),
                    source_id=row[source_id],
                )
            )
    return sorted(changes, key=lambda each: (each.day, each.change != "ended", each.edge_id))
