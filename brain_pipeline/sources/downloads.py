"""The scan's second step: each zip gives way to the files in it, and the files of exports get their places.

What was found in a zip is noted under its signature, and what was found in a file under its digest, so a scan that
meets nothing new opens nothing.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.core.files import signature
from brain_pipeline.core.hashing import code_version, digest
from brain_pipeline.lake.receipts import read_note, write_note
from brain_pipeline.sources.away import CUT_TO_NOTHING, cause_of
from brain_pipeline.sources.exports import Survey, place_files
from brain_pipeline.sources.ignore_rules import inherited_rules
from brain_pipeline.sources.parsers import Parsers
from brain_pipeline.sources.scanned import ScannedSource, cannot_open
from brain_pipeline.sources.walk import is_passed_over
from brain_pipeline.sources.zips import Member, ZipReader, is_zip, list_members

NOTE = "downloads.json"

_IN_A_ZIP = re.compile(r"(?P<folder>(?:[^/]*/)*?)(?P<name>[^/]*)\.zip/(?P<path>.*)", re.IGNORECASE)


def open_downloads(
    files: Iterable[ScannedSource], brain: BrainFolder, parsers: Parsers, settled_before: int
) -> list[ScannedSource]:
    """A zip that was changed after `settled_before` may change again and keep its signature."""
    findings = _Findings(brain, parsers, settled_before)
    folders: dict[str, dict[str, ScannedSource]] = defaultdict(dict)
    for file in files:
        is_folder = is_zip(file.path) and not file.error and parsers.for_path(file.path) is None
        folders[file.folder].update((each.path, each) for each in (findings.members(file) if is_folder else [file]))
    with closing(ZipReader()) as zips:
        for sources in folders.values():
            placed = place_files(sources, partial(findings.survey, sources, zips))
            needed = {path: replace(sources[path]) for each in placed.values() for path in each.neighbours}
            for path, place in placed.items():
                found = sources[path]
                found.export, found.skipped, found.missing = place.format, place.skipped, place.missing
                for other in place.neighbours:
                    if sources[other].unreachable:
                        sources[other].needed_by += (found.source_id,)
                found.neighbours = [needed[other] for other in place.neighbours if needed[other].content_hash]
            for found in sources.values():
                if found.member and (copy := _unpacked_copy(found, sources)):
                    found.skipped = f"it is also unpacked as {copy}, which is read."
    findings.save()
    return [found for sources in folders.values() for found in sources.values()]


def _unpacked_copy(member: ScannedSource, sources: dict[str, ScannedSource]) -> str | None:
    """A zip unpacks into a folder of its name, or straight into its own."""
    found = _IN_A_ZIP.fullmatch(member.path)
    if not found or not member.content_hash:
        return None
    for path in (f"{found['folder']}{found['name']}/{found['path']}", found["folder"] + found["path"]):
        copy = sources.get(path)
        if copy and not copy.member and copy.content_hash == member.content_hash:
            return path
    return None


def listed_zips(brain: BrainFolder) -> Collection[str]:
    """Holds the id and the signature, with a space between, of each zip that a scan would not open."""
    return next(iter(read_note(brain.state / NOTE).values()), ())


class _Findings:
    def __init__(self, brain: BrainFolder, parsers: Parsers, settled_before: int) -> None:
        self._brain, self._parsers, self._settled_before = brain, parsers, settled_before
        self._stamp = digest(code_version("sources"), brain.config.sources.model_dump(), parsers.endings)
        note = read_note(brain.state / NOTE)
        self._before: dict[str, Any] = note.get(self._stamp, {})
        self._now: dict[str, Any] = {}

    def members(self, file: ScannedSource) -> Iterator[ScannedSource]:
        """Or the zip itself with its error, if it cannot be opened."""
        try:
            listing = self._listing(file)
        except OSError as error:
            listing, file.unreachable = cannot_open(error), cause_of(error, str(file.location))
        if isinstance(listing, str):
            yield replace(
                file, error=listing, unreachable=file.unreachable or (None if file.size_bytes else CUT_TO_NOTHING)
            )
            return
        folders = self._brain.source_folders
        rules = inherited_rules(folders[file.folder] / file.path, folders.values())
        for path, names, size, content_hash, damage in listing:
            if not is_passed_over(path, rules):
                inside = replace(file, path=f"{file.path}/{path}", member=names)
                yield replace(inside, size_bytes=size, content_hash=content_hash, error=damage)

    def survey(
        self, sources: dict[str, ScannedSource], zips: ZipReader, path: str, look: Callable[[str, bytes], Survey]
    ) -> Survey:
        found = sources[path]
        key = f"{look.__name__} {found.content_hash}"
        if not found.content_hash:
            return Survey(None, [], [])
        if key not in self._now:
            try:
                self._now[key] = self._before.get(key) or look(path, found.read(zips))
            except (OSError, UnreadableSource):  # The reader will meet the same error, and report it.
                return Survey(None, [], [])
        return Survey(*self._now[key])

    def save(self) -> None:
        if self._now.keys() != self._before.keys():
            write_note(self._brain.state / NOTE, {self._stamp: self._now})

    def _listing(self, file: ScannedSource) -> list[Member] | str:
        assert file.location
        status = os.stat(file.location)
        key = f"{file.source_id} {signature(status)}"
        listing: list[Member] | str | None = self._before.get(key)
        if listing is None:
            settings = self._brain.config.sources.for_source(file.source_id)
            try:
                listing = list_members(file.location, settings, lambda path: bool(self._parsers.for_path(path)))
            except UnreadableSource as error:
                listing = str(error)
        if max(status.st_mtime_ns, status.st_ctime_ns) < self._settled_before:
            self._now[key] = listing
        return listing
