"""`chunk_embeddings`: stores a vector for each chunk."""

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import ModelError
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.workers import cluster_for
from brain_pipeline.lake.tables import Frames
from brain_pipeline.models.embedding import configured_embedder
from brain_pipeline.models.embedding.passages import PassageStore, passage_texts
from brain_pipeline.models.llm import Llm
from brain_pipeline.pipeline.corpus import Corpus
from brain_pipeline.pipeline.stages import StageResult
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES


def run(
    brain: BrainFolder, domain: Domain, corpus: Corpus, backlog: pl.DataFrame, llm: Llm, progress: Progress
) -> StageResult:
    """An embedder that fails keeps no snapshot from being published. `search_index` tries again for what is missing."""
    if backlog.is_empty() or (embedder := configured_embedder(brain, llm)) is None:
        return StageResult()
    columns = SOURCES.only("source_id", "title"), CHUNKS.only("source_id", "text_key", "text")
    texts = passage_texts(*corpus.rows(*columns, among=backlog).values())
    try:
        embedded = PassageStore(brain, embedder).fill(texts, progress, cluster_for(brain, domain, progress))
    except ModelError as error:
        return StageResult(work_left=f"some chunks have no vector, and search_index tries again: {error}")
    return StageResult({"texts": len(texts), "embedded": embedded})


def plan(brain: BrainFolder, parsed: Frames, llm: Llm) -> None:
    if embedder := configured_embedder(brain, llm):
        PassageStore(brain, embedder).plan(passage_texts(parsed["sources"], parsed["chunks"]))
