"""Turns texts into unit vectors, with a local model or a server. Importing this loads no numerical library."""

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.models.embedding.base import Embedder
from brain_pipeline.models.embedding.local import LocalEmbedder
from brain_pipeline.models.embedding.server import PROVIDER, ServerEmbedder
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.models.llm import Llm

__all__ = ["Embedder", "configured_embedder"]


def configured_embedder(brain: BrainFolder, llm: Llm | None = None) -> Embedder | None:
    """The brain's embedder, or None if vectors are switched off. No model is loaded until a text is embedded.

    A server is called through `llm`, and so within its budget.
    """
    search = brain.config.search
    if search.embedder == "none":
        return None
    if search.embedder_api_base or search.embedder.startswith(PROVIDER):
        return ServerEmbedder(brain, llm)
    return LocalEmbedder(ModelFiles.named(search.embedder, brain.root, "set search.embedder to none"))
