"""Chooses the recipe that serves each chunk, and asks the model for what is not stored yet."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

import polars as pl

from brain_pipeline.extraction.extractors import open_extractor
from brain_pipeline.extraction.recipes import ExtractionStore, Text
from brain_pipeline.lake.manifest import NO_RECIPE
from brain_pipeline.schema import records
from brain_pipeline.schema.facts import Facts
from brain_pipeline.schema.reports import LlmUsage
from brain_pipeline.steps.build import Build

IS_RECORDS = pl.col("format").eq_missing(records.FORMAT)
"""Graph records state their facts themselves."""


def texts_of(sources: pl.DataFrame, chunks: pl.DataFrame) -> list[Text]:
    """Each distinct text that a model should read, with its title, in reading order."""
    titles = sources.filter(~IS_RECORDS).select("source_id", "title")
    titled = chunks.join(titles, on="source_id").sort("source_id", "ordinal")
    distinct = titled.unique("text_key", keep="first", maintain_order=True)
    return [Text(*row) for row in distinct.select("text_key", "title", "text").iter_rows()]


def stored_recipes(build: Build, keys: Iterable[str], *, replace_stale: bool) -> dict[str, str]:
    """The recipe for each text that can be served without a model. A text keeps the one that it had."""
    store, wanted = ExtractionStore(build.brain), set(keys)
    by_recipe: dict[str, list[str]] = defaultdict(list)
    for key, recipe in build.staging.serving_recipes(list(wanted)).items():
        by_recipe[recipe].append(key)
    kept = {key: recipe for recipe, some in by_recipe.items() for key in store.held(recipe, some)}
    fresh = dict.fromkeys(store.held(build.recipe.id, wanted), build.recipe.id)
    return kept | fresh if replace_stale else fresh | kept


def with_recipes(build: Build, sources: pl.DataFrame, chunks: pl.DataFrame, *, replace_stale: bool) -> pl.DataFrame:
    """The chunks, each with the `recipe_id` that serves it, or null if it is pending."""
    recipes = stored_recipes(build, chunks["text_key"], replace_stale=replace_stale)
    stored = pl.Series([recipes.get(key) for key in chunks["text_key"]], dtype=pl.String)
    is_record = pl.col("source_id").is_in(sources.filter(IS_RECORDS)["source_id"].implode())
    return chunks.with_columns(recipe_id=pl.when(is_record).then(pl.lit(NO_RECIPE)).otherwise(stored))


def unanswered(build: Build, texts: list[Text]) -> list[Text]:
    """The texts that the configured model has to be asked about."""
    replace_stale = build.options.replace_stale
    served = stored_recipes(build, (text.key for text in texts), replace_stale=replace_stale)
    return [text for text in texts if text.key not in served or (replace_stale and served[text.key] != build.recipe.id)]


def ask_model(build: Build, texts: list[Text]) -> dict[str, int]:
    """Store each answer as it arrives, so that a kill loses none."""
    due, answered, is_llm = unanswered(build, texts), 0, build.recipe.extractor == "llm"
    calls_before, faults_before = build.llm.usage.calls, build.llm.outcomes.copy()
    if due:
        store = ExtractionStore(build.brain)
        extractor = open_extractor(build.brain, build.domain, build.recipe, build.llm, build.progress)
        build.progress.start(f"Reading chunks with {build.recipe.model}", len(due))
        with store.kept_open(), build.llm.budget.ledger.kept_open():
            for found in extractor.extract(due):
                store.put(build.recipe, found, build.run_id, datetime.now(UTC).isoformat())
                build.progress.advance(len(found))
                answered += len(found)
                if is_llm:
                    _count_facts(build, found.values())
    counts = {"asked": len(due), "unanswered": len(due) - answered, "cache_hits": len(texts) - len(due)}
    build.tally.counts["unanswered"] += counts["unanswered"]
    if is_llm:
        build.llm.budget.count(LlmUsage(cache_hits=counts["cache_hits"]))
        counts["llm_calls"] = build.llm.usage.calls - calls_before
        counts |= {f"llm_{outcome}": count for outcome, count in (build.llm.outcomes - faults_before).items()}
    return counts


def _count_facts(build: Build, found: Iterable[Facts]) -> None:
    for facts in found:
        kept = len({node.ref for node in facts.nodes}) + len(facts.edges)
        build.tally.counts.update(llm_answers=1, llm_kept=kept, llm_rejected=len(facts.rejects))
