"""Turns texts into unit vectors, with a local model or a server. Importing this loads no numerical library."""

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.models.embedding.base import Embedder
from brain_pipeline.models.embedding.local import LocalEmbedder
from brain_pipeline.models.hub import ModelFiles

__all__ = ["Embedder", "configured_embedder"]


def configured_embedder(brain: BrainFolder) -> Embedder | None:
    """The brain's embedder, or None if vectors are switched off. No model is loaded until a text is embedded."""
    search = brain.config.search
    if search.embedder == "none":
        return None
    return LocalEmbedder(ModelFiles.named(search.embedder, brain.root, "set search.embedder to none"))
