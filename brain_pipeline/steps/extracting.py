"""`extractions`."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime

import polars as pl

from brain_pipeline.core.fanout import fan_out
from brain_pipeline.extraction.recipes import ExtractionStore, Result
from brain_pipeline.extraction.rows import Job, RowMaker
from brain_pipeline.schema.documents import Chunk, Document, Span
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES
from brain_pipeline.schema.tables.extraction import EXTRACTIONS, REJECTS
from brain_pipeline.steps.backlog import current
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.parsing import SOURCES_PER_TASK, parsed_backlog, spread_for
from brain_pipeline.steps.serving import ask_model, texts_of, with_recipes

SOURCES_PER_STAGED_BATCH = 5000


def extract_sources(build: Build, day: date | None = None) -> dict[str, int]:
    """Extract and stage a day's sources. With no day, apply the rules wherever they are missing, and ask no model."""
    of_day = parsed_backlog(build, day)
    replace_stale = build.options.replace_stale and day is not None
    is_due = pl.col("unruled") | (pl.col("pending") & (day is not None)) | (pl.col("stale") & replace_stale)
    due = of_day.filter(is_due)
    counts = {"sources": due.height, "facts": 0, "rejects": 0}
    if due.is_empty():
        return counts
    sources, chunks = current(build, SOURCES, CHUNKS, among=due).values()
    if day is not None:
        counts |= ask_model(build, texts_of(sources, chunks))
    chunks = with_recipes(build, sources, chunks, replace_stale=replace_stale)

    build.progress.start("Extracting", sources.height)
    for some in sources.sort("source_id").iter_slices(SOURCES_PER_STAGED_BATCH):
        batch = extract_batch(build, some, chunks.join(some, on="source_id", how="semi"))
        build.staging.add(batch)
        counts["facts"] += batch["extractions"].height
        counts["rejects"] += batch["rejects"].height
    return counts


def extract_batch(build: Build, sources: pl.DataFrame, chunks: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The per-source tables, from the rules and the stored results that each chunk's `recipe_id` names."""
    maker = RowMaker(build.domain, build.run_id, datetime.now(UTC))
    spread = spread_for(build, int(chunks["text"].str.len_bytes().sum()))
    extractions, rejects = [EXTRACTIONS.frame()], [REJECTS.frame()]
    node_ids: dict[str, str] = {}
    jobs = _jobs(build, sources.filter(status="ok"), chunks)
    for extracted in fan_out(maker.extract, jobs, spread):
        extractions.append(EXTRACTIONS.frame(extracted.extractions))
        rejects.append(REJECTS.frame(extracted.rejects))
        node_ids |= extracted.node_ids
        build.progress.advance(len(extracted.node_ids))
    canonical_ids = pl.Series([node_ids.get(key) for key in sources["source_id"]], dtype=pl.String)
    return {
        "sources": sources.with_columns(canonical_id=canonical_ids, rules_id=pl.lit(build.rules_id)),
        "chunks": chunks,
        "extractions": pl.concat(extractions),
        "rejects": pl.concat(rejects),
    }


def _jobs(build: Build, sources: pl.DataFrame, chunks: pl.DataFrame) -> Iterator[Job]:
    store = ExtractionStore(build.brain)
    for some in sources.iter_slices(SOURCES_PER_TASK):
        own = chunks.join(some, on="source_id", how="semi").sort("source_id", "ordinal")
        pending = own.filter(pl.col("recipe_id").is_null())["text_key"]
        results: dict[str, Result | None] = dict.fromkeys(pending) if build.recipe.extractor == "llm" else {}
        for recipe_id, keys in own.drop_nulls("recipe_id").group_by("recipe_id").agg("text_key").iter_rows():
            results |= store.get(recipe_id, keys)
        yield _documents(some, own, build.language), results


def _documents(sources: pl.DataFrame, chunks: pl.DataFrame, language: str) -> Sequence[Document]:
    by_source: dict[str, list[Chunk]] = defaultdict(list)
    for row in chunks.iter_rows(named=True):
        sentences, marks = ([Span(**span) for span in row[name]] for name in ("sentences", "marks"))
        by_source[row["source_id"]].append(
            Chunk(row["chunk_id"], row["locator"], row["text"], row["text_key"], sentences, marks)
        )
    copied = ("source_id", "path", "origin", "format", "title", "aliases", "tags", "stated_on")
    return [
        Document(
            **{name: row[name] for name in copied},
            language=language,
            properties=json.loads(row["properties"]),
            chunks=by_source[row["source_id"]],
        )
        for row in sources.iter_rows(named=True)
    ]
