"""The index as a whole, and its place in a brain."""

from dataclasses import dataclass
from pathlib import Path

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.hashing import code_version, digest
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.models.embedding import Embedder
from brain_pipeline.search.index.graph import Graph
from brain_pipeline.search.index.segment import Segment


@dataclass(frozen=True)
class Index:
    stamp: str
    """A digest of all that it was made from."""
    analysis: str
    """A digest of what decides a text's terms, its lines and their vectors."""
    unembedded: int
    """The passages that lack a vector because the embedder failed."""
    segment: Segment
    graph: Graph


def index_path(brain: BrainFolder) -> Path:
    return brain.state / "search.arrow"


def analysis_stamp(brain: BrainFolder, embedder: Embedder | None) -> str:
    code = code_version("core", "search/index", "extraction/lexicon", "extraction/outline.py", "sources/chunking.py")
    return digest(brain.config.brain.language, code, embedder and embedder.id)


def index_stamp(brain: BrainFolder, manifest: Manifest, embedder: Embedder | None) -> str:
    return digest(manifest.id, manifest.published_at.isoformat(), analysis_stamp(brain, embedder))
