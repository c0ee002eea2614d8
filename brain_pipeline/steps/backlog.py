"""What is left to do for each source, and so which days need a run."""

from datetime import date

import polars as pl

from brain_pipeline.lake.manifest import NO_RECIPE
from brain_pipeline.schema.reports import FileCounts
from brain_pipeline.schema.table import Table
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES
from brain_pipeline.sources.reading import Reader
from brain_pipeline.steps.build import Build


def reader(build: Build) -> Reader:
    return Reader(build.parsers, build.language, build.parse_stamp)


def live_sources(build: Build) -> pl.DataFrame:
    """The scan as a table."""
    if build.live is None:
        version_id = reader(build).version_id
        rows = [(key, version_id(found), found.content_hash, found.day) for key, found in build.scan.sources.items()]
        columns = dict.fromkeys(("source_id", "version_id", "content_hash", "day"), pl.String)
        build.live = pl.DataFrame(rows, schema=columns, orient="row").with_columns(pl.col("day").str.to_date("%F"))
    return build.live


def current(build: Build, *tables: Table, among: pl.DataFrame | None = None) -> dict[str, pl.DataFrame]:
    """The staged or published rows of the live sources, or of those whose `source_id` is `among` some rows."""
    live = live_sources(build)
    return build.staging.current(live if among is None else live.join(among, on="source_id", how="semi"), *tables)


def backlog(build: Build, day: date | None = None) -> pl.DataFrame:
    """One row per live source of a day, or of all days: whether it is `unparsed`, `unruled`, `pending` or `stale`."""
    live = live_sources(build)
    held = build.staging.current(
        live, SOURCES.only("source_id", "rules_id", "day"), CHUNKS.only("source_id", "recipe_id")
    )
    recipe = pl.col("recipe_id")
    waiting = (
        held["chunks"]
        .filter(~recipe.is_in([build.recipe.id, NO_RECIPE], nulls_equal=True))
        .group_by("source_id")
        .agg(pending=recipe.is_null().any(), stale=recipe.is_not_null().any())
    )
    rows = (
        live.join(held["sources"].select("source_id", "rules_id", held_day="day"), on="source_id", how="left")
        .join(waiting, on="source_id", how="left")
        .select(
            "source_id",
            pl.col("pending", "stale").fill_null(False),
            day=pl.coalesce("held_day", "day"),
            unparsed=pl.col("held_day").is_null(),
            unruled=pl.col("rules_id").ne_missing(build.rules_id),
        )
    )
    return (rows if day is None else rows.filter(day=day)).sort("source_id")


def days_with_work(build: Build) -> list[date]:
    """A deletion, a new setting or new rules need no day: the brain's own run sees to them."""
    due = pl.col("unparsed") | pl.col("pending") | (pl.col("stale") & build.options.replace_stale)
    days: list[date] = backlog(build).filter(due)["day"].unique().sort().to_list()
    return days


def count_files(build: Build, statuses: pl.DataFrame) -> FileCounts:
    """The scan against HEAD. `statuses` has the `status` of each live source."""
    before = build.published["sources"].select("source_id", "version_id", "content_hash")
    live = live_sources(build)
    added, removed = live.join(before, on="source_id", how="anti"), before.join(live, on="source_id", how="anti")
    both = live.join(before, on="source_id")
    bytes_of = pl.col("version_id", "version_id_right").str.split("-").list.first()
    changed = both.with_columns(bytes_of).filter(pl.col("version_id") != pl.col("version_id_right")).height
    return FileCounts(
        added=added.height,
        changed=changed,
        removed=removed.height,
        unchanged=both.height - changed,
        moved=min(added.join(removed, on="content_hash", how="semi").height, removed.height),
        failed=statuses.filter(status="failed").height,
        skipped=statuses.filter(status="skipped").height,
    )
