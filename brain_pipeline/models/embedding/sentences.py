"""A vector for each sentence, shared by claims and search.

They come from the one English model that the heads were fitted on, whichever embedder the brain searches with.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.sections.search import ENGLISH_EMBEDDER
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.embedding.base import Vectors
from brain_pipeline.models.embedding.local import LocalEmbedder
from brain_pipeline.models.embedding.store import STORED_TYPE, VectorStore
from brain_pipeline.models.hub import ModelFiles

SENTENCE_MODEL = ENGLISH_EMBEDDER
SENTENCE_FILES = ModelFiles(SENTENCE_MODEL, None, "set search.embedder to none")
SENTENCE_STORE = "sentences.sqlite"
MAX_LINE_CHARS = 360
"""A longer paragraph or turn is cut between its sentences."""


class Sentence(NamedTuple):
    content_hash: str
    """That of its chunk. `gc` keeps the vector for as long as it keeps the chunk."""
    text: str

    @property
    def key(self) -> str:
        return f"{self.content_hash}#{digest(self.text)[:16]}"


def has_sentence_vectors(brain: BrainFolder) -> bool:
    """Whether the brain is in the model's language, and has not switched vectors off."""
    return brain.config.search.embedder != "none" and brain.config.brain.language.split("-")[0] == "en"


def sentence_vectors(brain: BrainFolder, sentences: Sequence[Sentence], progress: Progress | None = None) -> Vectors:
    """One unit vector per sentence, each computed once. Raises a `ModelError` if the model cannot be loaded."""
    store = VectorStore(brain, _embedder(), SENTENCE_STORE)
    store.fill({sentence.key: sentence.text for sentence in sentences}, progress, brain.config.compiler.workers)
    return store.get([sentence.key for sentence in sentences])


def unstored_vectors(texts: Sequence[str]) -> Vectors:
    """The very same vectors, for texts that stand in no chunk. There is at least one."""
    return _as_if_stored(_embedder(), texts)


def with_model(progress: Progress) -> Callable[[Sequence[str]], Vectors]:
    """`unstored_vectors`, with the model loaded, so that it goes along to a cluster's workers."""
    (embedder := _embedder()).prepare([], progress)
    return partial(_as_if_stored, embedder)


def _as_if_stored(embedder: LocalEmbedder, texts: Sequence[str]) -> Vectors:
    return embedder.embed(texts).astype(STORED_TYPE).astype("float32")


def _embedder() -> LocalEmbedder:
    return LocalEmbedder(SENTENCE_FILES)
