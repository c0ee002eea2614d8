"""Keeps a source's old chunks when parsing the same bytes anew would change one whose extraction was paid for."""

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.pipeline.corpus import BYTES_OF_VERSION, Corpus
from brain_pipeline.pipeline.extraction_cache import result_keys
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES


class OldChunks:
    def __init__(self, corpus: Corpus, due: pl.DataFrame) -> None:
        """`due` are rows of the backlog that are about to be parsed."""
        self._sources, self._chunks = SOURCES.frame(), CHUNKS.frame()
        if corpus.paid_recipes:
            self._sources, self._chunks = corpus.rows_by_any_parser(due).values()
        paid = self._chunks.filter(pl.col("recipe_id").is_in(corpus.paid_recipes))
        self._paid = paid.select("source_id", "text_key", "recipe_id", key=result_keys(paid, corpus))
        self._corpus = corpus

    def put_back(self, batch: Frames) -> Frames:
        """A newly parsed batch, with the old rows in place of each source that has lost a paid chunk."""
        sources, chunks = batch["sources"], batch["chunks"]
        same_text = chunks.drop("recipe_id").join(self._paid, on=["source_id", "text_key"])
        served = same_text.select("source_id", key=result_keys(same_text, self._corpus))
        lost = self._paid.join(served, on=["source_id", "key"], how="anti")
        # They take the new version, so that the next compile does not parse them again.
        versions = sources.select("source_id", "day", "version_id", bytes=BYTES_OF_VERSION)
        kept = (
            self._sources.join(lost, on="source_id", how="semi")
            .with_columns(bytes=BYTES_OF_VERSION, has_old_chunks=True)
            .drop("day", "version_id", "rules_id")
            .join(versions, on=["source_id", "bytes"])
        )
        if kept.is_empty():
            return batch
        old_chunks = self._chunks.join(kept, on="source_id", how="semi")
        return {
            "sources": pl.concat([sources.join(kept, on="source_id", how="anti"), SOURCES.conform(kept)]),
            "chunks": pl.concat([chunks.join(kept, on="source_id", how="anti"), old_chunks]),
        }
