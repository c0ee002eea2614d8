"""Makes the rows of `times` for some chunks."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from brain_pipeline.schema.tables.times import TIMES
from brain_pipeline.times.finder import times_in_sentence


def times_table(sources: pl.DataFrame, chunks: pl.DataFrame, language: str, date_order: str) -> pl.DataFrame:
    # An earlier release's chunks have no day of their own.
    dated = chunks.join(sources.select("source_id", of_source="stated_on"), on="source_id").select(
        "source_id", "chunk_id", "text", "sentences", "marks", pl.coalesce("stated_on", "of_source")
    )
    return TIMES.frame(row for chunk in dated.iter_rows(named=True) for row in _rows(chunk, language, date_order))


def _rows(chunk: dict[str, Any], language: str, date_order: str) -> Iterator[dict[str, Any]]:
    """Code is not read. A table's row is, though it may be marked as literal."""
    code = [range(mark["char_start"], mark["char_end"]) for mark in chunk["marks"] if mark["kind"] == "literal"]
    for sentence in chunk["sentences"]:
        kind, start, end = sentence["kind"], sentence["char_start"], sentence["char_end"]
        if kind != "code":
            for time in times_in_sentence(chunk["text"][start:end], start, chunk["stated_on"], language, date_order):
                if kind == "row" or not any(time.char_start in span for span in code):
                    yield {"source_id": chunk["source_id"], "chunk_id": chunk["chunk_id"], **time._asdict()}
