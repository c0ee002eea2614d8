"""Looks up each chunk's cached extraction, and calls the model for the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.extractors import open_extractor
from brain_pipeline.extraction.recipes import ExtractionStore, Recipe, Text
from brain_pipeline.lake.manifest import NO_RECIPE
from brain_pipeline.models.llm import Llm
from brain_pipeline.pipeline.corpus import Corpus
from brain_pipeline.schema import records

IS_RECORDS = pl.col("format").eq_missing(records.FORMAT)
"""Graph records state their facts themselves."""


def texts_of(sources: pl.DataFrame, chunks: pl.DataFrame) -> list[Text]:
    """Each distinct text that a model should read, with its title, in reading order."""
    titles = sources.filter(~IS_RECORDS).select("source_id", "title")
    titled = chunks.join(titles, on="source_id").sort("source_id", "ordinal")
    distinct = titled.unique("text_key", keep="first", maintain_order=True)
    return [Text(*row) for row in distinct.select("text_key", "title", "text").iter_rows()]


class ExtractionCache:
    def __init__(self, brain: BrainFolder, recipe: Recipe, corpus: Corpus) -> None:
        self.store, self._brain, self._recipe, self._staging = ExtractionStore(brain), brain, recipe, corpus.staging
        self._outdated = corpus.outdated_recipes

    def with_recipes(self, sources: pl.DataFrame, chunks: pl.DataFrame, *, replace_stale: bool) -> pl.DataFrame:
        """The chunks, each with the `recipe_id` whose result it uses, or null if it is pending."""
        recipes = self._stored_recipes(chunks["text_key"], replace_stale)
        stored = pl.Series([recipes.get(key) for key in chunks["text_key"]], dtype=pl.String)
        is_record = pl.col("source_id").is_in(sources.filter(IS_RECORDS)["source_id"].implode())
        return chunks.with_columns(recipe_id=pl.when(is_record).then(pl.lit(NO_RECIPE)).otherwise(stored))

    def unanswered(self, texts: list[Text], *, replace_stale: bool) -> list[Text]:
        """The texts that the configured model has to be asked about."""
        used = self._stored_recipes((text.key for text in texts), replace_stale)
        stale = set(used.values()) - {self._recipe.id} if replace_stale else self._outdated
        return [text for text in texts if text.key not in used or used[text.key] in stale]

    def fill(self, due: list[Text], domain: Domain, llm: Llm, run_id: str, progress: Progress) -> Counter[str]:
        """Store each answer as it arrives, so that a kill loses none. Returns counts of the answers and their facts."""
        counts: Counter[str] = Counter()
        extractor = open_extractor(self._brain, domain, self._recipe, llm, progress)
        progress.start(f"Reading chunks with {self._recipe.model}", len(due))
        with self.store.kept_open(), llm.budget.ledger.kept_open():
            for found in extractor.extract(due):
                self.store.put(self._recipe, found, run_id, datetime.now(UTC).isoformat())
                progress.advance(len(found))
                for facts in found.values():
                    kept = len({node.ref for node in facts.nodes}) + len(facts.edges)
                    counts.update(answered=1, kept=kept, rejected=len(facts.rejects))
        return counts

    def _stored_recipes(self, keys: Iterable[str], replace_stale: bool) -> dict[str, str]:
        """The recipe for each text that has a stored result. A text keeps the one it had, unless outdated."""
        wanted = set(keys)
        by_recipe: dict[str, list[str]] = defaultdict(list)
        for key, recipe in self._staging.serving_recipes(list(wanted)).items():
            by_recipe[recipe].append(key)
        kept = {key: recipe for recipe, some in by_recipe.items() for key in self.store.held(recipe, some)}
        fresh = dict.fromkeys(self.store.held(self._recipe.id, wanted), self._recipe.id)
        staying = {} if replace_stale else {key: each for key, each in kept.items() if each not in self._outdated}
        return kept | fresh | staying
