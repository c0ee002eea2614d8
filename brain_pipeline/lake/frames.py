"""Joins and filters that copy little. Facts have many columns and chunks much text, and a plain join copies both."""

from itertools import accumulate

import polars as pl

SPAN = ["chunk_id", "char_start", "char_end"]
QUOTES_AT_ONCE = 10_000
"""Slicing takes room for the whole chunk of each quote."""


def looked_up(rows: pl.DataFrame, table: pl.DataFrame, *on: str) -> pl.DataFrame:
    """A left join that keeps the rows' own columns where they are. `table` has at most one row for each key."""
    schema = pl.Schema({name: rows[name].dtype for name in on})
    keys, known = (each.select(on).cast(schema).hash_rows() for each in (rows, table))
    # Hashes join faster than texts. The rows of one source or chunk stand together, so each run is looked up once.
    runs = keys.rle_id()
    asked = keys.filter(runs.ne_missing(runs.shift())).to_frame("hash")
    places = asked.join(known.to_frame("hash").with_row_index(), on="hash", how="left", maintain_order="left")
    if places.height > asked.height:
        raise AssertionError(f"a table to look {on} up in has several rows for one key.")
    return beside(rows, *table.drop(on).rechunk()[places["index"].gather(runs)])


def beside(rows: pl.DataFrame, *columns: pl.Series) -> pl.DataFrame:
    """`with_columns`, but cut into the same pieces as the rows, or Polars would copy all of those into one."""
    sizes = rows.to_series().chunk_lengths()
    starts = list(accumulate(sizes, initial=0))
    return rows.with_columns(
        pl.concat([whole.slice(start, size) for start, size in zip(starts, sizes, strict=False)])
        for whole in (column.rechunk() for column in columns)
    )


def in_one_piece(rows: pl.DataFrame, where: pl.Expr) -> pl.DataFrame:
    """`filter` and `rechunk`, a column at a time, so that only one whole copy is ever made."""
    is_kept = rows.select(where).to_series()
    return pl.DataFrame([column.filter(is_kept).rechunk() for column in rows])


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
