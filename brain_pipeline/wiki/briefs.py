"""The pages made from the brief's code: one for each period, all decisions, and the open tasks by owner."""

from datetime import date
from itertools import groupby

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.statements.brief import brief
from brain_pipeline.wiki.days import Days
from brain_pipeline.wiki.page_hashes import PageRows, hashed
from brain_pipeline.wiki.places import CITATION, Places
from brain_pipeline.wiki.standing import with_passages
from brain_pipeline.wiki.threads import Row, Threads

PARTS = ("decided", "opened", "overdue", "done", "changed", "carried_over")
MAX_TOPICS = 80
MAX_NOTES = 100


class Briefs:
    def __init__(self, tables: Frames, places: Places, days: Days, threads: Threads, discussed: pl.DataFrame) -> None:
        self._places, self._days, self._threads, self._discussed = places, days, threads, discussed
        self._leads = places.cited(tables["period_leads"].sort("ordinal", "source_id", "chunk_id"))
        changes = threads.role_changes
        ends = [
            changes.with_columns(day="valid_from", change=pl.lit("began")),
            changes.with_columns(
                day="valid_until", change=pl.lit("ended"), source_id="end_source_id", quote="end_quote"
            ),
        ]
        self._role_changes = places.cited(with_passages(tables, pl.concat(ends).drop_nulls("day")))

    def periods(self) -> PageRows:
        """The latest period ends on the latest day, so that no task is overdue on a day that has yet to come."""
        days, period = self._days, pl.col("day").dt.strftime(self._days.period_format)
        steps = (("before", 1), ("after", -1))
        near = {f"{side}_{name}": pl.col(name).shift(step) for side, step in steps for name in ("period", "path")}
        bounds = [days.bounds(day) for day in days.periods["day"]]
        pages = days.periods.drop("day").with_columns(
            **near,
            since=pl.Series([since for since, _ in bounds], dtype=pl.Date),
            until=pl.Series([min(until, days.latest or until) for _, until in bounds], dtype=pl.Date),
        )
        by_day = self._discussed.sort("day", "source_id")
        topics = by_day.group_by("canonical_id", "name", "path", period=period).agg(
            pl.sum("weight"), pl.last(*CITATION)
        )
        notes = self._places.cited(days.occasions).reverse().select("period", "day", "name", "path", *CITATION)
        sections = {
            "topics": _first(topics.sort(-pl.col("weight"), "name", "canonical_id").drop("weight"), MAX_TOPICS),
            "notes": _first(notes, MAX_NOTES),
            "synthesis": _first(self._leads.select("period", "ordinal", "text", *CITATION), self._leads.height),
        }
        inputs = [*sections.values(), *(rows.with_columns(period=period) for rows in self._events())]
        return PageRows("period", pages, [hashed(rows, "period") for rows in inputs], lambda _: sections, self._briefed)

    def _events(self) -> list[pl.DataFrame]:
        """All that a brief is made from, once for each `day` by which it may enter one."""
        threads, names = self._threads, self._places.names.select("canonical_id", "name")
        states = threads.hashed.select(
            day=pl.concat_list("stated_on", "due_on", "closed_on"), digest=pl.sum("own").over("thread_id")
        )
        roles = self._role_changes
        for end in ("from_node", "to_node"):
            roles = roles.join(names.rename({"name": f"{end}_name"}), left_on=end, right_on="canonical_id")
        return [states.explode("day").drop_nulls(), roles]

    def _briefed(self, page: Row) -> Row:
        told = brief(self._threads.reader, page["since"], page["until"])
        parts = {
            name: [self._threads.row(item, as_of=told.until) for item in reversed(getattr(told, name))]
            for name in PARTS
        }
        own = self._role_changes.filter(pl.col("day").is_between(told.since, told.until)).sort("ordinal")
        cited = {(row["edge_id"], row["change"], row["day"]): row for row in own.iter_rows(named=True)}
        roles = [cited[each.edge_id, each.change, each.day] | each.model_dump() for each in reversed(told.roles)]
        return parts | {"roles": roles}

    def lists(self) -> PageRows:
        """The page of all decisions, and that of the open tasks. Each has its `kind`."""
        paths, kind = self._days.lists, pl.col("kind")
        pages = pl.DataFrame(list(paths.items()), schema={"kind": pl.String, "path": pl.String}, orient="row")
        pages = pages.with_columns(as_of=pl.when(kind == "task").then(pl.lit(self._days.latest, pl.Date)))
        listed = self._threads.latest.filter((kind == "decision") | (pl.col("status") == "open"))
        rows = listed.select("kind", "thread_id", "digest", position=pl.int_range(pl.len()).over("kind"))
        return PageRows("kind", pages, [hashed(rows, "kind")], lambda _: {"threads": rows}, self._listed)

    def _listed(self, page: Row) -> Row:
        rows = self._threads.newest_first(row["thread_id"] for row in page["threads"])
        return self._decisions(rows) if page["kind"] == "decision" else self._tasks(rows)

    def _decisions(self, rows: list[Row]) -> Row:
        periods = groupby(
            rows, key=lambda row: row["stated_on"] and row["stated_on"].strftime(self._days.period_format)
        )
        return {"total": len(rows), "periods": [{"period": period, "rows": list(own)} for period, own in periods]}

    def _tasks(self, rows: list[Row]) -> Row:
        """The owners with the latest tasks come first, and the tasks that have none last."""
        owners: dict[str | None, Row] = {}
        for row in rows:
            new = {"name": row["owner"], "path": row["owner_path"], "rows": []}
            owners.setdefault(row["owner_id"] or row["owner"], new)["rows"].append(row)
        latest: date | None = self._days.latest
        return {
            "total": len(rows),
            "latest_day": latest,
            "owners": sorted(owners.values(), key=lambda each: not each["name"]),
        }


def _first(rows: pl.DataFrame, limit: int) -> pl.DataFrame:
    counted = rows.with_columns(total=pl.len().over("period"), position=pl.int_range(pl.len()).over("period"))
    return counted.filter(pl.col("position") < limit)
