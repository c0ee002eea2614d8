"""A published snapshot with all that its readers need, and what a projection of it reports."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.store import Lake

if TYPE_CHECKING:
    from brain_pipeline.lake.delta import Delta
    from brain_pipeline.lake.tables import Frames
    from brain_pipeline.models.llm import Llm


@dataclass(frozen=True)
class Snapshot:
    brain: BrainFolder
    domain: Domain
    manifest: Manifest
    tables: "Frames"
    llm: "Llm | None" = None
    """The client of the run that is under way, so that a projection's calls count against its budget."""
    delta: "Delta | None" = None
    """What has changed since the snapshot that a projection shows. None if the projection has to be made whole."""
    wiki_files: dict[str, str] | None = None
    """The signatures of the wiki's pages as that run found them, kept current by the wiki's projection."""
    untouchable_pages: frozenset[str] = frozenset()
    """The wiki's pages and folders that are out of reach, and so are not written."""
    forgotten: frozenset[str] = frozenset()
    """The sources that were forgotten since it was built. `tables` leaves them out, and its files do not."""

    def files(self, table: str) -> list[Path]:
        return Lake(self.brain.lake).paths(self.manifest, table)


@dataclass
class ProjectionResult:
    """What a projection did."""

    files: list[Path | str] = field(default_factory=list)
    """While none of these changes, the projection is up to date."""
    counts: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    listing: str | None = None
    """For the wiki, whose files are many: a digest of their signatures."""
