"""A model behind any server that answers `/v1/embeddings`."""

from collections.abc import Sequence

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.budget import count_tokens
from brain_pipeline.core.errors import ModelError
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.embedding.base import Batches, Embedder, Prefixes, Vectors
from brain_pipeline.models.llm import CallFailed, Endpoint, Llm, estimate_tokens
from brain_pipeline.models.llm.prompts import Size

PROVIDER = "openai/"
HEALTH_CHECK = ["health check"]
SPECIAL_TOKENS = 2


class ServerEmbedder(Embedder):
    is_portable = False  # Its key and its budget stay on this machine.

    def __init__(self, brain: BrainFolder, llm: Llm | None) -> None:
        """Without the `llm` of a command, whose caps then hold for all its calls, each call has caps of its own."""
        search = brain.config.search
        self._brain, self._llm, self.name = brain, llm, search.embedder
        self._endpoint = Endpoint(PROVIDER + self.name.removeprefix(PROVIDER), search.embedder_api_base)
        self._window, self._prefixes = search.embedder_window, Prefixes.by_name(self.name)
        # Two servers may give one name to different models.
        self.id = f"embedding-{digest(self._endpoint.model, (search.embedder_api_base or '').rstrip('/'))[:16]}"

    def prepare(self, batches: Batches, progress: Progress) -> None:
        sizes = [Size(sum(map(estimate_tokens, batch)), 0) for batch in (HEALTH_CHECK, *batches)]
        self._client().budget.require_consent(self._endpoint.model, sizes)
        self._raw(HEALTH_CHECK, is_question=False)

    def plan(self, batches: Batches) -> None:
        self._client().plan_embeddings(self._endpoint, [HEALTH_CHECK, *batches])

    def _raw(self, texts: Sequence[str], is_question: bool) -> Vectors:
        """A text that is longer than the window is sent in parts, whose vectors are added."""
        import numpy as np

        prefix = self._prefixes.question if is_question else self._prefixes.passage
        parts = [_parts(text, self._window - count_tokens(prefix) - SPECIAL_TOKENS) for text in texts]
        try:
            vectors = self._client().embed(self._endpoint, [prefix + part for own in parts for part in own])
        except (ModelError, CallFailed) as error:
            raise ModelError(
                f"the embedder {self.name} gave no vectors: {error} Its settings are search.embedder, "
                "search.embedder_api_base and search.embedder_window; `brain query --mode keyword` works without it."
            ) from error
        return np.add.reduceat(np.array(vectors, np.float32), np.cumsum([0, *map(len, parts[:-1])]))

    def _client(self) -> Llm:
        return self._llm or Llm(self._brain)


def _parts(text: str, tokens: int) -> list[str]:
    """Halved, at a space where there is one near, until each part fits."""
    if count_tokens(text) <= tokens:
        return [text]
    middle = len(text) // 2
    cut = text.rfind(" ", middle // 2, middle) + 1 or middle
    return [*_parts(text[:cut], tokens), *_parts(text[cut:], tokens)]
