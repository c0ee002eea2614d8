"""What every head's script needs: text cut as the product cuts it, and a way to save the result."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from safetensors.numpy import save_file

from brain_pipeline.models.heads import SETTINGS_KEY, head_file, load_head
from brain_pipeline.sources.chunking import Piece, chunk_blocks
from brain_pipeline.sources.parsers import SourceFile, markdown


def markdown_chunks(text: str) -> list[Piece]:
    return list(chunk_blocks(markdown.parse(SourceFile("note.md", text.encode(), "en")).blocks))


def save_head(name: str, weights: Mapping[str, ArrayLike], *, model: str, **settings: Any) -> None:
    """Write the head into the package, in half precision. `model` names the model on whose output it was fitted."""
    tensors = {key: np.ascontiguousarray(value, np.float16) for key, value in weights.items()}
    save_file(tensors, head_file(name), {SETTINGS_KEY: json.dumps({"model": model, **settings}, sort_keys=True)})
    head_file(name).chmod(0o644)
    load_head.cache_clear()
