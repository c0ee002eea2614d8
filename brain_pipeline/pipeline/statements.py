"""`statements`: finds the decisions and tasks of new sources, and derives the status of all."""

import json
from collections.abc import Sequence
from functools import partial

import polars as pl

from brain_pipeline.claims import Claim, Comparison, compare, compare_by_rules
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import ModelError
from brain_pipeline.core.fanout import fan_out
from brain_pipeline.core.hashing import code_version, digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.extraction.workers import SOURCES_PER_TASK, spread_for
from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.models.embedding.states import ReadStates, for_workers
from brain_pipeline.models.results import ResultStore
from brain_pipeline.pipeline.extractions import documents_of
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.stages import StageResult
from brain_pipeline.schema.memo_tables import FOUND_STATEMENTS
from brain_pipeline.schema.tables.corpus import WAITING
from brain_pipeline.schema.tables.review import DEFERRED_WORK
from brain_pipeline.statements.corrections import Corrections
from brain_pipeline.statements.extraction import Extracted, extract_documents
from brain_pipeline.statements.llm import reading_rows, readings_of
from brain_pipeline.statements.memo import Verdicts, changed_sources
from brain_pipeline.statements.method import RULES, method_for
from brain_pipeline.statements.table import found_statements, statements_table, without_boilerplate

STEP = "statement"
"""This stage's name in `deferred_work`."""
SILENT_ORIGINS = ("rollup", "graph")
"""What the brain generates from other sources and from records states nothing new."""
EXTRACTING_CODE = (
    "statements",
    "claims/outcomes.py",
    "claims/commitment.py",
    "extraction/outline.py",
    "extraction/lexicon",
    "extraction/attendance.py",
    "extraction/speakers.py",
    "models/embedding/states.py",
    "models/heads/statements.safetensors",
    "models/heads/salience.safetensors",
)


def run(
    tables: Frames,
    delta: Delta | None,
    brain: BrainFolder,
    inputs: Inputs,
    decisions: Decisions,
    progress: Progress,
) -> StageResult:
    """If a model cannot be loaded, the rules stand in until a compile that can load it."""
    sources = tables["sources"].filter(pl.col("status") == "ok", ~pl.col("origin").is_in(SILENT_ORIGINS))
    sources = sources.filter(pl.col("rules_id") != WAITING)
    if delta and not delta.earlier[DEFERRED_WORK.name].filter(step=STEP).is_empty():
        delta = None  # What a stand-in gave is not kept.
    kept = FOUND_STATEMENTS.frame()
    if delta:
        has_changed = pl.col("source_id").is_in(changed_sources(delta, tables).implode())
        sources, kept = sources.filter(has_changed), delta.earlier[FOUND_STATEMENTS.name].filter(~has_changed)
    by_source: dict[str, list[Extracted]] = {}
    problems: list[str] = []
    try:
        read = _extract(by_source, brain, method_for(brain), sources, tables, progress)
    except ModelError as error:
        rest = sources.filter(~pl.col("source_id").is_in(list(by_source)))
        read = _extract(by_source, brain, RULES, rest, tables, progress)
        problems.append(f"only the rules have sought decisions and tasks in {rest.height} sources: {error}")

    def node_now(node_id: str) -> str | None:
        return survivor if (survivor := decisions.survivor(node_id)) in tables["nodes"]["canonical_id"] else None

    language, failures = brain.config.brain.language, list[ModelError]()

    def judge(earlier: Claim, later: Claim) -> Comparison:
        if not failures:
            try:
                return compare([(earlier, later)], brain)[0]
            except ModelError as error:
                failures.append(error)
        return compare_by_rules(earlier, later, language)

    corrections = Corrections(inputs.journal, upto=inputs.journal_seq)
    found = pl.concat([kept, found_statements(by_source, tables, language)])
    verdicts = Verdicts(without_boilerplate(found), delta, judge, corrections, language)
    table = statements_table(verdicts, corrections, node_now)
    problems += (f"decisions and tasks were compared by their words alone: {error}" for error in failures)
    deferred = [{"step": STEP, "items": table.height, "reason": " ".join(problems)}] if problems else []
    added = {"statements": table, DEFERRED_WORK.name: DEFERRED_WORK.frame(deferred)}
    added |= {FOUND_STATEMENTS.name: found} | verdicts.tables()
    return StageResult({"sources_read": read}, problems, added)


def _extract(
    by_source: dict[str, list[Extracted]],
    brain: BrainFolder,
    method: str,
    sources: pl.DataFrame,
    tables: Frames,
    progress: Progress,
) -> int:
    """Add what each source states to `by_source`, and return how many had to be read for it."""
    made_with = code_version(*EXTRACTING_CODE), pl.__version__  # The keys have hashes of Polars.
    store, recipe_id = ResultStore(brain.cache / "statements.sqlite"), digest(method, *made_with)
    told = reading_rows(tables["extractions"]).join(sources, on="source_id", how="semi")
    by_llm = told.group_by("source_id").agg(told=pl.concat_str("chunk_id", "model_id", "properties").str.join())
    own = sources.select("source_id", "content_hash", "version_id", "has_old_chunks")
    versions = own.join(by_llm, on="source_id", how="left")
    key = pl.concat_str("content_hash", pl.lit(versions.hash_rows()), separator="#")
    keys: dict[str, str] = dict(versions.select("source_id", key).iter_rows())
    stored = store.get(recipe_id, keys.values())
    by_source |= {
        source: [Extracted(*row) for row in json.loads(stored[key])] for source, key in keys.items() if key in stored
    }

    unread = [source for source, key in keys.items() if key not in stored]
    new = sources.filter(pl.col("source_id").is_in(unread))
    if new.is_empty():
        return 0
    chunks = tables["chunks"].join(new, on="source_id", how="semi")
    tasks = (
        [rows.join(some, on="source_id", how="semi") for rows in (some, chunks, told)]
        for some in new.iter_slices(SOURCES_PER_TASK)
    )
    spread = spread_for(brain, None, progress, int(chunks["text"].str.len_bytes().sum()))
    read_states = None if method == RULES else for_workers(brain)
    progress.start("Finding decisions and tasks", new.height)
    for found in fan_out(partial(_read, read_states), tasks, spread):
        store.put(recipe_id, {keys[source_id]: json.dumps(rows).encode() for source_id, rows in found.items()})
        by_source |= found
        progress.advance(len(found))
    return new.height


def _read(read_states: ReadStates | None, task: Sequence[pl.DataFrame]) -> dict[str, list[Extracted]]:
    sources, chunks, told = task
    documents = documents_of(sources, chunks.sort("source_id", "ordinal"), "")
    return extract_documents(documents, read_states, readings_of(told))
