"""Gathers the rows of `Graph.facts` from mentions, times, statements, attendance and the periods of relations."""

from datetime import date

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.facts import Role
from brain_pipeline.search.index.facts import FOREVER, NO_NODE, STATUSES, Fact, Field

FIELDS = [field.name for field in Field]
_EPOCH = date(1970, 1, 1).toordinal()


def fact_rows(tables: Frames, node_numbers: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    """The columns `row` and `FIELDS`. `node_numbers` has `canonical_id` and `node`, `chunks` `chunk_id` and `row`."""
    quoted = tables["evidence"].select("chunk_id", "char_start", "char_end", edge_id="subject_id")
    attended = tables["edges"].filter(edge_type="ATTENDED").select("edge_id", "from_node")
    is_closed = ~pl.col("status").is_in(["standing", "open"])
    mentions = tables["mentions"].filter(pl.col("role") != Role.OWNER.value)  # A task's own row has its owner.
    parts = [
        _part(mentions, _kind("role"), node=pl.col("canonical_id")),
        _part(tables["times"], pl.lit(Fact.TIME.value), first=_day("first_day"), last=_day("last_day")),
        _part(
            tables["statements"],
            _kind("kind"),
            node=pl.col("owner_id"),
            last=pl.when(is_closed).then(_day("closed_on").fill_null(0)).otherwise(FOREVER),
            status=pl.col("status").replace_strict(STATUSES, range(len(STATUSES)), return_dtype=pl.Int32),
        ),
        _part(quoted.join(attended, on="edge_id"), pl.lit(Fact.ATTENDANCE.value), node=pl.col("from_node")),
        _part(
            quoted.join(tables["edge_periods"].drop_nulls("first_stated_on"), on="edge_id"),
            pl.lit(Fact.RELATION.value),
            first=pl.coalesce(_day("valid_from"), _day("first_stated_on")),
            last=pl.when("has_ended")
            .then(pl.coalesce(_day("valid_until"), _day("end_stated_on"), _day("last_stated_on")))
            .otherwise(FOREVER),
        ),
    ]
    placed = pl.concat(parts).join(chunks.select("chunk_id", "row"), on="chunk_id").drop_nulls("START")
    named = node_numbers.join(placed, on="canonical_id", how="semi")
    numbered = placed.join(named, on="canonical_id", how="left")
    return numbered.with_columns(NODE=pl.col("node").cast(pl.Int32).fill_null(NO_NODE)).select("row", *FIELDS)


def _part(rows: pl.DataFrame, kind: pl.Expr, node: pl.Expr | None = None, **numbers: pl.Expr) -> pl.DataFrame:
    def number(name: str) -> pl.Expr:
        return numbers.get(name, pl.lit(0)).cast(pl.Int32)

    return rows.select(
        "chunk_id",
        canonical_id=(pl.lit(None) if node is None else node).cast(pl.String),
        START="char_start",
        END="char_end",
        KIND=kind.cast(pl.Int32),
        FIRST_DAY=number("first"),
        LAST_DAY=number("last"),
        STATUS=number("status"),
    )


def _kind(column: str) -> pl.Expr:
    return pl.col(column).replace_strict({fact.name.lower(): fact.value for fact in Fact}, return_dtype=pl.Int32)


def _day(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.Int32) + _EPOCH
