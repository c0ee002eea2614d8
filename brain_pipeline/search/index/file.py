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
    snapshot_id: str
    stamp: str
    """A digest of all that it was made from."""
    unembedded: int
    """The passages that lack a vector because the embedder failed."""
    segment: Segment
    graph: Graph


def index_path(brain: BrainFolder) -> Path:
    return brain.state / "search.arrow"


def index_stamp(brain: BrainFolder, manifest: Manifest, embedder: Embedder | None) -> str:
    code = code_version("core", "search/index", "extraction/lexicon", "extraction/outline.py", "sources/chunking.py")
    made_with = brain.config.brain.language, code, embedder and embedder.id
    return digest(manifest.id, manifest.published_at.isoformat(), made_with)
