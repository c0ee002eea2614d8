"""The scan: which sources exist now, and what their bytes are. A file is read only if its signature has changed."""

import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.sections.brain import INBOX
from brain_pipeline.config.sections.sources import SourcesSection
from brain_pipeline.core.errors import SourceFolderError
from brain_pipeline.core.files import signature
from brain_pipeline.core.hashing import digest, digest_bytes, digest_file
from brain_pipeline.lake.receipts import read_note, write_note
from brain_pipeline.schema.reports import Away
from brain_pipeline.sources.archive import MB
from brain_pipeline.sources.away import (
    CUT_TO_NOTHING,
    NotDownloaded,
    NotMounted,
    Unreachable,
    cause_of,
    held_sources,
    note_away,
    storable_path,
)
from brain_pipeline.sources.downloads import NOTE, listed_zips, open_downloads
from brain_pipeline.sources.generated import GeneratedSource
from brain_pipeline.sources.lfs import MAX_POINTER_BYTES, pointed_at
from brain_pipeline.sources.parsers import Parsers
from brain_pipeline.sources.scanned import ScannedSource, cannot_open
from brain_pipeline.sources.walk import ListedFile, walk
from brain_pipeline.sources.zips import is_zip

if TYPE_CHECKING:
    import polars as pl

# A second write within one tick of the file system's clock leaves the signature as it was; FAT's tick is 2 s.
CLOCK_TICK_NS = 2_000_000_000


@dataclass
class Scan:
    sources: dict[str, ScannedSource]
    unreachable: list[Unreachable]
    """The places that may hold sources of the snapshot, and cannot be read."""
    _brain: BrainFolder
    _saved: dict[str, list[str | None]] = field(repr=False)
    _mounts: set[str]
    away: list[Away] = field(default_factory=list)

    def keep(self, published: "pl.DataFrame") -> None:
        """Put back those of the snapshot's `sources` that are out of reach, and name the places that are away."""
        held = held_sources(published, self.unreachable)
        holding, self.away = set(held["place"]), []
        for place in sorted(self.unreachable):
            if place.is_missed or place.source_id in holding:
                self.away.append(Away(path=storable_path(place.location), cause=place.cause))
                for failed in (place.source_id, f"{place.source_id}/"):
                    self.sources.pop(failed, None)
        for row in held.iter_rows(named=True):
            described = {name: row[name] for name in ("folder", "path", "origin", "size_bytes", "content_hash")}
            kept = ScannedSource(**described, day=row["day"].isoformat(), kept_version_id=row["version_id"])
            self.sources[kept.source_id] = kept
        self.sources = dict(sorted(self.sources.items()))

    def fingerprint(self) -> str:
        versions = (f"{key}\0{found.version}{found.context}" for key, found in self.sources.items())
        return digest_bytes("\0".join(versions).encode())

    def save(self) -> None:
        """Remember signatures, the day on which each version was first seen, and what is away."""
        seen: dict[str, list[str | None]] = {
            key: [found.signature, found.version, found.day] for key, found in self.sources.items()
        }
        if seen != self._saved:
            write_note(self._brain.state / "scan.json", seen)
            self._saved = seen
        note_away(self._brain, self.away)
        if self._mounts != _known_mounts(self._brain):
            write_note(self._brain.state / "mounts.json", {"mounts": sorted(self._mounts)})


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def scan(
    brain: BrainFolder, parsers: Parsers, generated: Iterable[GeneratedSource], leaving: Collection[str] = ()
) -> Scan:
    """`leaving` are the locations of files that the compile itself is about to remove."""
    known, day, settled_before = read_note(brain.state / "scan.json"), today(), time.time_ns() - CLOCK_TICK_NS
    settings, mounts = brain.config.sources, _known_mounts(brain)
    found, unreachable = [], []
    for name, listed in _list_files(brain, leaving, mounts):
        if isinstance(listed.status, NotMounted):
            unreachable.append(
                Unreachable(f"{name}/{storable_path(listed.path[:-1])}", listed.location, str(listed.status))
            )
        else:
            found.append(_examine(name, listed, parsers, settings, known, settled_before))
    found = [*open_downloads(found, brain, parsers, settled_before), *map(_hold, generated)]
    synced = {job.folder_name for job in brain.config.sync.jobs}
    sources = {source.source_id: source for source in found}
    for source_id, source in sources.items():
        _, version, first_seen = known.get(source_id, (None, None, None))
        source.day = first_seen if version == source.version else day
        # A file that the last compile took as it is now has no content left to keep. That spares opening a table
        # for every empty note. A sync job's file is empty only if its original is.
        if source.unreachable and version != source.version:
            is_mirrored = source.folder in synced and source.unreachable == CUT_TO_NOTHING
            unreachable += [] if is_mirrored else [source.place]
    return Scan({key: sources[key] for key in sorted(sources)}, unreachable, brain, known, mounts)


def glance(brain: BrainFolder, parsers: Parsers) -> tuple[str, int]:
    """Without opening a file: a digest that changes when any does, and at most how many bytes a scan would read."""
    known = read_note(brain.state / "scan.json")
    marks, unread_bytes, zips = [], 0, listed_zips(brain)
    for folder, (path, _, status) in _list_files(brain):
        marks.append((folder, path, mark := None if isinstance(status, OSError) else signature(status)))
        if not isinstance(status, OSError) and known.get(f"{folder}/{path}", [None])[0] != mark:
            is_new_zip = is_zip(path) and f"{folder}/{path} {mark}" not in zips
            unread_bytes += status.st_size if parsers.for_path(path) or is_new_zip else 0
    return digest(marks), unread_bytes


def distrust_signatures(brain: BrainFolder) -> None:
    """Have the next scan read every file. Windows and FAT keep no change time, so an edit can keep a signature."""
    (brain.state / NOTE).unlink(missing_ok=True)
    ledger = brain.state / "scan.json"
    if known := read_note(ledger):
        write_note(ledger, {key: [None, *rest] for key, (_, *rest) in known.items()})


def _known_mounts(brain: BrainFolder) -> set[str]:
    return set(read_note(brain.state / "mounts.json").get("mounts", []))


def _list_files(
    brain: BrainFolder, leaving: Collection[str] = (), mounts: set[str] | None = None
) -> Iterator[tuple[str, ListedFile]]:
    folders = brain.source_folders
    own = [brain.root, brain.wiki, brain.lake, brain.graph, brain.cache, brain.state]
    for name, root in folders.items():
        if root == brain.root / INBOX and not root.exists():
            continue  # Copying a brain with git or a sync tool drops its empty folders.
        try:
            files = walk(root, [*own, *folders.values()], folders.values(), leaving, mounts)
            yield from ((name, listed) for listed in files)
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
    path = storable_path(listed.path)
    found, status = ScannedSource(folder, path, location=listed.location), listed.status
    if isinstance(status, OSError):
        is_unread = isinstance(status, NotDownloaded) and not (parsers.for_path(path) or is_zip(path))
        found.error, found.unreachable = None if is_unread else cannot_open(status), cause_of(status, listed.location)
        return found
    found.size_bytes = status.st_size
    source_id = found.source_id
    if parsers.for_path(path) is None or found.size_bytes > settings.for_source(source_id).max_file_mb * MB:
        return found  # It will not be read, so its bytes do not matter.
    current, seen = signature(status), known.get(source_id)
    try:
        if seen and seen[0] == current:
            found.content_hash = seen[1]
        elif found.size_bytes > MAX_POINTER_BYTES:
            found.content_hash = digest_file(listed.location)
        elif pointed_at(content := Path(listed.location).read_bytes()):
            found.unreachable = "it is only a Git LFS pointer"
            found.error = f"{found.unreachable}. Run `git lfs pull` in its repository, or list it in .brainignore."
            return found
        else:
            found.content_hash = digest_bytes(content)
    except OSError as error:
        found.error, found.unreachable = cannot_open(error), cause_of(error, listed.location)
        return found
    if not found.size_bytes:
        found.unreachable = CUT_TO_NOTHING
    if (changed_ns := max(status.st_mtime_ns, status.st_ctime_ns)) < settled_before:
        found.signature = current
    else:
        found.young_signature, found.settles_at_ns = current, changed_ns + CLOCK_TICK_NS
    return found


def _hold(source: GeneratedSource) -> ScannedSource:
    data = source.content
    return ScannedSource(f"@{source.origin}", source.path, source.origin, None, data, len(data), digest_bytes(data))
