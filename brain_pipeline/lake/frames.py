"""Joins that copy little. Facts have many columns and chunks much text, and a plain join copies both for each row."""

import polars as pl

SPAN = ["chunk_id", "char_start", "char_end"]
QUOTES_AT_ONCE = 10_000
"""Slicing takes room for the whole chunk of each quote."""


def looked_up(rows: pl.DataFrame, table: pl.DataFrame, *on: str) -> pl.DataFrame:
    """A left join that keeps the rows' own columns where they are. `table` has at most one row for each key."""
    keys, known = rows.select(on), table.select(on)
    if len(on) > 1:  # One hash is joined three times as fast as several columns.
        keys, known = (each.cast(keys.schema).hash_rows().to_frame("looked up") for each in (keys, known))
    found = keys.join(
        known.hstack(table.drop(on)), on=keys.columns, how="left", maintain_order="left", nulls_equal=True
    )
    return rows.hstack(found.drop(keys.columns))


def quotes_at(spans: pl.DataFrame, chunks: pl.DataFrame) -> pl.Series:
    """What each row's chunk says between its offsets; null if it has no chunk or no offsets."""
    positions = chunks.select("chunk_id").with_row_index("position").unique("chunk_id")
    places = looked_up(spans.select(SPAN), positions, "chunk_id").select("position", "char_start", "char_end")
    distinct, texts = places.unique(), chunks["text"].rechunk()
    quote = pl.col("text").str.slice(pl.col("char_start"), (pl.col("char_end") - pl.col("char_start")).clip(0))
    parts = [pl.Series("quote", dtype=pl.String)]
    for some in distinct.iter_slices(QUOTES_AT_ONCE):
        parts.append(some.with_columns(text=texts.gather(some["position"])).select(quote=quote)["quote"])
    return pl.concat(parts).gather(looked_up(places, distinct.with_row_index(), *places.columns)["index"])
