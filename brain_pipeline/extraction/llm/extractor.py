"""Packs chunks into calls, and halves a pack that fails until the chunk at fault stands alone."""

from collections.abc import Iterator, Sequence

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.llm.grounding import ground
from brain_pipeline.extraction.llm.prompt import instructions, passages, reply_schema
from brain_pipeline.extraction.llm.reply import read_reply
from brain_pipeline.extraction.recipes import Recipe, Text
from brain_pipeline.models.llm import CallFailed, Llm, Prompt, estimate_tokens
from brain_pipeline.models.results import ResultStore
from brain_pipeline.schema.facts import Facts

Pack = tuple[Text, ...]

REPLY_TOKENS_PER_TEXT_TOKEN = 1.5
"""For the first estimate. A capable model's replies had 0.9 on minutes, and 2.1 on an encyclopedia's dense prose."""
ATTEMPTS_ALONE = 2


class LlmExtractor:
    def __init__(self, brain: BrainFolder, domain: Domain, recipe: Recipe, llm: Llm) -> None:
        self._domain, self._recipe, self._llm = domain, recipe, llm
        self._instructions, self._schema = instructions(brain, domain), reply_schema(domain)
        self._pack_tokens, self._language = brain.config.compiler.llm_pack_tokens, brain.config.brain.language
        self._date_order = brain.config.sources.date_order
        self._failures = ResultStore(brain.state / "llm_failures.sqlite")

    def prompts(self, texts: Sequence[Text]) -> list[Prompt]:
        """What `extract` sends if no call fails."""
        return list(map(self._prompt, self.packs(texts)))

    def extract(self, texts: Sequence[Text]) -> Iterator[dict[str, Facts]]:
        packs = self.packs(texts)
        self._llm.require_consent(list(map(self._prompt, packs)))
        for pack, found in self._llm.each(self._ask, packs, split=_halves):
            if isinstance(found, CallFailed):
                self._failures.put(self._recipe.id, {text.key: found.outcome.encode() for text in pack})
            else:
                yield found

    def _ask(self, pack: Pack) -> dict[str, Facts]:
        # For a pack of several, halving it is the retry.
        claims = self._llm.send(self._prompt(pack), read_reply, attempts=ATTEMPTS_ALONE if len(pack) == 1 else 1)
        return ground(claims, pack, self._domain, self._language, self._date_order)

    def _prompt(self, pack: Pack) -> Prompt:
        text = passages(pack)
        expected = round(estimate_tokens(text) * REPLY_TOKENS_PER_TEXT_TOKEN)
        return Prompt(
            "extraction", self._instructions, text, self._schema, expected, version=self._recipe.prompt_version
        )

    def packs(self, texts: Sequence[Text]) -> list[Pack]:
        """In reading order. Chunks that failed in an earlier run go alone and last, so they hold up no other."""
        failed = self._failures.held(self._recipe.id, (text.key for text in texts))
        packs: list[Pack] = []
        room = 0
        for text in (text for text in texts if text.key not in failed):
            size = estimate_tokens(text.title + text.text)
            if size > room or not packs:
                packs.append(())
                room = self._pack_tokens
            packs[-1] += (text,)
            room -= size
        return packs + [(text,) for text in texts if text.key in failed]


def _halves(pack: Pack) -> list[Pack]:
    middle = len(pack) // 2
    return [pack[:middle], pack[middle:]] if middle else []
