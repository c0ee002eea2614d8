"""The scan: which sources exist now, and what their bytes are. A file is read only if its signature has changed."""

import os
import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.sections.brain import INBOX
from brain_pipeline.config.sections.sources import SourcesSection
from brain_pipeline.core.errors import SourceFolderError
from brain_pipeline.core.files import signature
from brain_pipeline.core.hashing import digest, digest_bytes, digest_file
from brain_pipeline.lake.receipts import read_note, write_note
from brain_pipeline.sources.archive import MB
from brain_pipeline.sources.downloads import NOTE, open_downloads
from brain_pipeline.sources.generated import GeneratedSource
from brain_pipeline.sources.parsers import Parsers
from brain_pipeline.sources.scanned import ScannedSource, cannot_open
from brain_pipeline.sources.walk import ListedFile, walk
from brain_pipeline.sources.zips import is_zip

# A second write within one tick of the file system's clock leaves the signature as it was; FAT's tick is 2 s.
CLOCK_TICK_NS = 2_000_000_000


@dataclass
class Scan:
    sources: dict[str, ScannedSource]
    _ledger: Path
    _saved: dict[str, list[str | None]] = field(repr=False)

    def fingerprint(self) -> str:
        versions = (f"{key}\0{found.version}{found.context}" for key, found in self.sources.items())
        return digest_bytes("\0".join(versions).encode())

    def save(self) -> None:
        """Remember signatures, and the day on which each version was first seen."""
        seen: dict[str, list[str | None]] = {
            key: [found.signature, found.version, found.day] for key, found in self.sources.items()
        }
        if seen != self._saved:
            write_note(self._ledger, seen)
            self._saved = seen


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def scan(
    brain: BrainFolder, parsers: Parsers, generated: Iterable[GeneratedSource], leaving: Collection[str] = ()
) -> Scan:
    """`leaving` are the locations of files that the compile itself is about to remove."""
    ledger = brain.state / "scan.json"
    known, day, settled_before = read_note(ledger), today(), time.time_ns() - CLOCK_TICK_NS
    settings = brain.config.sources
    files = _list_files(brain, leaving)
    found = [_examine(name, listed, parsers, settings, known, settled_before) for name, listed in files]
    found = open_downloads(found, brain, parsers, settled_before)
    found += map(_hold, generated)
    for source in found:
        _, version, first_seen = known.get(source.source_id, (None, None, None))
        source.day = first_seen if version == source.version else day
    return Scan(dict(sorted(((source.source_id, source) for source in found), key=lambda pair: pair[0])), ledger, known)


def glance(brain: BrainFolder, parsers: Parsers) -> tuple[str, int]:
    """Without opening a file: a digest that changes when any does, and at most how many bytes a scan would read."""
    known = read_note(brain.state / "scan.json")
    marks, unread_bytes = [], 0
    for folder, (path, _, status) in _list_files(brain):
        marks.append((folder, path, mark := None if isinstance(status, OSError) else signature(status)))
        if not isinstance(status, OSError) and known.get(f"{folder}/{path}", [None])[0] != mark:
            unread_bytes += status.st_size if parsers.for_path(path) or is_zip(path) else 0
    return digest(marks), unread_bytes


def distrust_signatures(brain: BrainFolder) -> None:
    """Have the next scan read every file. Windows and FAT keep no change time, so an edit can keep a signature."""
    (brain.state / NOTE).unlink(missing_ok=True)
    ledger = brain.state / "scan.json"
    if known := read_note(ledger):
        write_note(ledger, {key: [None, *rest] for key, (_, *rest) in known.items()})


def _list_files(brain: BrainFolder, leaving: Collection[str] = ()) -> Iterator[tuple[str, ListedFile]]:
    folders = brain.source_folders
    own = [brain.root, brain.wiki, brain.lake, brain.graph, brain.cache, brain.state]
    for name, root in folders.items():
        if root == brain.root / INBOX and not root.exists():
            continue  # Copying a brain with git or a sync tool drops its empty folders.
        try:
            yield from ((name, listed) for listed in walk(root, [*own, *folders.values()], folders.values(), leaving))
        except OSError as error:
            raise SourceFolderError(
                f"cannot list the source folder {root}: {error.strerror}. Nothing was changed. Bring it back, or "
                "take it out of brain.sources to drop its files."
            ) from error


def _examine(
    folder: str,
    listed: ListedFile,
    parsers: Parsers,
    settings: SourcesSection,
    known: dict[str, list[str]],
    settled_before: int,
) -> ScannedSource:
    # A name that is not valid UTF-8 cannot stand in a table as it is.
    path = listed.path if listed.path.isascii() else os.fsencode(listed.path).decode(errors="backslashreplace")
    found, status = ScannedSource(folder, path, location=listed.location), listed.status
    if isinstance(status, OSError):
        found.error = cannot_open(status)
        return found
    found.size_bytes = status.st_size
    if parsers.for_path(path) is None or found.size_bytes > settings.for_source(found.source_id).max_file_mb * MB:
        return found  # It will not be read, so its bytes do not matter.
    current, seen = signature(status), known.get(found.source_id)
    try:
        found.content_hash = seen[1] if seen and seen[0] == current else digest_file(listed.location)
    except OSError as error:
        found.error = cannot_open(error)
        return found
    if max(status.st_mtime_ns, status.st_ctime_ns) < settled_before:
        found.signature = current
    return found


def _hold(source: GeneratedSource) -> ScannedSource:
    data = source.text.encode(errors="replace")
    return ScannedSource(
        f"@{source.origin}", source.path, source.origin, None, source.text, len(data), digest_bytes(data)
    )
