"""`chunk_embeddings`."""

from datetime import date

from brain_pipeline.core.errors import ModelError
from brain_pipeline.lake.tables import Frames
from brain_pipeline.models.embedding import configured_embedder
from brain_pipeline.models.embedding.store import VectorStore, passage_texts
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES
from brain_pipeline.steps.backlog import backlog, current
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.parsing import parse_sources


def embed_chunks(build: Build, day: date) -> dict[str, int | str]:
    """Store a vector for each chunk of a day's sources.

    An embedder that fails must not keep the graph from being published. `search_index` tries again for whatever is
    missing, and is the one to fail.
    """
    if (embedder := configured_embedder(build.brain, build.llm)) is None:
        return {"embedder": "none"}
    if (of_day := backlog(build, day))["unparsed"].any():
        parse_sources(build, day)
    held = current(build, SOURCES, CHUNKS)
    texts = passage_texts(held["sources"].join(of_day, on="source_id", how="semi"), held["chunks"])
    counts: dict[str, int | str] = {"embedder": embedder.name, "texts": len(texts)}
    try:
        return counts | {"embedded": VectorStore(build.brain, embedder).fill(texts, build.progress)}
    except ModelError as error:
        return counts | {"left_to_search_index": str(error)}


def plan_embeddings(build: Build, corpus: Frames) -> None:
    """Add what a server would be asked to a dry run's estimate."""
    if embedder := configured_embedder(build.brain, build.llm):
        VectorStore(build.brain, embedder).plan(passage_texts(corpus["sources"], corpus["chunks"]))
