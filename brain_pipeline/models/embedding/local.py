"""A sentence encoder that runs on this machine."""

import json
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from brain_pipeline.config.sections.search import ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.embedding.base import Batches, Embedder, Prefixes, Vectors
from brain_pipeline.models.hub import ModelFiles

VERSION = 1
"""Raise this when a text would get another vector."""
LAYOUT_VERSION = 1
"""Raise this when `_read_layout` would give another layout."""
PROMPT_KEYS = (("query",), ("passage", "document"))
POOLINGS = {"cls_token": "cls", "max_tokens": "max", "lasttoken": "lasttoken"}
"""By the flags of sentence-transformers. Without one, it is the mean."""


class Layout(NamedTuple):
    window: int
    """The tokens that the model was trained to read at once."""
    pooling: str = "mean"
    prefixes: Prefixes = Prefixes()
    onnx_file: str | None = None
    """A file that the repository ships, in place of a conversion."""


# Known in advance, so that loading these asks the hub for no optional file and works offline.
LAYOUTS = {ENGLISH_EMBEDDER: Layout(256, onnx_file="onnx/model_quantized.onnx"), MULTILINGUAL_EMBEDDER: Layout(128)}

_loading = threading.Lock()


class LocalEmbedder(Embedder):
    is_portable = True

    def __init__(self, files: ModelFiles) -> None:
        revision = files.revision
        versions = (VERSION,) if files.name in LAYOUTS else (VERSION, LAYOUT_VERSION)
        self.name, self.id = files.name, f"embedding-{digest(files.name, revision, *versions)[:16]}"
        self._model = _shared_model(files, revision)

    def prepare(self, batches: Batches, progress: Progress) -> None:
        self._model.load(progress)

    def plan(self, batches: Batches) -> None:
        """It costs nothing."""

    def _raw(self, texts: Sequence[str], is_question: bool) -> Vectors:
        import numpy as np

        self._model.load(Progress())
        return np.stack([self._model.vector(text, is_question) for text in texts])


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

    def vector(self, text: str, is_question: bool) -> Vectors:
        """A text that is longer than the window is read in equal parts, whose vectors are added."""
        import numpy as np

        opening, *tokens, closing = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        prefix = self._layout.prefixes.question if is_question else self._layout.prefixes.passage
        lead = [opening, *self._tokenizer.encode(prefix, add_special_tokens=False).ids]
        room = self._layout.window - len(lead) - 1
        parts = np.array_split(np.array(tokens, np.int64), max(1, -(-len(tokens) // room)))
        states = (self._encoder.run([*lead, *part.tolist(), closing]) for part in parts)
        total: Vectors = np.sum([self._pool(each) for each in states], axis=0)
        return total

    def _pool(self, states: Vectors) -> Vectors:
        if states.ndim == 1:
            return states
        ways = {"cls": states[0], "lasttoken": states[-1], "max": states.max(axis=0)}
        pooled: Vectors = ways.get(self._layout.pooling, states.mean(axis=0))
        return pooled


@lru_cache(maxsize=2)
def _shared_model(files: ModelFiles, revision: str) -> _Model:
    """Search, lint and memory share one copy of a model."""
    return _Model(files)


def _read_layout(files: ModelFiles) -> Layout:
    """From the files that sentence-transformers writes beside a model."""

    def settings(name: str) -> Any:
        return json.loads(path.read_bytes()) if (path := files.optional(name)) else {}

    pooling, prompts = settings("1_Pooling/config.json"), settings("config_sentence_transformers.json").get("prompts")
    flagged = (way for flag, way in POOLINGS.items() if pooling.get(f"pooling_mode_{flag}"))
    stated = Prefixes(*(next(filter(None, map((prompts or {}).get, keys)), "") for keys in PROMPT_KEYS))
    window = settings("sentence_bert_config.json").get("max_seq_length")
    shipped = files.optional("onnx/model_quantized.onnx", "onnx/model.onnx")
    # This one is fetched last: `optional` takes it as the sign that the others have been asked for.
    positions = min(settings("config.json").get("max_position_embeddings", 512), 512)
    return Layout(
        window=min(window or positions, positions),
        pooling=pooling.get("pooling_mode") or next(flagged, "mean"),
        prefixes=stated if any(stated) else Prefixes.by_name(files.name),
        onnx_file=f"onnx/{shipped.name}" if shipped else None,
    )
