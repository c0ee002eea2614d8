"""The per-source tables as they stand now: each live source's rows, from staging or else from HEAD."""

from collections.abc import Callable, Sequence
from functools import cached_property

import polars as pl

from brain_pipeline.extraction.recipes import PAID, Recipe
from brain_pipeline.lake.manifest import NO_RECIPE, RecipeUse, Summary
from brain_pipeline.lake.staging import Staging
from brain_pipeline.lake.tables import Frames
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.schema.reports import FileCounts
from brain_pipeline.schema.table import Table
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES
from brain_pipeline.sources.ocr_cache import ocr_recipe
from brain_pipeline.sources.reader import Reader
from brain_pipeline.sources.scanned import ScannedSource

BYTES_OF_VERSION = pl.col("version_id").str.split("-").list.first()
"""The part of a `version_id` that the parser and its settings do not change."""


class Corpus:
    def __init__(self, inputs: Inputs, require_read: Callable[[str], None] = lambda table: None) -> None:
        self._inputs, self._require_read = inputs, require_read
        self.staging = Staging(inputs.lake, inputs.head, inputs.published)
        own, stamp = inputs.brain.config.brain, inputs.version(STAGES["parsed_chunks"])
        self.reader = Reader(inputs.parsers, own.language, stamp, timezone=own.timezone, ocr=ocr_recipe(inputs.brain))
        self.rules_id = inputs.version(STAGES["extractions"])
        paid = {key: Recipe(**each) for key, each in inputs.recipes().items() if each.get("extractor") in PAID}
        self.paid_recipes = list(paid)
        self.recipes_with_context = [key for key, recipe in paid.items() if recipe.shows_context]
        self.outdated_recipes = inputs.outdated_recipes()

    @cached_property
    def live(self) -> pl.DataFrame:
        """The scan as a table."""
        scanned, version_id = self._inputs.scan.sources, self.reader.version_id
        rows = [(key, version_id(found), found.content_hash, found.day) for key, found in scanned.items()]
        columns = dict.fromkeys(("source_id", "version_id", "content_hash", "day"), pl.String)
        return pl.DataFrame(rows, schema=columns, orient="row").with_columns(pl.col("day").str.to_date("%F"))

    @cached_property
    def backlog(self) -> pl.DataFrame:
        """Each live source's `day`, and whether it is `unparsed`, `unruled`, `pending`, `stale` or `away`."""
        held = self.staging.current(
            self.live,
            SOURCES.only("source_id", "rules_id", "day", "has_old_chunks"),
            CHUNKS.only("source_id", "recipe_id"),
        )
        recipe = pl.col("recipe_id")
        away = [key for key, found in self._inputs.scan.sources.items() if found.kept_version_id]
        waiting = (
            held["chunks"]
            .filter(~recipe.is_in([self._inputs.recipe.id, NO_RECIPE], nulls_equal=True))
            .group_by("source_id")
            .agg(
                pending=recipe.is_in([None, *self.outdated_recipes], nulls_equal=True).any(),
                stale=recipe.is_not_null().any(),
            )
        )
        return (
            self.live.join(held["sources"].rename({"day": "held_day"}), on="source_id", how="left")
            .join(waiting, on="source_id", how="left")
            .select(
                "source_id",
                "version_id",
                pl.col("pending", "has_old_chunks").fill_null(False),
                stale=pl.any_horizontal("stale", "has_old_chunks").fill_null(False),
                day=pl.coalesce("held_day", "day"),
                unparsed=pl.col("held_day").is_null(),
                unruled=pl.col("rules_id").ne_missing(self.rules_id),
                away=pl.col("source_id").is_in(away),
            )
            .sort("source_id")
        )

    def rows(self, *tables: Table, among: pl.DataFrame | None = None) -> dict[str, pl.DataFrame]:
        """Those of all live sources, or of those whose `source_id` is `among` some rows."""
        for table in tables:
            self._require_read(table.name)
        live = self.live if among is None else self.live.join(among, on="source_id", how="semi")
        return self.staging.current(live, *tables)

    def rows_by_any_parser(self, among: pl.DataFrame) -> dict[str, pl.DataFrame]:
        """The latest `sources` and `chunks` that were made from the bytes which some rows of the backlog have now."""
        known = pl.concat(
            [self._inputs.published["sources"].select("source_id", "version_id"), self.staging.versions()]
        )
        same_bytes = known.join(among, on=["source_id", BYTES_OF_VERSION], how="semi")
        return self.staging.current(same_bytes, SOURCES, CHUNKS)

    def add(self, batch: Frames) -> None:
        self.staging.add(batch)
        vars(self).pop("backlog", None)

    def correct_scan(self, read: Sequence[ScannedSource]) -> None:
        """A file may have changed, or gone out of reach, between the scan and its reading."""
        scan = self._inputs.scan
        scan.sources.update((found.source_id, found) for found in read)
        if lost := {found.place for found in read if found.unreachable and found.error} - set(scan.unreachable):
            scan.unreachable += lost
            self._inputs.keep_what_is_away(scan)
        vars(self).pop("live", None)

    def count_files(self, sources: pl.DataFrame) -> FileCounts:
        """The scan against HEAD. `sources` has the `status` of each live source."""
        live, before = self.live, self._inputs.published["sources"].select("source_id", "version_id", "content_hash")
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
            failed=sources.filter(status="failed").height,
            skipped=sources.filter(status="skipped").height,
        )

    def summary(self, sources: pl.DataFrame, chunks: pl.DataFrame) -> Summary:
        known = self._inputs.recipes()
        is_old = pl.col("source_id").is_in(sources.filter("has_old_chunks")["source_id"].implode())
        served = chunks.drop_nulls("recipe_id").group_by("recipe_id").agg(pl.len(), is_old.sum()).sort("recipe_id")
        return Summary(
            files=self.count_files(sources),
            folders=dict(sources.group_by("folder").len().sort("folder").iter_rows()),
            recipes={
                key: RecipeUse(recipe=known.get(key, {}), chunks=count, old_chunks=old)
                for key, count, old in served.iter_rows()
            },
            pending_chunks=chunks["recipe_id"].null_count(),
        )


def may_ask(options: Options) -> pl.Expr:
    """Of a row of the backlog: the extraction model may be asked about it."""
    return pl.col("day").is_between(options.first_day, options.last_day)


def is_backfilled(options: Options) -> pl.Expr:
    """Of a row of the backlog: what is stale in it is to be redone."""
    return may_ask(options) & options.replace_stale


def needs_parsing(options: Options) -> pl.Expr:
    """Of a row of the backlog."""
    is_due = pl.col("unparsed") | (pl.col("has_old_chunks") & is_backfilled(options)) | options.reread
    return is_due & ~pl.col("away")


def has_work(options: Options) -> pl.Expr:
    """Of a row of the backlog. An unparsed source is unruled too."""
    waits = (pl.col("pending") & options.retry_pending) | (pl.col("stale") & options.replace_stale)
    return pl.col("unruled") | (waits & may_ask(options))
