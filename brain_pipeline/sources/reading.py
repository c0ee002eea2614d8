"""Reads scanned sources into rows of `sources` and `chunks`. It runs in worker processes, so it keeps no state."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path, PurePosixPath
from typing import Any

from brain_pipeline.core.errors import UnreadableSource, describe
from brain_pipeline.core.hashing import digest, digest_bytes
from brain_pipeline.schema.documents import Parsed
from brain_pipeline.sources.chunking import chunk_blocks
from brain_pipeline.sources.parsers import Parser, Parsers, SourceFile
from brain_pipeline.sources.parsers.frontmatter import day_in
from brain_pipeline.sources.scan import Found, cannot_open

Row = dict[str, Any]


@dataclass
class Read:
    sources: list[Row] = field(default_factory=list)
    chunks: list[Row] = field(default_factory=list)
    found: list[Found] = field(default_factory=list)
    """Each source as it was when it was read, which may be later than the scan."""


@dataclass(frozen=True)
class Reader:
    parsers: Parsers
    language: str
    stamp: str
    """A digest of all but the bytes that decides the result."""

    def version_id(self, found: Found) -> str:
        return f"{found.version}-{self.stamp[:12]}"

    def read(self, batch: Sequence[Found]) -> Read:
        result = Read(found=list(batch))
        for found in batch:
            parser, parsed, outcome = self.parsers.for_path(found.path), Parsed([]), {"status": "ok"}
            if parser is None and not found.error:
                outcome = {"status": "skipped", "error": _no_parser(found.path)}
            else:
                try:
                    parsed = self._parse(found, parser)
                except UnreadableSource as error:
                    outcome = {"status": "failed", "error": str(error)}
            source = self._source_row(found, parser, parsed) | outcome
            result.sources.append(source)
            result.chunks += _chunk_rows(found.source_id, source["title"], parsed)
        return result

    def _parse(self, found: Found, parser: Parser | None) -> Parsed:
        if parser is None or found.error:
            raise UnreadableSource(found.error)
        try:
            data = Path(found.location).read_bytes() if found.location else (found.text or "").encode(errors="replace")
        except OSError as error:
            found.error, found.content_hash, found.signature = cannot_open(error), None, None
            raise UnreadableSource(found.error) from error
        if (content_hash := digest_bytes(data)) != found.content_hash:
            found.content_hash, found.size_bytes, found.signature = content_hash, len(data), None
        try:
            return parser.parse(SourceFile(found.path, data, self.language))
        except UnreadableSource:
            raise
        except Exception as error:  # Whatever one file does to a parser must cost no other file.
            raise UnreadableSource(
                f"the {parser.format} parser failed on it ({describe(error)}). "
                "Save it again, or list it in .brainignore."
            ) from error

    def _source_row(self, found: Found, parser: Parser | None, parsed: Parsed) -> Row:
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


def _no_parser(path: str) -> str:
    ending = PurePosixPath(path).suffix.lower()
    kind = f"{ending} files" if ending else "files without an ending"
    return f"no parser reads {kind}. Save it as Markdown or text if its words should be in the brain."


def _chunk_rows(source_id: str, title: str, parsed: Parsed) -> list[Row]:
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
                "content_hash": content_hash,
                "text_key": digest(title, content_hash),
                "sentences": [span._asdict() for span in piece.sentences],
                "marks": [span._asdict() for span in piece.marks],
            }
        )
    return rows
