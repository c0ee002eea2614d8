"""An edge's periods as columns of the edge, for the formats that have no second table: Neo4j and GraphML."""

import polars as pl

from brain_pipeline.lake.tables import Frames

PERIOD_COLUMNS = ("roles", "valid_from", "valid_until", "has_ended", "periods")


def with_periods(edges: pl.DataFrame, periods: pl.DataFrame) -> pl.DataFrame:
    """The days span all of an edge's periods, which `periods` lists as JSON. An edge without any has nulls."""
    each = pl.struct("label", "valid_from", "valid_until", "has_ended").struct.json_encode()
    summary = (
        periods.sort("edge_id", "ordinal")
        .group_by("edge_id")
        .agg(
            roles=pl.col("label").drop_nulls().unique().sort(),
            valid_from=pl.when(pl.col("valid_from").null_count() == 0).then(pl.min("valid_from")),
            valid_until=pl.when(pl.col("valid_until").null_count() == 0).then(pl.max("valid_until")),
            has_ended=pl.all("has_ended"),
            periods="[" + each.str.join(",") + "]",
        )
    )
    return edges.join(summary, on="edge_id", how="left")


def sourced_periods(tables: Frames, wanted: pl.Expr | bool = True) -> pl.DataFrame:
    """The `wanted` rows of `edge_periods`, with the `source_id` and `end_source_id` of their quotes."""
    periods = tables["edge_periods"].filter(wanted)
    return periods.join(tables["period_sources"], on=["edge_id", "ordinal"], maintain_order="left")
