"""Looks up each chunk's cached extraction, and calls the model for the rest."""

from collections import Counter

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.extraction.context import Context
from brain_pipeline.extraction.model_run import ModelRun
from brain_pipeline.extraction.recipes import ExtractionStore, Recipe, Text
from brain_pipeline.lake.manifest import NO_RECIPE
from brain_pipeline.pipeline.corpus import Corpus
from brain_pipeline.schema import records
from brain_pipeline.schema.documents import Chunk

IS_RECORDS = pl.col("format").eq_missing(records.FORMAT)
"""Graph records state their facts themselves."""


def result_keys(chunks: pl.DataFrame, corpus: Corpus) -> pl.Series:
    """What each chunk's result is stored under, by its `recipe_id`."""
    has_context = chunks["recipe_id"].is_in(corpus.recipes_with_context).arg_true()
    keys = [Context.of(chunk).key(chunk.text_key) for chunk in map(Chunk.of, chunks[has_context].iter_rows(named=True))]
    return chunks["text_key"].clone().scatter(has_context, pl.Series(keys, dtype=pl.String))


class ExtractionCache:
    def __init__(self, brain: BrainFolder, recipe: Recipe, corpus: Corpus) -> None:
        self._store, self._recipe, self._corpus = ExtractionStore(brain), recipe, corpus

    def with_recipes(self, sources: pl.DataFrame, chunks: pl.DataFrame, *, replace_stale: bool) -> pl.DataFrame:
        """The chunks, each with the `recipe_id` whose result it uses, or null if it is pending.

        A text keeps the recipe that it had, unless that is outdated or is to be replaced, and the new one has a result.
        """
        configured, rows = pl.lit(self._recipe.id), chunks.drop("recipe_id", strict=False).with_row_index()
        earlier = self._corpus.staging.serving_recipes(chunks["text_key"]).with_row_index("age")
        stays = ~pl.col("recipe_id").is_in(self._corpus.outdated_recipes) & (not replace_stale)
        earlier = earlier.with_columns(rank=pl.when(stays).then(0).otherwise(2))
        options = pl.concat(
            [rows.join(earlier, on="text_key"), rows.with_columns(recipe_id=configured, rank=1)], how="diagonal"
        )
        options = options.select("index", "recipe_id", "rank", "age", key=result_keys(options, self._corpus))
        held = [
            some.filter(pl.col("key").is_in(list(self._store.held(recipe_id, some["key"].unique()))))
            for (recipe_id,), some in options.partition_by("recipe_id", as_dict=True).items()
        ]
        best = pl.concat([options.clear(), *held]).sort("rank", "age").unique("index", keep="first")
        stored = rows.select("index").join(best, on="index", how="left", maintain_order="left")["recipe_id"]
        is_record = pl.col("source_id").is_in(sources.filter(IS_RECORDS)["source_id"].implode())
        return chunks.with_columns(recipe_id=pl.when(is_record).then(pl.lit(NO_RECIPE)).otherwise(stored))

    def unanswered(self, sources: pl.DataFrame, chunks: pl.DataFrame, *, replace_stale: bool) -> tuple[list[Text], int]:
        """The distinct texts that the configured model has to read, in reading order, and the number of the others."""
        titled = chunks.join(sources.filter(~IS_RECORDS).select("source_id", "title"), on="source_id")
        used = self.with_recipes(sources, titled.sort("source_id", "ordinal"), replace_stale=replace_stale)
        keys = result_keys(used.with_columns(recipe_id=pl.lit(self._recipe.id)), self._corpus)
        recipe_id = pl.col("recipe_id")
        is_stale = recipe_id != self._recipe.id if replace_stale else recipe_id.is_in(self._corpus.outdated_recipes)
        due = (
            used.with_columns(key=keys)
            .filter(is_stale.fill_null(True))
            .unique("key", keep="first", maintain_order=True)
        )
        if self._recipe.shows_context:
            texts = [Text(row["key"], row["title"], row["text"], Chunk.of(row)) for row in due.iter_rows(named=True)]
        else:
            texts = [Text(*row) for row in due.select("key", "title", "text").iter_rows()]
        return texts, keys.n_unique() - len(texts)

    def fill(self, due: list[Text], run: ModelRun) -> Counter[str]:
        """Returns counts of the answers and their facts."""
        counts: Counter[str] = Counter()
        for result in (result for answers in run.read(self._recipe, due) for result in answers.values()):
            counts["answered"] += 1
            if result.is_llm:
                facts = result.facts
                kept = len({node.ref for node in facts.nodes}) + len(facts.edges) + len(facts.statements or ())
                counts.update(paid=1, kept=kept, rejected=len(facts.rejects))
        return counts
