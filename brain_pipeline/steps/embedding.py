"""`chunk_embeddings`."""

from datetime import date

from brain_pipeline.core.errors import ModelError
from brain_pipeline.extraction.workers import cluster_for
from brain_pipeline.lake.tables import Frames
from brain_pipeline.models.embedding import configured_embedder
from brain_pipeline.models.embedding.store import VectorStore, passage_texts
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES
from brain_pipeline.steps.backlog import current
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.parsing import parsed_backlog


def embed_chunks(build: Build, day: date) -> dict[str, int | str]:
    """Store a vector for each chunk of a day's sources.

    An embedder that fails must not keep the graph from being published. `search_index` tries again for whatever is
    missing, and is the one to fail.
    """
    if (embedder := configured_embedder(build.brain, build.llm)) is None:
        return {"embedder": "none"}
    columns = SOURCES.only("source_id", "title"), CHUNKS.only("source_id", "text_key", "text")
    texts = passage_texts(*current(build, *columns, among=parsed_backlog(build, day)).values())
    counts: dict[str, int | str] = {"embedder": embedder.name, "texts": len(texts)}
    try:
        store, cluster = VectorStore(build.brain, embedder), cluster_for(build.brain, build.domain, build.progress)
        return counts | {"embedded": store.fill(texts, build.progress, cluster)}
    except ModelError as error:
        return counts | {"left_to_search_index": str(error)}


def plan_embeddings(build: Build, corpus: Frames) -> None:
    """Add what a server would be asked to a dry run's estimate."""
    if embedder := configured_embedder(build.brain, build.llm):
        VectorStore(build.brain, embedder).plan(passage_texts(corpus["sources"], corpus["chunks"]))
