"""Chooses the recipe that serves each chunk, and asks the model for what is not stored yet."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

import polars as pl

from brain_pipeline.extraction.extractors import open_extractor
from brain_pipeline.extraction.recipes import ExtractionStore, Text
from brain_pipeline.steps.build import Build


def texts_of(sources: pl.DataFrame, chunks: pl.DataFrame) -> list[Text]:
    """Each distinct text with its title, in reading order."""
    titled = chunks.join(sources.select("source_id", "title"), on="source_id").sort("source_id", "ordinal")
    distinct = titled.unique("text_key", keep="first", maintain_order=True)
    return [Text(*row) for row in distinct.select("text_key", "title", "text").iter_rows()]


def stored_recipes(build: Build, keys: Iterable[str], *, replace_stale: bool) -> dict[str, str]:
    """The recipe for each text that can be served without a model. A text keeps the one that it had."""
    store, wanted, before = ExtractionStore(build.brain), set(keys), build.staging.serving_recipes()
    by_recipe: dict[str, list[str]] = defaultdict(list)
    for key in wanted & before.keys():
        by_recipe[before[key]].append(key)
    kept = {key: recipe for recipe, some in by_recipe.items() for key in store.held(recipe, some)}
    fresh = dict.fromkeys(store.held(build.recipe.id, wanted), build.recipe.id)
    return kept | fresh if replace_stale else fresh | kept


def unanswered(build: Build, texts: list[Text]) -> list[Text]:
    """The texts that the configured model has to be asked about."""
    replace_stale = build.options.replace_stale
    served = stored_recipes(build, (text.key for text in texts), replace_stale=replace_stale)
    return [text for text in texts if text.key not in served or (replace_stale and served[text.key] != build.recipe.id)]


def ask_model(build: Build, texts: list[Text]) -> dict[str, int]:
    """Store each answer as it arrives, so that a kill loses none."""
    due, answered = unanswered(build, texts), 0
    if due:
        store, extractor = ExtractionStore(build.brain), open_extractor(build.brain, build.domain, build.progress)
        build.progress.start(f"Finding names with {build.recipe.model}", len(due))
        for found in extractor.extract(due):
            store.put(build.recipe, found, build.run_id, datetime.now(UTC).isoformat())
            build.progress.advance(len(found))
            answered += len(found)
    build.tally.counts["unanswered"] += len(due) - answered
    return {"asked": len(due), "unanswered": len(due) - answered, "cache_hits": len(texts) - len(due)}
