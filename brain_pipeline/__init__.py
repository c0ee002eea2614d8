"""Compiles documents into a cited knowledge graph, an Obsidian wiki and a lint report.

`Brain` is the public API. It is loaded on first use, so that a worker process imports only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from brain_pipeline.core.errors import BrainError, NotCompiledError, NotFoundError, UsageError
from brain_pipeline.core.layout import import_path
from brain_pipeline.core.offline import keep_libraries_offline
from brain_pipeline.core.progress import Progress

if TYPE_CHECKING:
    from brain_pipeline.api.brain import Brain
    from brain_pipeline.schema.traversal import UnknownEntity

__all__ = ["Brain", "BrainError", "NotCompiledError", "NotFoundError", "Progress", "UnknownEntity", "UsageError"]

__path__ = import_path()
keep_libraries_offline()


def __getattr__(name: str) -> Any:
    if name == "Brain":
        return import_module("brain_pipeline.api.brain").Brain
    if name == "UnknownEntity":
        return import_module("brain_pipeline.schema.traversal").UnknownEntity
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
