"""A model behind any server that answers `/v1/embeddings`."""

from collections.abc import Sequence

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import ModelError
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.embedding.base import Batches, Embedder, Vectors
from brain_pipeline.models.llm import CallFailed, Endpoint, Llm, estimate_tokens
from brain_pipeline.models.llm.prompts import Size

PROVIDER = "openai/"
HEALTH_CHECK = ["health check"]


class ServerEmbedder(Embedder):
    is_portable = False  # Its key and its budget stay on this machine.

    def __init__(self, brain: BrainFolder, llm: Llm | None) -> None:
        """Without the `llm` of a command, whose caps then hold for all its calls, each call has caps of its own."""
        search = brain.config.search
        self._brain, self._llm, self.name = brain, llm, search.embedder
        self._endpoint = Endpoint(PROVIDER + self.name.removeprefix(PROVIDER), search.embedder_api_base)
        # Two servers may give one name to different models.
        self.id = f"embedding-{digest(self._endpoint.model, (search.embedder_api_base or '').rstrip('/'))[:16]}"

    def prepare(self, batches: Batches, progress: Progress) -> None:
        sizes = [Size(sum(map(estimate_tokens, batch)), 0) for batch in (HEALTH_CHECK, *batches)]
        self._client().budget.require_consent(self._endpoint.model, sizes)
        self._raw(HEALTH_CHECK)

    def plan(self, batches: Batches) -> None:
        self._client().plan_embeddings(self._endpoint, [HEALTH_CHECK, *batches])

    def _raw(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        try:
            return np.array(self._client().embed(self._endpoint, texts), np.float32)
        except (ModelError, CallFailed) as error:
            raise ModelError(
                f"the embedder {self.name} gave no vectors: {error} Its settings are search.embedder and "
                "search.embedder_api_base; `brain query --mode keyword` works without it."
            ) from error

    def _client(self) -> Llm:
        return self._llm or Llm(self._brain)
