"""Vectors, kept by embedder and content, so that no text is embedded twice."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.cluster import Cluster
from brain_pipeline.core.errors import ModelError
from brain_pipeline.core.fanout import Parallelism, batches, fan_out
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.embedding.base import Embedder, Vectors
from brain_pipeline.models.results import ResultStore

TEXTS_PER_BATCH = 32
STORED_TYPE = "<f2"
"""Half precision moves a cosine by less than 0.001."""


def embedded(embedder: Embedder, texts: Mapping[str, str]) -> dict[str, bytes]:
    distinct = list(dict.fromkeys(texts.values()))
    rows = dict(zip(distinct, embedder.embed(distinct).astype(STORED_TYPE), strict=True))
    return {key: rows[text].tobytes() for key, text in texts.items()}


class VectorStore:
    def __init__(
        self, brain: BrainFolder, embedder: Embedder, file: str = "embeddings.sqlite", variant: str = ""
    ) -> None:
        """`variant` keeps apart the vectors that were made from the embedder's in another way."""
        self._id = embedder.id + variant
        self._results, self._embedder = ResultStore(brain.cache / file), embedder

    def fill(self, texts: Mapping[str, str], progress: Progress | None = None, cluster: Cluster | None = None) -> int:
        """Embed those of the texts, given by key, that have no vector yet, and return how many there were."""
        embedder, progress = self._embedder, progress or Progress()
        if not (missing := self._missing(texts)):
            return 0
        embedder.prepare(batches([texts[key] for key in missing], TEXTS_PER_BATCH), progress)
        progress.start("Embedding", len(missing))
        tasks = [{key: texts[key] for key in keys} for keys in batches(missing, TEXTS_PER_BATCH)]
        kept: Iterator[int]
        if cluster and embedder.is_portable:
            kept = map(self.keep, fan_out(partial(embedded, embedder), tasks, cluster))
        else:  # Each thread stores its own, so that a failed call loses none that was paid for beside it.
            kept = fan_out(lambda task: self.keep(embedded(embedder, task)), tasks, Parallelism.THREADS)
        with self._results.kept_open():
            for count in kept:
                progress.advance(count)
        return len(missing)

    def plan(self, texts: Mapping[str, str]) -> None:
        """Add what `fill` would cost to a dry run's estimate."""
        if missing := self._missing(texts):
            self._embedder.plan(batches([texts[key] for key in missing], TEXTS_PER_BATCH))

    def get(self, keys: Sequence[str]) -> Vectors:
        """One row per key, of zeros if it has no vector. There are no columns if none has."""
        if not (stored := self._results.get(self._id, keys)):
            return np.zeros((len(keys), 0), np.float32)
        if len(set(map(len, stored.values()))) > 1:
            raise ModelError(
                f"the embedder {self._embedder.name} has given vectors of two sizes, so it is not the model that it "
                f"was. Delete {self._results.path}, and compile again."
            )
        zeros = bytes(len(next(iter(stored.values()))))
        rows = np.frombuffer(b"".join(stored.get(key, zeros) for key in keys), STORED_TYPE)
        return rows.reshape(len(keys), -1).astype(np.float32)

    def vectors(self, texts: Mapping[str, str], progress: Progress | None = None) -> Vectors:
        """One row per text, in the mapping's order."""
        self.fill(texts, progress)
        return self.get(list(texts))

    def keep(self, vectors: dict[str, bytes]) -> int:
        self._results.put(self._id, vectors)
        return len(vectors)

    def lacking(self, keys: Collection[str]) -> set[str]:
        return set(keys) - self._results.held(self._id, keys)

    def _missing(self, texts: Mapping[str, str]) -> list[str]:
        """In the order of the texts, so that one which stands under many keys is embedded once in a batch."""
        return sorted(self.lacking(texts), key=lambda key: (texts[key], key))
