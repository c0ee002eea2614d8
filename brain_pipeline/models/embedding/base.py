"""What every embedder offers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from brain_pipeline.core.progress import Progress

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"
Batches = Sequence[Sequence[str]]


class Prefixes(NamedTuple):
    """What a model was trained to find before a question and before a passage."""

    question: str = ""
    passage: str = ""

    @classmethod
    def by_name(cls, model: str) -> "Prefixes":
        """The e5 models state theirs only in their documentation."""
        return cls("query: ", "passage: ") if re.search(r"\be5-(?:small|base|large)", model.lower()) else cls()


class Embedder(ABC):
    """Safe to share between threads."""

    name: str
    id: str
    """Vectors are stored under this, and those of two ids are never compared."""
    is_portable: bool
    """Whether it may be pickled, once prepared, and run on a cluster."""

    @abstractmethod
    def prepare(self, batches: Batches, progress: Progress) -> None:
        """Load or reach the model for this work, and raise a `ModelError` with the remedy if that fails."""

    @abstractmethod
    def plan(self, batches: Batches) -> None:
        """Add what this work would cost to a dry run's estimate."""

    @abstractmethod
    def _raw(self, texts: Sequence[str], is_question: bool) -> Vectors:
        """One row per text, of any length."""

    def embed(self, texts: Sequence[str], *, is_question: bool = False) -> Vectors:
        """One unit vector per text, of which there is at least one. The product of two is their cosine."""
        import numpy as np

        rows = self._raw(texts, is_question)
        units: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        return units.astype(np.float32)
