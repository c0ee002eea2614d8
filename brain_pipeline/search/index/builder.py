"""Builds a snapshot's search index, from the last one if it can. The file is replaced, so no removed text stays."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.delta import Delta
from brain_pipeline.models.embedding import configured_embedder
from brain_pipeline.models.embedding.local import LocalEmbedder
from brain_pipeline.models.embedding.passages import PassageStore, passage_texts
from brain_pipeline.models.embedding.sentences import SENTENCE_STORE, Sentence
from brain_pipeline.models.embedding.store import VectorStore
from brain_pipeline.schema.tables.corpus import WAITING
from brain_pipeline.search.index import arrays
from brain_pipeline.search.index.arrays import Floats
from brain_pipeline.search.index.file import Index, index_path, index_stamp
from brain_pipeline.search.index.graph_builder import build_graph
from brain_pipeline.search.index.segment import CHUNK_COLUMNS, SOURCE_COLUMNS, Segment
from brain_pipeline.search.index.splice import sources_lacking_vectors, splice
from brain_pipeline.snapshot import ProjectionResult, Snapshot


def write_index(snapshot: Snapshot, progress: Progress) -> ProjectionResult:
    """If the embedder fails, the index is written with the vectors that there are, and then the error is raised."""
    brain, embedded, failure = snapshot.brain, 0, None
    update = IndexUpdate(snapshot, arrays.load(index_path(brain), Index))
    try:
        if embedder := configured_embedder(brain, snapshot.llm):
            texts = passage_texts(update.sources.filter(pl.col("rules_id") != WAITING), update.chunks)
            embedded = PassageStore(brain, embedder).fill(texts, progress, brain.config.compiler.workers)
    except BrainError as error:
        failure = error
    progress.start("Indexing")
    index = update.build(None if failure else progress)
    arrays.save(index_path(brain), index)
    if failure:
        raise failure
    counts = {"passages": len(index.segment), "terms": len(index.segment.postings.vocabulary), "embedded": embedded}
    return ProjectionResult([index_path(brain)], counts | {"sources_read": update.sources.height})


def verify_index(snapshot: Snapshot) -> list[str]:
    """For `check`: whether the stored index is, array for array, the one that the snapshot gives."""
    stored = arrays.load(index_path(snapshot.brain), Index)
    if stored is not None and arrays.are_equal(stored, IndexUpdate(snapshot, None).build(Progress())):
        return []
    return [f"{index_path(snapshot.brain)} is missing, damaged or not the snapshot's."]


class IndexUpdate:
    """`sources` and `chunks` are those that have to be read: all, unless the snapshot's delta starts at `before`."""

    def __init__(self, snapshot: Snapshot, before: Index | None) -> None:
        self._snapshot, self._embedder = snapshot, configured_embedder(snapshot.brain)
        self._before: tuple[Index, Delta] | None = None
        sources, chunks, delta = (
            snapshot.tables["sources"].filter(status="ok"),
            snapshot.tables["chunks"],
            snapshot.delta,
        )
        if before and delta and before.stamp == index_stamp(snapshot.brain, delta.before, self._embedder):
            lacking = sources_lacking_vectors(before.segment, has_embedder=self._embedder is not None)
            self._before, self._due = (before, delta), pl.concat([delta.sources, lacking])
            is_due = pl.col("source_id").is_in(self._due.implode())
            sources, chunks = sources.filter(is_due), chunks.filter(is_due)
        self.sources = _with_inline_tags(sources, chunks).sort("source_id")
        self.chunks = chunks.sort("source_id", "ordinal")

    def build(self, progress: Progress | None = None) -> Index:
        """Without `progress` no model runs."""
        snapshot, segment = self._snapshot, self._segment(progress)
        if self._before:
            segment = splice(self._before[0].segment, self._due, segment)
        return Index(
            snapshot_id=snapshot.manifest.id,
            stamp=index_stamp(snapshot.brain, snapshot.manifest, self._embedder),
            unembedded=int((~segment.vectors.any(axis=1)).sum()) if self._embedder else 0,
            segment=segment,
            graph=build_graph(snapshot.tables, segment, self._before),
        )

    def _segment(self, progress: Progress | None) -> Segment:
        """Lines get vectors from a local embedder alone, since a server would be paid for the same text twice."""
        brain, embedder, keys = self._snapshot.brain, self._embedder, self.chunks["text_key"].to_list()
        waiting = set(
            self.chunks.join(self.sources.filter(rules_id=WAITING), on="source_id", how="semi")["content_hash"]
        )

        def embed(lines: Sequence[Sentence]) -> Floats:
            assert embedder is not None
            store = VectorStore(brain, embedder, SENTENCE_STORE)
            if progress:
                texts = {line.key: line.text for line in lines if line.content_hash not in waiting}
                store.fill(texts, progress, brain.config.compiler.workers)
            return store.get([line.key for line in lines])

        return Segment.build(
            self.sources.select(SOURCE_COLUMNS).to_dict(as_series=False),
            self.chunks.select(CHUNK_COLUMNS).to_dict(as_series=False),
            PassageStore(brain, embedder).get(keys) if embedder else np.zeros((len(keys), 0), np.float32),
            brain.config.brain.language,
            self.chunks.iter_rows(named=True),
            embed if isinstance(embedder, LocalEmbedder) else None,
        )


def _with_inline_tags(sources: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    marks = chunks.select("source_id", "marks").explode("marks").unnest("marks")
    inline = marks.filter(kind="tag").group_by("source_id").agg(inline=pl.col("target").drop_nulls().unique().sort())
    return sources.join(inline, on="source_id", how="left").with_columns(
        tags=pl.concat_list("tags", pl.col("inline").fill_null([]))
    )
