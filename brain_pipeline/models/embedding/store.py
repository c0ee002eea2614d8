"""Vectors, kept by embedder and content, so that no text is embedded twice."""

from collections.abc import Mapping, Sequence

import numpy as np

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import ModelError
from brain_pipeline.core.fanout import batches, fan_out
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.embedding.base import Embedder, Vectors
from brain_pipeline.models.results import ResultStore

TEXTS_PER_BATCH = 32
STORED_TYPE = "<f2"
"""Half precision moves a cosine by less than 0.001."""


def passage_text(title: str, text: str) -> str:
    """What is embedded for a chunk, and stored under its `text_key`."""
    return text if text.startswith(title) else f"{title}. {text}"


class VectorStore:
    def __init__(self, brain: BrainFolder, embedder: Embedder) -> None:
        self._results, self._embedder = ResultStore(brain.cache / "embeddings.sqlite"), embedder

    def fill(self, texts: Mapping[str, str], progress: Progress | None = None) -> int:
        """Embed those of the texts, given by key, that have no vector yet, and return how many there were."""
        embedder, progress = self._embedder, progress or Progress()
        missing = sorted(texts.keys() - self._results.held(embedder.id, texts))
        if not missing:
            return 0
        embedder.check(progress)
        progress.start("Embedding", len(missing))

        def embed(keys: Sequence[str]) -> dict[str, bytes]:
            rows = embedder.embed([texts[key] for key in keys]).astype(STORED_TYPE)
            return {key: row.tobytes() for key, row in zip(keys, rows, strict=True)}

        for done in fan_out(embed, batches(missing, TEXTS_PER_BATCH), embedder.spread):
            self._results.put(embedder.id, done)
            progress.advance(len(done))
        return len(missing)

    def get(self, keys: Sequence[str]) -> Vectors:
        """One row per key, each of which has been filled."""
        if not keys:
            return np.zeros((0, 0), np.float32)
        stored = self._results.get(self._embedder.id, keys)
        if len(set(map(len, stored.values()))) > 1:
            raise ModelError(
                f"the embedder {self._embedder.name} has given vectors of two sizes, so it is not the model that it "
                f"was. Delete {self._results.path}, and compile again."
            )
        rows = np.frombuffer(b"".join(stored[key] for key in keys), STORED_TYPE)
        return rows.reshape(len(keys), -1).astype(np.float32)

    def vectors(self, texts: Mapping[str, str], progress: Progress | None = None) -> Vectors:
        """One row per text, in the mapping's order."""
        self.fill(texts, progress)
        return self.get(list(texts))
