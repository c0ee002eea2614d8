"""A vector for each passage. A local model's vector of a list is the sum of its lines', which search needs anyway."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.cluster import Cluster
from brain_pipeline.core.fanout import batches
from brain_pipeline.core.hashing import digest_bytes
from brain_pipeline.core.progress import Progress
from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.models.embedding.base import Embedder, Vectors
from brain_pipeline.models.embedding.local import LocalEmbedder
from brain_pipeline.models.embedding.sentences import MAX_LINE_CHARS, SENTENCE_STORE, Sentence
from brain_pipeline.models.embedding.store import STORED_TYPE, VectorStore

if TYPE_CHECKING:
    import polars as pl

FEWEST_ITEMS_OF_A_LIST = 2
LISTS_AT_ONCE = 1000

_ITEM = re.compile(r"(?m)^ *- ")
_LINE = re.compile(r"(?m)^ *(?:(?:-|\d+\.) +)?(\S.*)")


class Passage(NamedTuple):
    title: str
    text: str

    @property
    def whole(self) -> str:
        return self.text if self.text.startswith(self.title) else f"{self.title}. {self.text}"

    def lines(self) -> Iterator[Sentence]:
        """The title, and the lines as the search index cuts them."""
        content_hash = digest_bytes(self.text.encode())
        if not self.text.startswith(self.title):
            yield Sentence(content_hash, self.title)
        for line in _LINE.findall(self.text):
            (start, end), *others = split_sentences(line)
            for next_start, next_end in others:
                if next_end - start > MAX_LINE_CHARS:
                    yield Sentence(content_hash, line[start:end])
                    start = next_start
                end = next_end
            yield Sentence(content_hash, line[start:end])


def passage_texts(sources: "pl.DataFrame", chunks: "pl.DataFrame") -> dict[str, Passage]:
    """By `text_key`."""
    titled = chunks.select("source_id", "text_key", "text").join(sources.select("source_id", "title"), on="source_id")
    return {key: Passage(title, text) for _, key, text, title in titled.iter_rows()}


class PassageStore:
    def __init__(self, brain: BrainFolder, embedder: Embedder) -> None:
        self._is_local = isinstance(embedder, LocalEmbedder)
        self._whole, self._lines = VectorStore(brain, embedder), VectorStore(brain, embedder, SENTENCE_STORE)
        self._lists = VectorStore(brain, embedder, variant="+lists")

    def fill(
        self, passages: Mapping[str, Passage], progress: Progress | None = None, cluster: Cluster | None = None
    ) -> int:
        """Embed those of the passages, given by key, that have no vector yet, and return how many there were."""
        lists = {key for key, each in passages.items() if self._is_list(each)}
        due = {key: list(passages[key].lines()) for key in self._lists.lacking(lists)}
        self._lines.fill({line.key: line.text for lines in due.values() for line in lines}, progress, cluster)
        for keys in batches(list(due), LISTS_AT_ONCE):
            vectors = self._lines.get([line.key for key in keys for line in due[key]])
            parts = np.split(vectors, np.cumsum([len(due[key]) for key in keys])[:-1])
            self._lists.keep({key: _summed(due[key], part) for key, part in zip(keys, parts, strict=True)})
        others = {key: each.whole for key, each in passages.items() if key not in lists}
        return len(due) + self._whole.fill(others, progress, cluster)

    def plan(self, passages: Mapping[str, Passage]) -> None:
        """Add what `fill` would cost to a dry run's estimate."""
        self._whole.plan({key: each.whole for key, each in passages.items()})

    def get(self, keys: Sequence[str]) -> Vectors:
        """One row per key, of zeros if it has no vector. There are no columns if none has."""
        whole, lists = self._whole.get(keys), self._lists.get(keys)
        if not (whole.size and lists.size):
            return whole if whole.size else lists
        return np.where(lists.any(axis=1, keepdims=True), lists, whole)

    def _is_list(self, passage: Passage) -> bool:
        return self._is_local and len(_ITEM.findall(passage.text)) >= FEWEST_ITEMS_OF_A_LIST


def _summed(lines: Sequence[Sentence], vectors: Vectors) -> bytes:
    """A line weighs as many words as it has, as it would in one pass over them all."""
    total = (vectors * np.array([[len(line.text.split())] for line in lines], np.float32)).sum(axis=0)
    return bytes((total / max(float(np.linalg.norm(total)), 1e-12)).astype(STORED_TYPE).tobytes())
