"""What a meeting's page shows: who was there, what was decided and taken on, its topics, and the meetings around it."""

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.facts import Role
from brain_pipeline.wiki.days import OCCASION, Days
from brain_pipeline.wiki.page_hashes import PageRows, hashed
from brain_pipeline.wiki.places import CITATION, Places
from brain_pipeline.wiki.threads import Threads

MAX_TOPICS = 40
ITEM_WEIGHT = 4


class Meetings:
    """Rows are keyed by `path`, that of the meeting's own page or else of its source's."""

    def __init__(self, tables: Frames, places: Places, days: Days, threads: Threads, person_type: str | None) -> None:
        meetings, self._threads = days.occasions.filter("is_meeting"), threads
        self._own = places.cited(meetings.filter("has_own_page")).select("path", "name", "day", *CITATION)
        self.discussed = _discussed(tables, places, days, person_type)
        """Each agenda item and each thing with a page on each day of a file, with the `weight` that it has there."""

        def of_meetings(rows: pl.DataFrame) -> pl.DataFrame:
            return rows.join(meetings.select(*OCCASION, page="path"), on=OCCASION, maintain_order="left")

        present = days.attendance.unique(["canonical_id", *OCCASION]).join(places.names, on="canonical_id")
        topics = self.discussed.sort(-pl.col("weight"), "name", "canonical_id")
        sections = {
            "present": of_meetings(present.sort("name", "canonical_id")).select("page", "name", "path"),
            "topics": of_meetings(topics)
            .select("page", "name", "path", *CITATION)
            .filter(pl.int_range(pl.len()).over("page") < MAX_TOPICS),
            "stated": _stated(tables, meetings, threads),
            "around": _around(meetings),
            "held": meetings.filter("has_own_page")
            .reverse()
            .join(places.documents, on="source_id", maintain_order="left")
            .select("day", "path", page="source_page"),
        }
        position = pl.int_range(pl.len()).over("page")
        self.sections = {
            name: rows.drop_nulls("page").with_columns(position=position) for name, rows in sections.items()
        }

    def rows(self) -> PageRows:
        """The meetings that have a page of their own."""
        pages = self._own.with_columns(page="path")
        inputs = [hashed(rows, "page") for rows in self.sections.values()]
        return PageRows(
            "page", pages, inputs, lambda _: self.sections, lambda page: self._threads.on_page(page["stated"])
        )


def _discussed(tables: Frames, places: Places, days: Days, person_type: str | None) -> pl.DataFrame:
    """A thing weighs as many sentences as are about it, and more if it is an item of the agenda."""
    named = days.named.select("canonical_id", "chunk_id", "char_start", "ordinal", *OCCASION)
    things = places.names.join(named, on="canonical_id", how="semi").filter(pl.col("node_type").ne_missing(person_type))
    things = things.join(places.documents, on="canonical_id", how="anti")
    items = tables["mentions"].filter(role=Role.TOPIC.value).select("canonical_id", "chunk_id").unique()
    weighed = (
        named.join(things, on="canonical_id", how="semi")
        .join(items.with_columns(weight=ITEM_WEIGHT), on=["canonical_id", "chunk_id"], how="left")
        .group_by("canonical_id", *OCCASION)
        .agg(
            pl.col("chunk_id").sort_by("ordinal").first(),
            pl.col("weight").fill_null(1).sum(),
            is_item=pl.col("weight").is_not_null().any(),
        )
        .join(days.occasions, on=OCCASION, how="semi")
        .join(things, on="canonical_id")
    )
    return places.cited(weighed.filter(pl.col("is_item") | pl.col("path").is_not_null()))


def _stated(tables: Frames, meetings: pl.DataFrame, threads: Threads) -> pl.DataFrame:
    """Each statement in reading order, on its meeting's page or else on its source's."""
    rows = tables["statements"].select("statement_id", "source_id", "chunk_id", "char_start", "kind")
    stated = threads.hashed.select(
        "statement_id", "thread_id", "times_stated", "own", "digest", "source_page", day="stated_on"
    )
    return (
        rows.join(stated, on="statement_id")
        .join(tables["chunks"].select("chunk_id", "ordinal"), on="chunk_id")
        .join(meetings.select(*OCCASION, "path"), on=OCCASION, how="left")
        .sort("source_id", "ordinal", "char_start", "kind")
        .select("thread_id", "times_stated", "own", "digest", page=pl.coalesce("path", "source_page"))
    )


def _around(meetings: pl.DataFrame) -> pl.DataFrame:
    """The meetings of one folder are a series."""
    series = pl.col("source_id").str.replace(r"/[^/]*$", "")
    steps = (("before", 1), ("after", -1))
    near = {f"{side}_{name}": pl.col(name).shift(step).over(series) for side, step in steps for name in ("day", "path")}
    return meetings.select("day", page="path", **near)
