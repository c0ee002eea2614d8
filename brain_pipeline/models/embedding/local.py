"""A sentence encoder that runs on this machine."""

import json
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from brain_pipeline.config.sections.search import ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.embedding.base import Batches, Embedder, Vectors
from brain_pipeline.models.hub import ModelFiles

VERSION = 1
"""Raise this when a text would get another vector."""


class Layout(NamedTuple):
    window: int
    """The tokens that the model was trained to read at once."""
    pools_first_token: bool = False
    onnx_file: str | None = None
    """A file that the repository ships, in place of a conversion."""


# Known in advance, so that loading these asks the hub for no optional file and works offline.
LAYOUTS = {ENGLISH_EMBEDDER: Layout(256, onnx_file="onnx/model_quantized.onnx"), MULTILINGUAL_EMBEDDER: Layout(128)}

_loading = threading.Lock()


class LocalEmbedder(Embedder):
    is_portable = True

    def __init__(self, files: ModelFiles) -> None:
        revision = files.revision
        self.name, self.id = files.name, f"embedding-{digest(files.name, revision, VERSION)[:16]}"
        self._model = _shared_model(files, revision)

    def prepare(self, batches: Batches, progress: Progress) -> None:
        self._model.load(progress)

    def plan(self, batches: Batches) -> None:
        """It costs nothing."""

    def _raw(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        self._model.load(Progress())
        return np.stack([self._model.vector(text) for text in texts])


class _Model:
    def __init__(self, files: ModelFiles) -> None:
        self._files, self._is_loaded = files, False

    def load(self, progress: Progress) -> None:
        from brain_pipeline.models.runtime import Encoder, load_tokenizer

        if self._is_loaded:
            return
        with _loading:
            if not self._is_loaded:
                files = self._files
                self._layout = layout = LAYOUTS.get(files.name) or _read_layout(files)
                shipped = layout.onnx_file
                onnx_file = files.require(shipped, progress=progress) if shipped else files.onnx(progress)
                self._encoder, self._tokenizer = Encoder(files, onnx_file), load_tokenizer(files)
                self._is_loaded = True

    def vector(self, text: str) -> Vectors:
        """A text that is longer than the window is read in equal parts, whose vectors are added."""
        import numpy as np

        opening, *tokens, closing = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        parts = np.array_split(np.array(tokens, np.int64), max(1, -(-len(tokens) // (self._layout.window - 2))))
        states = (self._encoder.run([opening, *part.tolist(), closing]) for part in parts)
        total: Vectors = np.sum([self._pool(each) for each in states], axis=0)
        return total

    def _pool(self, states: Vectors) -> Vectors:
        if states.ndim == 1:
            return states
        pooled: Vectors = states[0] if self._layout.pools_first_token else states.mean(axis=0)
        return pooled


@lru_cache(maxsize=2)
def _shared_model(files: ModelFiles, revision: str) -> _Model:
    """Search, lint and memory share one copy of a model."""
    return _Model(files)


def _read_layout(files: ModelFiles) -> Layout:
    """From the files that sentence-transformers writes beside a model."""

    def settings(name: str) -> Any:
        return json.loads(path.read_bytes()) if (path := files.find(name)) else {}

    positions = min(settings("config.json").get("max_position_embeddings", 512), 512)
    shipped = ("onnx/model_quantized.onnx", "onnx/model.onnx")
    return Layout(
        window=min(settings("sentence_bert_config.json").get("max_seq_length") or positions, positions),
        pools_first_token=settings("1_Pooling/config.json").get("pooling_mode_cls_token", False),
        onnx_file=f"onnx/{path.name}" if (path := files.find(*shipped)) else None,
    )
