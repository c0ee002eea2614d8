"""`statements`: finds the decisions and tasks of new sources, and derives the status of all."""

import json
from collections.abc import Iterator

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.hashing import code_version, digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.extraction.workers import SOURCES_PER_TASK
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.models.results import ResultStore
from brain_pipeline.pipeline.extractions import documents_of
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.stages import StageResult
from brain_pipeline.statements.candidates import candidates
from brain_pipeline.statements.classifier import classify
from brain_pipeline.statements.corrections import Corrections
from brain_pipeline.statements.extraction import Extracted, extract
from brain_pipeline.statements.table import statements_table

SILENT_ORIGINS = ("rollup", "graph")
"""What the brain generates from other sources and from records states nothing new."""


def run(tables: Frames, brain: BrainFolder, inputs: Inputs, decisions: Decisions, progress: Progress) -> StageResult:
    sources = tables["sources"].filter(pl.col("status") == "ok", ~pl.col("origin").is_in(SILENT_ORIGINS))
    keys = {
        source_id: f"{content_hash}#{digest(source_id, version_id, is_old)[:16]}"
        for source_id, content_hash, version_id, is_old in sources.select(
            "source_id", "content_hash", "version_id", "has_old_chunks"
        ).iter_rows()
    }
    store = ResultStore(brain.cache / "statements.sqlite")
    recipe_id = code_version("statements", "extraction/outline.py")[:16]
    stored = store.get(recipe_id, keys.values())
    new = sources.filter(pl.col("source_id").is_in([source for source, key in keys.items() if key not in stored]))
    progress.start("Finding decisions and tasks", new.height)
    with store.kept_open():
        for batch in _read(brain, new, tables["chunks"]):
            values = {keys[source_id]: json.dumps(found).encode() for source_id, found in batch.items()}
            store.put(recipe_id, values)
            stored |= values
            progress.advance(len(values))

    def node_now(node_id: str) -> str | None:
        return survivor if (survivor := decisions.survivor(node_id)) in tables["nodes"]["canonical_id"] else None

    by_source = {source: [Extracted(*row) for row in json.loads(stored[key])] for source, key in keys.items()}
    corrections = Corrections(inputs.journal, upto=inputs.journal_seq)
    table = statements_table(by_source, tables, corrections, node_now, brain.config.brain.language)
    return StageResult({"sources_read": new.height}, tables={"statements": table})


def _read(brain: BrainFolder, sources: pl.DataFrame, chunks: pl.DataFrame) -> Iterator[dict[str, list[Extracted]]]:
    chunks = chunks.join(sources, on="source_id", how="semi")
    for some in sources.iter_slices(SOURCES_PER_TASK):
        own = chunks.join(some, on="source_id", how="semi").sort("source_id", "ordinal")
        found = {each.source_id: list(candidates(each.chunks)) for each in documents_of(some, own, "")}
        yield {source_id: list(extract(listed, classify(listed))) for source_id, listed in found.items()}
