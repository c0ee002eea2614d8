"""A source as the scan saw it: where its bytes are, and what decides its version."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from brain_pipeline.core.hashing import digest, digest_bytes
from brain_pipeline.sources.away import NotDownloaded, Unreachable
from brain_pipeline.sources.zips import ZipReader

FILE_ORIGIN = "file"


@dataclass(slots=True)
class ScannedSource:
    folder: str
    path: str
    origin: str = FILE_ORIGIN
    location: str | None = None
    content: bytes = b""
    """A generated source's."""
    size_bytes: int = 0
    content_hash: str | None = None
    error: str | None = None
    signature: str | None = None
    """Set only when it can be trusted to change with the bytes."""
    young_signature: str | None = None
    """That of a file written just before the scan. Reading the same bytes after `settles_at_ns` confirms it."""
    settles_at_ns: int = 0
    day: str = ""
    member: Sequence[str] = ()
    """Its names in the zip at `location`, if it lies in one."""
    export: str | None = None
    """The format that its folder gives it."""
    neighbours: Sequence["ScannedSource"] = ()
    """The files of its export that its parser needs."""
    needed_by: tuple[str, ...] = ()
    """If it is out of reach: the sources that have it as a neighbour."""
    missing: Sequence[str] = ()
    """The ids of the mails that it answers and that no other file gives."""
    skipped: str | None = None
    """Why it is not read, though a parser knows its ending."""
    unreachable: str | None = None
    """Why its bytes may be out of reach."""
    kept_version_id: str | None = None
    """Set if it is away: the version in the snapshot, which stays."""

    @property
    def source_id(self) -> str:
        return f"{self.folder}/{self.path}"

    @property
    def place(self) -> Unreachable:
        """It as a place that is out of reach."""
        return Unreachable(
            self.source_id.removesuffix("/"), str(self.location), str(self.unreachable), needed_by=self.needed_by
        )

    @property
    def version(self) -> str:
        return self.kept_version_id or self.content_hash or digest_bytes(f"{self.size_bytes} {self.error}".encode())

    @property
    def context(self) -> str:
        """A digest of what other files decide about how it is read. It is empty for most."""
        if not (self.export or self.neighbours or self.skipped or self.missing):
            return ""
        return digest(self.export, self.skipped, [(each.path, each.version) for each in self.neighbours], *self.missing)

    def read(self, zips: ZipReader) -> bytes:
        if self.location and self.member:
            return zips.read(self.location, self.member, self.size_bytes)
        return Path(self.location).read_bytes() if self.location else self.content


def cannot_open(error: OSError) -> str:
    if isinstance(error, NotDownloaded):
        return f"{error}. Download it, or list it in .brainignore."
    remedy = "Mend the link or remove it" if isinstance(error, FileNotFoundError) else "Check its permissions"
    return f"{error.strerror or error}. {remedy}, or list it in .brainignore."
