"""Builds a snapshot's search index. It replaces the whole of the previous one, so no removed text stays."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.embedding import configured_embedder
from brain_pipeline.models.embedding.local import LocalEmbedder
from brain_pipeline.models.embedding.passages import PassageStore, passage_texts
from brain_pipeline.models.embedding.sentences import SENTENCE_STORE, Sentence
from brain_pipeline.models.embedding.store import VectorStore
from brain_pipeline.schema.tables.corpus import WAITING
from brain_pipeline.search.index import arrays
from brain_pipeline.search.index.arrays import Floats
from brain_pipeline.search.index.file import Index, analysis_stamp, index_path, index_stamp
from brain_pipeline.search.index.graph_builder import build_graph
from brain_pipeline.search.index.segment import CHUNK_COLUMNS, SOURCE_COLUMNS, Segment
from brain_pipeline.snapshot import ProjectionResult, Snapshot


def write_index(snapshot: Snapshot, progress: Progress) -> ProjectionResult:
    """If the embedder fails, the index is written with the vectors that there are, and then the error is raised."""
    brain, tables, embedded, failure = snapshot.brain, snapshot.tables, 0, None
    try:
        if embedder := configured_embedder(brain, snapshot.llm):
            texts = passage_texts(tables["sources"].filter(pl.col("rules_id") != WAITING), tables["chunks"])
            embedded = PassageStore(brain, embedder).fill(texts, progress, brain.config.compiler.workers)
    except BrainError as error:
        failure = error
    progress.start("Indexing")
    index = build_index(snapshot, arrays.load(index_path(brain), Index), None if failure else progress)
    arrays.save(index_path(brain), index)
    if failure:
        raise failure
    counts = {"passages": len(index.segment), "terms": len(index.segment.postings.vocabulary), "embedded": embedded}
    return ProjectionResult([index_path(brain)], counts)


def verify_index(snapshot: Snapshot) -> list[str]:
    """For `check`: whether the stored index is, array for array, the one that the snapshot gives."""
    stored = arrays.load(index_path(snapshot.brain), Index)
    if stored is not None and arrays.are_equal(stored, build_index(snapshot, None, Progress())):
        return []
    return [f"{index_path(snapshot.brain)} is missing, damaged or not the snapshot's."]


def build_index(snapshot: Snapshot, before: Index | None, progress: Progress | None = None) -> Index:
    """`before` only saves analysing the passages that it shares. Without `progress` no model runs.

    Lines get vectors from a local embedder alone, since a server would be paid for the same text twice.
    """
    brain, embedder = snapshot.brain, configured_embedder(snapshot.brain)

    def embed(lines: Sequence[Sentence]) -> Floats:
        assert embedder is not None
        store, keys = VectorStore(brain, embedder, SENTENCE_STORE), [line.key for line in lines]
        if progress:
            texts = {key: line.text for key, line in zip(keys, lines, strict=True) if line.content_hash not in waiting}
            store.fill(texts, progress, brain.config.compiler.workers)
        return store.get(keys)

    chunks = snapshot.tables["chunks"].sort("source_id", "ordinal")
    sources = _with_inline_tags(snapshot.tables["sources"].filter(status="ok"), chunks).sort("source_id")
    is_waiting = pl.col("source_id").is_in(sources.filter(rules_id=WAITING)["source_id"].implode())
    waiting = set(chunks.filter(is_waiting)["content_hash"])
    keys = chunks["text_key"].to_list()
    vectors = PassageStore(brain, embedder).get(keys) if embedder else np.zeros((len(keys), 0), np.float32)
    segment = Segment.build(
        sources.select(SOURCE_COLUMNS).to_dict(as_series=False),
        chunks.select(CHUNK_COLUMNS).to_dict(as_series=False),
        vectors,
        brain.config.brain.language,
        lambda rows: chunks[rows].to_dicts() if rows else [],
        embed if isinstance(embedder, LocalEmbedder) else None,
        before.segment if before and before.analysis == analysis_stamp(brain, embedder) else None,
    )
    return Index(
        stamp=index_stamp(brain, snapshot.manifest, embedder),
        analysis=analysis_stamp(brain, embedder),
        unembedded=int((~vectors.any(axis=1)).sum()) if embedder else 0,
        segment=segment,
        graph=build_graph(snapshot.tables, sources, chunks),
    )


def _with_inline_tags(sources: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    marks = chunks.select("source_id", "marks").explode("marks").unnest("marks")
    inline = marks.filter(kind="tag").group_by("source_id").agg(inline=pl.col("target").drop_nulls().unique().sort())
    return sources.join(inline, on="source_id", how="left").with_columns(
        tags=pl.concat_list("tags", pl.col("inline").fill_null([]))
    )
