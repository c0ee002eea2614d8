"""Joins and filters that copy little. Facts have many columns and chunks much text, and a plain join copies both."""

from itertools import accumulate

import polars as pl

SPAN = ["chunk_id", "char_start", "char_end"]
QUOTES_AT_ONCE = 10_000
"""Slicing takes room for the whole chunk of each quote."""


def looked_up(rows: pl.DataFrame, table: pl.DataFrame, *on: str) -> pl.DataFrame:
    """A left join that keeps the rows' own columns where they are. `table` has at most one row for each key."""
    if rows.is_empty() or table.is_empty():
        return beside(rows, *table.drop(on).clear(rows.height))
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
    places, start = spans.select(SPAN), pl.col("char_start")
    texts = chunks.select("chunk_id", "text").filter(pl.col("chunk_id").is_in(places["chunk_id"].implode()))
    placed = places.unique().join(texts.unique("chunk_id"), on="chunk_id")
    quote = pl.col("text").str.slice(start, (pl.col("char_end") - start).clip(0))
    parts = (some.select(*SPAN, quote=quote) for some in (placed.clear(), *placed.iter_slices(QUOTES_AT_ONCE)))
    return places.join(pl.concat(parts), on=SPAN, how="left", maintain_order="left")["quote"]
