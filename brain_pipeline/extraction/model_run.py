"""Has a recipe's model read some texts, and stores each result as it arrives, so that a kill loses none."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.fanout import batches
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.doubt import is_unsure, sure_relations
from brain_pipeline.extraction.extractors import llm_recipe
from brain_pipeline.extraction.llm.extractor import LlmExtractor
from brain_pipeline.extraction.local import LocalExtractor, local_recipe
from brain_pipeline.extraction.recipes import ExtractionStore, Extractor, Recipe, Result, Text
from brain_pipeline.models.llm import Llm, Prompt
from brain_pipeline.schema.documents import Chunk

TEXTS_PER_JUDGEMENT = 1000

Answers = dict[str, Result]
"""By the key of each text."""


@dataclass(frozen=True)
class ModelRun:
    brain: BrainFolder
    domain: Domain
    llm: Llm
    run_id: str
    progress: Progress
    statement_chances: Callable[[Sequence[Chunk]], list[list[float]]]
    """For each chunk, how likely each of its sentences is to state a decision or a task."""

    def read(self, recipe: Recipe, texts: Sequence[Text]) -> Iterator[Answers]:
        """A text that is never answered stays pending."""
        store = ExtractionStore(self.brain)
        with store.kept_open(), self.llm.budget.ledger.kept_open():
            for answers in self._hybrid(texts) if recipe.extractor == "hybrid" else self._extract(recipe, texts):
                store.put(recipe.id, answers)
                yield answers

    def prompts(self, recipe: Recipe, texts: Sequence[Text]) -> list[Prompt]:
        """What `read` would send for a paid recipe. For `hybrid`, the local models have to read the texts first."""
        paid = llm_recipe(self.brain, self.domain)
        if recipe.extractor == "hybrid":
            doubted = {key for _, unsure in self._judged(texts) for key in unsure}
            texts = self._unread(paid, [text for text in texts if text.key in doubted])
        return LlmExtractor(self.brain, self.domain, paid, self.llm).prompts(texts)

    def _extract(self, recipe: Recipe, texts: Sequence[Text]) -> Iterator[Answers]:
        if not texts:
            return
        extractor: Extractor = (
            LlmExtractor(self.brain, self.domain, recipe, self.llm)
            if recipe.is_paid
            else LocalExtractor(self.brain, self.domain, self.progress)
        )
        self.progress.start(f"Reading chunks with {recipe.model}", len(texts))
        for found in extractor.extract(texts):
            origin = recipe.model or "", recipe.prompt_version, self.run_id, datetime.now(UTC).isoformat()
            yield {key: Result(facts, *origin) for key, facts in found.items()}
            self.progress.advance(len(found))

    def _hybrid(self, texts: Sequence[Text]) -> Iterator[Answers]:
        """Copies of `local` and `llm` results. They are stored under those recipes too, so no switch pays twice."""
        paid, kept = llm_recipe(self.brain, self.domain), dict[str, Result]()

        def with_local(answers: Answers) -> Answers:
            return {key: replace(answer, local=kept[key]) for key, answer in answers.items()}

        for sure, unsure in self._judged(texts):
            kept |= {key: replace(local, facts=sure_relations(local.facts)) for key, local in unsure.items()}
            yield sure | with_local(ExtractionStore(self.brain).get(paid.id, unsure))
        yield from map(with_local, self.read(paid, self._unread(paid, [text for text in texts if text.key in kept])))

    def _judged(self, texts: Sequence[Text]) -> Iterator[tuple[Answers, Answers]]:
        """In batches: the local results that stand, and those that the local models are unsure of."""
        local, store = local_recipe(self.brain, self.domain), ExtractionStore(self.brain)
        bare = {text.bare.key: text.bare for text in texts}
        for _ in self.read(local, self._unread(local, list(bare.values()))):
            pass
        self.progress.start("Choosing chunks for the LLM", len(texts))
        for some in batches(texts, TEXTS_PER_JUDGEMENT):
            results, sure, unsure = store.get(local.id, (text.bare.key for text in some)), Answers(), Answers()
            chances = self.statement_chances([text.chunk for text in some if text.chunk])
            for text, of_statements in zip(some, chances, strict=True):
                result = results[text.bare.key]
                (unsure if is_unsure(text.text, result.facts, of_statements) else sure)[text.key] = result
            self.progress.advance(len(some))
            yield sure, unsure

    def _unread(self, recipe: Recipe, texts: Sequence[Text]) -> list[Text]:
        held = ExtractionStore(self.brain).held(recipe.id, (text.key for text in texts))
        return [text for text in texts if text.key not in held]
