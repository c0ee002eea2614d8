"""The graph as it was known on a day, with the relations that held on it."""

from datetime import date

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.periods.edge_claims import with_stated_on
from brain_pipeline.periods.summary import sourced_periods
from brain_pipeline.schema.tables.periods import EDGE_PERIODS, PERIOD_SOURCES

TABLES_AS_OF = ("nodes", "edges", "edge_periods", "period_sources", "evidence")
_OF_THE_END = ("valid_until", "end_stated_on", "end_source_id", "end_quote")


def graph_as_of(tables: Frames, day: date) -> dict[str, pl.DataFrame]:
    """The tables in `TABLES_AS_OF`, less what was stated later or did not hold then. Undated text stays in."""
    evidence = with_stated_on(tables["evidence"], tables).filter(_by(day, "stated_on")).drop("stated_on")
    stated = evidence["subject_id"].implode()
    nodes = tables["nodes"].filter(pl.col("canonical_id").is_in(stated))
    periods, node_ids = _periods_on(sourced_periods(tables), day), nodes["canonical_id"].implode()
    edge_id = pl.col("edge_id")
    edges = tables["edges"].filter(
        edge_id.is_in(stated),
        ~edge_id.is_in(edges_not_holding(tables, day).implode()),
        pl.col("from_node").is_in(node_ids),
        pl.col("to_node").is_in(node_ids),
    )
    subjects = pl.concat([nodes["canonical_id"], edges["edge_id"]]).implode()
    periods = periods.join(edges, on="edge_id", how="semi")
    evidence = evidence.filter(pl.col("subject_id").is_in(subjects))
    kept = EDGE_PERIODS.conform(periods), PERIOD_SOURCES.conform(periods), evidence
    return dict(zip(TABLES_AS_OF, (nodes, edges, *kept), strict=True))


def first_stated(tables: Frames) -> pl.DataFrame:
    """The first `day` of each `subject_id`. One that has undated evidence was always known."""
    evidence = with_stated_on(tables["evidence"].select("subject_id", "source_id", "chunk_id"), tables)
    return evidence.group_by("subject_id").agg(day=pl.col("stated_on").fill_null(date.min).min())


def edges_not_holding(tables: Frames, day: date) -> pl.Series:
    """The ids of the edges that have periods, none of which held on a day."""
    periods = tables["edge_periods"]
    lapsed = periods.filter(~_holds_on(day))["edge_id"]
    held = periods.filter(pl.col("edge_id").is_in(lapsed.implode()), _holds_on(day))["edge_id"]
    return lapsed.filter(~lapsed.is_in(held.implode()))


def _holds_on(day: date) -> pl.Expr:
    """An end that was stated later is not yet known. One without a day lies before the words that tell of it."""
    is_past = (pl.col("valid_until") < day).fill_null(pl.col("end_stated_on") <= day)
    is_over = (pl.col("has_ended") & _by(day, "end_stated_on") & is_past).fill_null(False)
    return _by(day, "first_stated_on") & _by(day, "valid_from") & ~is_over


def _periods_on(periods: pl.DataFrame, day: date) -> pl.DataFrame:
    is_end_known = pl.col("has_ended") & _by(day, "end_stated_on")
    return periods.filter(_holds_on(day)).with_columns(
        *(pl.when(is_end_known).then(name).alias(name) for name in _OF_THE_END),
        has_ended=is_end_known,
        last_stated_on=pl.when(pl.col("last_stated_on") <= day).then("last_stated_on").otherwise("first_stated_on"),
    )


def _by(day: date, column: str) -> pl.Expr:
    return (pl.col(column) <= day).fill_null(True)
