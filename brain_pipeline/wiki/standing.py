"""Where each thing stands: its decisions and tasks, its roles, a person's attendance, and the days that name it."""

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.periods.summary import sourced_periods
from brain_pipeline.wiki.days import OCCASION, Days
from brain_pipeline.wiki.places import CITATION, Places
from brain_pipeline.wiki.threads import Threads

MAX_ROLES = 40
MEETINGS_LINKED = 6


def standing_sections(tables: Frames, domain: Domain, places: Places, days: Days, threads: Threads) -> Frames:
    """The rows of all pages, which are few enough to be hashed as they are."""
    nodes = tables["nodes"]
    people = nodes["canonical_id"].filter(nodes["node_type"].eq_missing(domain.type_of("person")))
    sections = {
        "threads": threads.concerning(people).sort("thread_id"),
        "roles": _roles(tables, domain, places, people),
        "attendance": _attendance(places, days),
    }
    position = pl.int_range(pl.len()).over("canonical_id")
    return {name: rows.with_columns(position=position) for name, rows in sections.items()}


def with_passages(tables: Frames, periods: pl.DataFrame) -> pl.DataFrame:
    """Rows of `edge_periods` with the `chunk_id` of their `quote`."""
    evidence = tables["evidence"].select("source_id", "chunk_id", "quote")
    quoted = among(evidence, source_id=periods["source_id"]).join(periods, on="quote", how="semi")
    passages = quoted.group_by("source_id", "quote").agg(pl.min("chunk_id"))
    return periods.join(passages, on=["source_id", "quote"], how="left")


def days_named(tables: Frames, places: Places, days: Days, pages: pl.DataFrame) -> pl.DataFrame:
    """The first and the last day on which a source names each thing. The notes on its own page do not count."""
    evidence = days.dated(tables["evidence"].select("subject_id", "source_id", "chunk_id"))
    return (
        places.cited(evidence.join(pages.select("canonical_id", "path"), left_on="subject_id", right_on="canonical_id"))
        .filter(pl.col("path").ne_missing(pl.col("source_page")))
        .group_by(canonical_id="subject_id")
        .agg(first_day=pl.min("day"), last_day=pl.max("day"), position=0)
    )


def _attendance(places: Places, days: Days) -> pl.DataFrame:
    """A person's latest meetings, each with the `total` of all that list them and the `first_day` of those."""
    listed = days.attendance.sort("chunk_id").unique(["canonical_id", *OCCASION], keep="first")
    rows = places.cited(listed).join(days.occasions.select(*OCCASION, "path"), on=OCCASION, how="left")
    return (
        rows.sort("day", "source_id", descending=True)
        .select(
            "canonical_id",
            "day",
            "path",
            *CITATION,
            total=pl.len().over("canonical_id"),
            first_day=pl.min("day").over("canonical_id"),
        )
        .filter(pl.int_range(pl.len()).over("canonical_id") < MEETINGS_LINKED)
    )


def _roles(tables: Frames, domain: Domain, places: Places, people: pl.Series) -> pl.DataFrame:
    """The periods of a person's relations that can end, from both ends, the current ones first.

    Where none of a page's relations of a type has a role or a date, they stay among its other relations.
    """
    types = [name for name, spec in domain.edges.items() if spec.temporal and spec.directed]
    edges = tables["edges"].filter(pl.col("edge_type").is_in(types), pl.col("from_node").is_in(people.implode()))
    periods = sourced_periods(tables, pl.col("edge_id").is_in(edges["edge_id"].implode())).join(
        edges.select("edge_id", "edge_type", "from_node", "to_node"), on="edge_id"
    )
    periods = places.cited(with_passages(tables, periods))
    ends = [
        periods.with_columns(canonical_id="from_node", other="to_node", outgoing=True),
        periods.with_columns(canonical_id="to_node", other="from_node", outgoing=False),
    ]
    is_telling = pl.any_horizontal(pl.col("label", "valid_from", "last_stated_on").is_not_null(), "has_ended")
    latest = pl.coalesce("valid_until", "last_stated_on")
    times = ("valid_from", "valid_until", "has_ended", "last_stated_on")
    return (
        pl.concat(ends)
        .filter(is_telling.any().over("canonical_id", "edge_type", "outgoing"))
        .join(places.names.rename({"canonical_id": "other"}), on="other")
        .sort(
            "has_ended",
            pl.col("label").is_null(),
            latest.rank("dense", descending=True),
            "edge_id",
            "ordinal",
            nulls_last=True,
        )
        .select(
            "canonical_id",
            "edge_type",
            "outgoing",
            "label",
            "name",
            "path",
            *times,
            *CITATION,
            total=pl.len().over("canonical_id"),
        )
        .filter(pl.int_range(pl.len()).over("canonical_id") < MAX_ROLES)
    )
