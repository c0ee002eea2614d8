"""The days that have notes: which are meetings, which periods they fall in, and the paths of the pages for both."""

from calendar import monthrange
from datetime import date, timedelta
from functools import cached_property

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.schema.facts import ATTENDED
from brain_pipeline.statements.brief import latest_day
from brain_pipeline.wiki.paths import spelled_as_noted, unique_paths

DECISIONS, TASKS = "decisions.md", "open-tasks.md"
MEETINGS_FOLDER, PERIODS_FOLDER = "Minutes", "Periods"
OCCASION = ["source_id", "day"]
"""The key of one day of one source."""

PERIOD_FORMATS = {"month": "%Y-%m", "week": "%G-W%V"}


class Days:
    def __init__(self, tables: Frames, brain: BrainFolder) -> None:
        self._tables, self._namespace = tables, brain.config.brain.vault_namespace
        self._unit = brain.config.wiki.period
        self.period_format = PERIOD_FORMATS[self._unit]
        self.latest = latest_day(tables)
        self.chunks = tables["chunks"].select("chunk_id", "source_id", "ordinal", day="stated_on").drop_nulls()
        """The chunks that have a day."""

    @cached_property
    def attendance(self) -> pl.DataFrame:
        """Each place that lists a person as present, with the person's `canonical_id` and the `day`."""
        edges = self._tables["edges"].filter(edge_type=ATTENDED).select(subject_id="edge_id", canonical_id="from_node")
        evidence = self._tables["evidence"].select("subject_id", "source_id", "chunk_id", "char_start", "char_end")
        return self.dated(among(evidence, subject_id=edges["subject_id"]).join(edges, on="subject_id"))

    @cached_property
    def named(self) -> pl.DataFrame:
        """Each place in dated text that names a node, with its chunk's columns. Lists of those present do not count."""
        evidence = self._tables["evidence"].select("chunk_id", "char_start", "char_end", canonical_id="subject_id")
        dated = among(evidence, chunk_id=self.chunks["chunk_id"])
        of_nodes = dated.join(self._tables["nodes"], on="canonical_id", how="semi")
        return of_nodes.join(self.attendance, on=["chunk_id", "char_start"], how="anti").join(
            self.chunks, on="chunk_id"
        )

    @cached_property
    def occasions(self) -> pl.DataFrame:
        """One row for each day of each file, in order, with its first `chunk_id`.

        A meeting has the `path` of its page: that of its source if the source has one day, and else one of its own.
        """
        tables = self._tables
        dated = among(
            tables["sources"].select("source_id", "canonical_id", "title", "origin"), source_id=self.chunks["source_id"]
        )
        files = dated.filter(origin="file").drop("origin")
        first = self.chunks.sort("ordinal").unique(OCCASION, keep="first").drop("ordinal")
        stating = tables["statements"].select("source_id", day="stated_on").unique().with_columns(states=True)
        is_alone = pl.len().over("source_id") == 1
        is_meeting = (
            pl.col("source_id").is_in(self.attendance["source_id"].unique().implode())
            | pl.col("states").is_not_null()
            | (is_alone & pl.concat_str("source_id", "title").str.contains(r"\d{4}-\d\d-\d\d"))
        )
        day = pl.col("day").cast(pl.String)
        rows = (
            first.join(files, on="source_id")
            .join(stating, on=OCCASION, how="left")
            .join(among(tables["wiki_pages"], canonical_id=files["canonical_id"]), on="canonical_id", how="left")
            .with_columns(is_meeting=is_meeting, path=pl.when(is_meeting & is_alone).then("path"))
            .with_columns(
                name=pl.when(pl.col("title").str.contains(day, literal=True))
                .then("title")
                .otherwise(day + " " + pl.col("title")),
                has_own_page=pl.col("is_meeting") & pl.col("path").is_null(),
                period=pl.col("day").dt.strftime(self.period_format),
                occasion_id=day + pl.col("source_id"),
            )
        )
        own = rows.filter("has_own_page")
        paths = unique_paths(own["occasion_id"], f"{self._namespace}/{MEETINGS_FOLDER}", own["name"])
        own = own.with_columns(path=spelled_as_noted(paths, tables["sources"], self._namespace))
        return pl.concat([own, rows.filter(~pl.col("has_own_page"))]).drop("states").sort("day", "source_id")

    @cached_property
    def periods(self) -> pl.DataFrame:
        """One row for each month or week that has notes, in order, with its `path` and one of its days."""
        periods = self.occasions.group_by("period", maintain_order=True).agg(pl.first("day"))
        return periods.with_columns(path=f"{self._namespace}/{PERIODS_FOLDER}/" + pl.col("period") + " brief.md")

    @cached_property
    def lists(self) -> dict[str, str]:
        """The paths of the pages of all decisions and of all open tasks, by kind, if the sources state any."""
        kinds = set(self._tables["statements"]["kind"].unique())
        pages = {"decision": DECISIONS, "task": TASKS}
        return {kind: f"{self._namespace}/{name}" for kind, name in pages.items() if kind in kinds}

    def paths(self) -> list[str]:
        """Those of all pages above that stand for no node."""
        return [*self.occasions.filter("has_own_page")["path"], *self.periods["path"], *self.lists.values()]

    def bounds(self, day: date) -> tuple[date, date]:
        """The first and the last day of the period that a day falls in."""
        if self._unit == "week":
            monday = day - timedelta(day.weekday())
            return monday, monday + min(timedelta(6), date.max - monday)
        return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])

    def dated(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Those rows of `evidence` that have a `day`: their chunk's, or for a file's metadata the file's."""
        files = self._tables["sources"].select("source_id", "stated_on").drop_nulls()
        in_chunks = rows.join(self.chunks.select("chunk_id", "day"), on="chunk_id")
        in_metadata = rows.filter(pl.col("chunk_id").is_null()).join(files, on="source_id")
        return pl.concat([in_chunks, in_metadata.rename({"stated_on": "day"})])
