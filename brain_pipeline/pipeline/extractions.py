"""`extractions`: asks the model about new text, and turns its results and the rules' into rows."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.fanout import fan_out
from brain_pipeline.core.plurals import counted
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.local import local_recipe
from brain_pipeline.extraction.model_run import ModelRun
from brain_pipeline.extraction.recipes import ExtractionStore, Recipe, Result, Text
from brain_pipeline.extraction.rows import Job, RowMaker
from brain_pipeline.extraction.workers import SOURCES_PER_TASK, spread_for
from brain_pipeline.lake.tables import Frames
from brain_pipeline.models.llm import Llm
from brain_pipeline.pipeline.corpus import Corpus, has_work, may_ask
from brain_pipeline.pipeline.extraction_cache import ExtractionCache, result_keys
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.stages import StageResult
from brain_pipeline.schema.documents import Chunk, Document
from brain_pipeline.schema.reports import LlmUsage
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES
from brain_pipeline.schema.tables.extraction import EXTRACTIONS, REJECTS
from brain_pipeline.statements.doubt import statement_chances
from brain_pipeline.times.table import times_table

SOURCES_PER_STAGED_BATCH = 5000
ANSWERS_THAT_SHOULD_HOLD_A_FACT = 10


@dataclass(frozen=True)
class Extraction:
    """This stage's steps, some of which the dry run and an early snapshot take too. `Runner` fills in the fields."""

    brain: BrainFolder
    domain: Domain
    recipe: Recipe
    corpus: Corpus
    llm: Llm
    run_id: str
    progress: Progress

    @cached_property
    def cache(self) -> ExtractionCache:
        return ExtractionCache(self.brain, self.recipe, self.corpus)

    @cached_property
    def model(self) -> ModelRun:
        chances = partial(statement_chances, self.brain)
        return ModelRun(self.brain, self.domain, self.llm, self.run_id, self.progress, chances)

    def questions(self, parsed: Frames, due: pl.DataFrame, options: Options) -> tuple[list[Text], int]:
        """The texts to ask the model about, and the number of those that the cache answers."""
        sources = parsed["sources"].join(due.filter(may_ask(options)), on="source_id", how="semi")
        asked, cache_hits = self.cache.unanswered(sources, parsed["chunks"], replace_stale=options.replace_stale)
        if self.recipe.is_paid:
            self.llm.budget.count(LlmUsage(cache_hits=cache_hits))
        return asked, cache_hits

    def tables(self, sources: pl.DataFrame, chunks: pl.DataFrame) -> dict[str, pl.DataFrame]:
        """The per-source tables, from the rules and the stored results that each chunk's `recipe_id` names."""
        maker, config = RowMaker(self.domain, self.run_id, datetime.now(UTC)), self.brain.config
        spread = spread_for(self.brain, self.domain, self.progress, int(chunks["text"].str.len_bytes().sum()))
        extractions, rejects = [EXTRACTIONS.frame()], [REJECTS.frame()]
        node_ids: dict[str, str] = {}
        for extracted in fan_out(maker.extract, self._jobs(sources.filter(status="ok"), chunks), spread):
            extractions.append(EXTRACTIONS.frame(extracted.extractions))
            rejects.append(REJECTS.frame(extracted.rejects))
            node_ids |= extracted.node_ids
            self.progress.advance(len(extracted.node_ids))
        canonical_ids = pl.Series([node_ids.get(key) for key in sources["source_id"]], dtype=pl.String)
        return {
            "sources": sources.with_columns(canonical_id=canonical_ids, rules_id=pl.lit(self.corpus.rules_id)),
            "chunks": chunks,
            "extractions": pl.concat(extractions),
            "rejects": pl.concat(rejects),
            "times": times_table(sources, chunks, config.brain.language, config.sources.date_order),
        }

    def _jobs(self, sources: pl.DataFrame, chunks: pl.DataFrame) -> Iterator[Job]:
        """In a job, a chunk's `text_key` is the whole key of its result."""
        store, keyed = ExtractionStore(self.brain), chunks.with_columns(text_key=result_keys(chunks, self.corpus))
        for some in sources.iter_slices(SOURCES_PER_TASK):
            own = keyed.join(some, on="source_id", how="semi").sort("source_id", "ordinal")
            pending = own.filter(pl.col("recipe_id").is_null())["text_key"]
            results: dict[str, Result | None] = dict.fromkeys(pending) if self.recipe.is_paid else {}
            if self.recipe.extractor == "hybrid":  # The local result serves until the LLM has answered.
                results |= store.get(local_recipe(self.brain, self.domain).id, pending)
            for recipe_id, keys in own.drop_nulls("recipe_id").group_by("recipe_id").agg("text_key").iter_rows():
                results |= store.get(recipe_id, keys)
            yield documents_of(some, own, self.brain.config.brain.language), results


def run(extraction: Extraction, corpus: Corpus, backlog: pl.DataFrame, llm: Llm, options: Options) -> StageResult:
    due = backlog.filter(has_work(options))
    if due.is_empty():
        return StageResult({"sources": 0})
    cache, recipe, parsed = extraction.cache, extraction.recipe, corpus.rows(SOURCES, CHUNKS, among=due)
    asked, cache_hits = extraction.questions(parsed, due, options)
    faults_before = llm.outcomes.copy()
    answers = cache.fill(asked, extraction.model) if asked else Counter()
    chunks = cache.with_recipes(**parsed, replace_stale=options.replace_stale)

    extraction.progress.start("Extracting", parsed["sources"].height)
    counts = Counter(sources=due.height, asked=len(asked), cache_hits=cache_hits)
    for some in parsed["sources"].sort("source_id").iter_slices(SOURCES_PER_STAGED_BATCH):
        corpus.add(batch := extraction.tables(some, chunks.join(some, on="source_id", how="semi")))
        counts.update(facts=batch["extractions"].height, rejects=batch["rejects"].height)
    result = StageResult(counts, _doubts(recipe, answers))
    if unanswered := len(asked) - answers["answered"]:
        counts["unanswered"] = unanswered
        faults = ", ".join(f"{count} {fault}" for fault, count in (llm.outcomes - faults_before).items())
        result.work_left = (
            f"{recipe.model} has not read {counted(unanswered, 'chunk')} ({faults}). The rest is kept, and the next "
            "night goes on. `brain compile` does so now, and shows what the server said."
        )
    return result


def plan(extraction: Extraction, backlog: pl.DataFrame, parsed: Frames, llm: Llm, options: Options) -> None:
    if extraction.recipe.is_paid:
        asked, _ = extraction.questions(parsed, backlog.filter(has_work(options)), options)
        llm.plan(extraction.model.prompts(extraction.recipe, asked))


def _doubts(recipe: Recipe, answers: Counter[str]) -> list[str]:
    """Whether what was paid for is of any use."""
    if (rejected := answers["rejected"]) > answers["kept"]:
        return [
            f"{rejected} of the {rejected + answers['kept']} facts from {recipe.model} were rejected. "
            'To see why, run `brain sql "from rejects"`; a more capable model may do better.'
        ]
    if answers["paid"] >= ANSWERS_THAT_SHOULD_HOLD_A_FACT and not answers["kept"]:
        return [
            f"{recipe.model} found nothing in {answers['paid']} chunks, which have only the rules' facts. "
            "If they do name things, check the prompt or try another model."
        ]
    return []


def documents_of(sources: pl.DataFrame, chunks: pl.DataFrame, language: str) -> Sequence[Document]:
    by_source: dict[str, list[Chunk]] = defaultdict(list)
    days = dict(sources.select("source_id", "stated_on").iter_rows())
    for row in chunks.iter_rows(named=True):
        row["stated_on"] = row["stated_on"] or days[row["source_id"]]  # An earlier release's chunks have none.
        by_source[row["source_id"]].append(Chunk.of(row))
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
