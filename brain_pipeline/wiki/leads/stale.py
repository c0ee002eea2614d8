"""Keeps the leads that an earlier release's prompt wrote. They were paid for, so only a backfill replaces them all."""

import polars as pl
from rapidfuzz import fuzz, process

from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.tables.review import LEADS
from brain_pipeline.wiki.leads.requests import Request


def stale_leads(tables: Frames, published: Frames) -> pl.DataFrame:
    """The published sentences that have no `quote`, for as long as their pages and all that they cite remain."""
    old = published[LEADS.name].filter(pl.col("quote").is_null())
    old = old.join(tables["wiki_pages"], on="canonical_id", how="semi")
    if old.is_empty():
        return old
    chunks = tables["chunks"].join(old, on="source_id", how="semi").sort("chunk_id")
    places = {chunk_id: chunk_id for chunk_id in chunks["chunk_id"]}
    # A new parser gives an unchanged file other chunks, and the citation moves to the one that is most alike.
    lost = published["chunks"].join(old, on="chunk_id", how="semi").join(chunks, on="chunk_id", how="anti")
    lost = lost.join(_unchanged(tables, published), on="source_id", how="semi")
    texts = chunks.select("source_id", "chunk_id", "text").rows_by_key("source_id")
    for source_id, chunk_id, text in lost.select("source_id", "chunk_id", "text").iter_rows():
        if nearest := process.extractOne(text, dict(texts.get(source_id, ())), scorer=fuzz.token_set_ratio):
            places[chunk_id] = nearest[2]
    moved = old.with_columns(pl.col("chunk_id").replace_strict(places, default=None, return_dtype=pl.String))
    return moved.filter(pl.col("chunk_id").is_not_null().all().over("canonical_id", "ordinal")).unique(LEADS.key)


def with_news(requests: list[Request], tables: Frames, published: Frames) -> set[str]:
    """The pages that have a quote from new text, or a lead by today's prompt: those that may be asked about."""
    changed = tables["chunks"].join(_unchanged(tables, published), on="source_id", how="anti")
    new = set(changed.join(published["chunks"], on="chunk_id", how="anti")["chunk_id"])
    current = {*published[LEADS.name].drop_nulls("quote")["canonical_id"], *published["period_leads"]["period"]}
    return current | {
        request.page
        for request in requests
        if any(quote["chunk_id"] in new or quote["closed_chunk_id"] in new for quote in request.quotes)
    }


def _unchanged(tables: Frames, published: Frames) -> pl.DataFrame:
    return tables["sources"].join(published["sources"], on=["source_id", "content_hash"], how="semi")
