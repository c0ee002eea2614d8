"""Reads scanned sources into rows of `sources` and `chunks`. It runs in worker processes, so it keeps no state."""

import json
import math
import os
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from brain_pipeline.config.sections.sources import SourcesSection
from brain_pipeline.core.child_process import ChildProcess, Interrupted, TimedOut
from brain_pipeline.core.errors import BrainError, UnreadableSource, describe
from brain_pipeline.core.hashing import digest, digest_bytes
from brain_pipeline.schema.documents import Parsed
from brain_pipeline.sources.archive import MB, too_large
from brain_pipeline.sources.away import cause_of
from brain_pipeline.sources.chunking import chunk_blocks
from brain_pipeline.sources.parsers import IMAGE, WITH_PICTURES, Parser, Parsers, SourceFile
from brain_pipeline.sources.parsers.frontmatter import day_in
from brain_pipeline.sources.pictures import TURN_OCR_ON, NoText, Ocr, OcrWanted, Picture
from brain_pipeline.sources.scanned import FILE_ORIGIN, ScannedSource, cannot_open
from brain_pipeline.sources.wiki_copies import ONLY_GENERATED, PARTLY_GENERATED, persons_part
from brain_pipeline.sources.zips import ZipReader

Row = dict[str, Any]
Loaded = Sequence[tuple[ScannedSource, bytes, Mapping[str, bytes]]]
"""Sources with their bytes, and with those of the neighbours that they need."""

ISOLATED_BYTES = MB
"""Any parser may be slow over a larger file, so the time limit applies."""
TIMED_BYTES = 50 * MB
"""A file is given the time limit once for each such part of it."""

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class Waiting(NamedTuple):
    """A source that has no rows until OCR has read some pictures."""

    found: ScannedSource
    pictures: list[Picture]


@dataclass
class SourceRows:
    sources: list[Row] = field(default_factory=list)
    chunks: list[Row] = field(default_factory=list)
    found: list[ScannedSource] = field(default_factory=list)
    """Each source as it was when it was read, which may be later than the scan."""
    interrupted: list[str] = field(default_factory=list)
    """The versions over which a parser hung or crashed."""
    waiting: list[Waiting] = field(default_factory=list)


@dataclass(frozen=True)
class Reader:
    parsers: Parsers
    language: str
    stamp: str
    """A digest of all but the bytes that decides the result."""
    settings: SourcesSection = field(default_factory=SourcesSection)
    last_tries: frozenset[str] = frozenset()
    """The versions that are not tried again if their parser hangs or crashes."""
    timezone: str = "UTC"
    ocr: str | None = None
    """The recipe of OCR, if that is on."""
    recognised: Mapping[str, bytes] | None = None
    """Its results, once it has run."""

    def version_id(self, found: ScannedSource) -> str:
        if found.kept_version_id:
            return found.kept_version_id
        parser = self.parsers.for_path(found.path) if self.ocr else None
        context = [found.context, self.ocr] if parser and parser.format in WITH_PICTURES else found.context
        return f"{found.version}-{(digest(self.stamp, context) if context else self.stamp)[:12]}"

    def read(self, batch: Sequence[ScannedSource]) -> SourceRows:
        return self.parse(self.load(batch))

    def load(self, batch: Sequence[ScannedSource]) -> Loaded:
        (loaded,) = self.load_each([batch])
        return loaded

    def load_each(self, batches: Iterable[Sequence[ScannedSource]]) -> Iterator[Loaded]:
        """The one part that needs the disk. A source that will not be parsed is given no bytes."""
        with closing(ZipReader()) as zips:
            for batch in batches:
                shared: dict[str, bytes] = {}
                yield [
                    (found, _bytes_of(found, zips), _neighbours_of(found, zips, shared))
                    if self._is_parsed(found)
                    else (found, b"", {})
                    for found in batch
                ]

    def parse(self, batch: Loaded) -> SourceRows:
        with ChildProcess() as child:
            return self._read(batch, child)

    def parse_after_ocr(self, task: tuple[Loaded, Mapping[str, bytes]]) -> SourceRows:
        return replace(self, recognised=task[1]).parse(task[0])

    def _is_parsed(self, found: ScannedSource) -> bool:
        is_small = found.size_bytes <= self.settings.for_source(found.source_id).max_file_mb * MB
        return is_small and not (found.error or found.skipped) and self.parsers.for_path(found.path) is not None

    def _read(self, batch: Loaded, child: ChildProcess) -> SourceRows:
        result = SourceRows(found=[found for found, *_ in batch])
        for found, data, neighbours in batch:
            parser = None if found.skipped else self.parsers.for_file(found.path, data, found.export)
            parsed, outcome = Parsed([]), {"status": "ok"}
            may_be_page = parser and found.origin == FILE_ORIGIN and parser.format in ("markdown", "text", "logseq")
            added = persons_part(data) if may_be_page else None
            if parser is None and not found.error:
                outcome = {"status": "skipped", "error": found.skipped or _no_parser(found.path)}
            elif added == b"":
                outcome = {"status": "skipped", "error": ONLY_GENERATED}
            else:
                try:
                    parsed = self._parse(found, added or data, neighbours, parser, child)
                    parsed.warnings += [PARTLY_GENERATED] if added else []
                except OcrWanted as wanted:
                    if self.recognised is None:
                        result.waiting.append(Waiting(found, wanted.args[0]))
                        continue
                    result.interrupted.append(self.version_id(found))
                    outcome = {"status": "failed", "error": self._interrupted(found, wanted)}
                except Interrupted as error:
                    result.interrupted.append(self.version_id(found))
                    outcome = {"status": "failed", "error": self._interrupted(found, error)}
                except UnreadableSource as error:
                    outcome = {"status": "skipped" if isinstance(error, NoText) else "failed", "error": str(error)}
            source = self._source_row(found, parser, parsed) | outcome
            result.sources.append(source)
            result.chunks += _chunk_rows(found.source_id, source["title"], source["stated_on"], parsed)
        return result

    def _parse(
        self,
        found: ScannedSource,
        data: bytes,
        neighbours: Mapping[str, bytes],
        parser: Parser | None,
        child: ChildProcess,
    ) -> Parsed:
        if parser is None or found.error:
            raise UnreadableSource(found.error)
        settings = self.settings.for_source(found.source_id)
        if found.size_bytes > settings.max_file_mb * MB:
            raise too_large(found.size_bytes, "it has", "max_file_mb", settings)
        file = SourceFile(
            found.path, data, self.language, settings, self.timezone, neighbours, missing=frozenset(found.missing)
        )
        file = replace(file, ocr=Ocr(self.recognised or {})) if self.ocr else file
        if parser.isolated or (len(data) > ISOLATED_BYTES and parser != IMAGE):
            return child.call(self._seconds_for(found), _parse_safely, parser, file)
        return _parse_safely(parser, file)

    def _seconds_for(self, found: ScannedSource) -> int:
        parts = max(1, math.ceil(found.size_bytes / TIMED_BYTES))
        return parts * self.settings.for_source(found.source_id).timeout_seconds

    def _interrupted(self, found: ScannedSource, error: Interrupted | OcrWanted) -> str:
        """A busy machine may be to blame, so the source is given a version that no scan will find."""
        message = "its parser crashed or ran out of memory. Save it again, or list it in .brainignore."
        if isinstance(error, OcrWanted):
            message = (
                "OCR crashed, ran out of memory or took longer than sources.timeout_seconds over one of its pages. "
                "Save it again, or list it in .brainignore."
            )
        if isinstance(error, TimedOut):
            seconds = self._seconds_for(found)
            message = (
                f"reading it took longer than the time limit of {seconds} s. Split it, raise sources.timeout_seconds, "
                "or list it in .brainignore."
            )
        if self.version_id(found) in self.last_tries:
            return message
        found.error, found.content_hash, found.signature = f"{message} The next compile tries again.", None, None
        return found.error

    def _source_row(self, found: ScannedSource, parser: Parser | None, parsed: Parsed) -> Row:
        name = PurePosixPath(found.path).stem
        return {
            "source_id": found.source_id,
            "folder": found.folder,
            "path": found.path,
            "origin": found.origin,
            "title": " ".join((parsed.title or "").split()) or name,
            "format": parser and parser.format,
            "content_hash": found.content_hash,
            "size_bytes": found.size_bytes,
            "warnings": parsed.warnings,
            "aliases": list(dict.fromkeys(parsed.aliases)),
            "tags": list(dict.fromkeys(parsed.tags)),
            "properties": json.dumps(parsed.properties, ensure_ascii=False, sort_keys=True),
            "stated_on": parsed.stated_on or day_in(name),
            "version_id": self.version_id(found),
            "day": date.fromisoformat(found.day),
        }


def _bytes_of(found: ScannedSource, zips: ZipReader) -> bytes:
    if found.young_signature and found.settles_at_ns < time.time_ns():
        found.signature = found.young_signature  # It is taken back below, unless the bytes are the scan's.
    try:
        data = found.read(zips)
    except (OSError, UnreadableSource) as error:
        found.error = cannot_open(error) if isinstance(error, OSError) else str(error)
        found.content_hash, found.signature = None, None
        if isinstance(error, OSError) and os.path.lexists(location := str(found.location)):
            found.unreachable = cause_of(error, location)
        return b""
    if (content_hash := digest_bytes(data)) != found.content_hash:
        found.content_hash, found.size_bytes, found.signature = content_hash, len(data), None
    return data


def _neighbours_of(found: ScannedSource, zips: ZipReader, shared: dict[str, bytes]) -> dict[str, bytes]:
    """`shared` holds those already read for this batch. One that has changed since the scan changes the version."""
    for neighbour in found.neighbours:
        if neighbour.source_id not in shared:
            shared[neighbour.source_id] = _bytes_of(neighbour, zips)
    return {each.path: shared[each.source_id] for each in found.neighbours if each.content_hash}


def _parse_safely(parser: Parser, file: SourceFile) -> Parsed:
    """Whatever one file does to a parser must cost no other file."""
    try:
        parsed = parser.parse(file)
        if file.ocr and file.ocr.wanted:  # A source's own bytes are loaded again, so that photos do not fill memory.
            raise OcrWanted([each._replace(data=b"") if each.data is file.data else each for each in file.ocr.wanted])
        properties = json.loads(_storable(json.dumps(parsed.properties, ensure_ascii=False, allow_nan=False)))
        blocks = [
            replace(b, text=_storable(b.text), section=_storable(b.section))
            if _UNSTORABLE.search(b.text + b.section)
            else b
            for b in parsed.blocks
        ]
        warnings = list(dict.fromkeys(parsed.warnings))
        return replace(
            parsed, blocks=blocks, title=_storable(parsed.title or ""), properties=properties, warnings=warnings
        )
    except (OcrWanted, NoText):
        raise
    except UnreadableSource as error:
        raise UnreadableSource(_storable(str(error))) from error
    except (MemoryError, RecursionError) as error:
        cause = "needs too much memory" if isinstance(error, MemoryError) else "is nested too deeply"
        raise UnreadableSource(f"it {cause}. Split or simplify it, or list it in .brainignore.") from None
    except ImportError as error:  # It is no fault of the file, which would stay failed once the library is back.
        raise BrainError(
            f"the {parser.format} parser cannot be loaded ({error}). Install what it lacks, or list files such as "
            f"{file.path} in .brainignore."
        ) from error
    except Exception as error:
        raise UnreadableSource(
            f"the {parser.format} parser failed on it ({_storable(describe(error))}). "
            "Save it again, or list it in .brainignore."
        ) from error


def _storable(text: str) -> str:
    """JSON escapes and PDF fonts can make characters that UTF-8 or a database cannot hold. No offset moves."""
    return _UNSTORABLE.sub("\ufffd", text)


def _no_parser(path: str) -> str:
    ending = PurePosixPath(path).suffix.lower()
    if ending in IMAGE.endings:
        return f"it is a picture, so it needs OCR. {TURN_OCR_ON}"
    if ending == ".zip":
        return "it lies inside two other zips, and is not opened. Unpack it if its files should be in the brain."
    kind = f"{ending} files" if ending else "files without an ending"
    return f"no parser reads {kind}. Save it as Markdown or text if its words should be in the brain."


def _chunk_rows(source_id: str, title: str, day: date | None, parsed: Parsed) -> list[Row]:
    rows: list[Row] = []
    repeats: Counter[str] = Counter()
    for piece in chunk_blocks(parsed.blocks):
        content_hash = digest_bytes(piece.text.encode())
        repeats[content_hash] += 1
        rows.append(
            {
                "chunk_id": digest(source_id, content_hash, repeats[content_hash])[:16],
                "source_id": source_id,
                "ordinal": len(rows),
                "locator": piece.locator,
                "text": piece.text,
                "stated_on": piece.day or day,
                "content_hash": content_hash,
                "text_key": digest(title, content_hash),
                "sentences": [span._asdict() for span in piece.sentences],
                "marks": [span._asdict() for span in piece.marks],
            }
        )
    return rows
