"""Who owns a page. Each generated page carries a seal over its own text, so no other record is needed to tell."""

import os
import re
from enum import Enum
from pathlib import Path

from brain_pipeline.core.files import signature_of, temporary_beside
from brain_pipeline.core.hashing import digest_bytes
from brain_pipeline.wiki.markup import frontmatter
from brain_pipeline.wiki.render import Page

_SEAL = re.compile(rb"^brain_seal: s([0-9a-f]+)\n", re.MULTILINE)


class Outcome(Enum):
    WRITTEN = "written"
    UNCHANGED = "unchanged"
    REMOVED = "removed"
    KEPT = "kept"
    """A person wrote or changed it."""


def sealed(page: Page, name: str) -> bytes:
    """The seal covers the file's name too, so a copy or a renamed page is its maker's."""
    head = f"---\n{frontmatter(page.properties | {'human_edited': False})}".encode()
    rest = f"---\n\n{page.body}".encode()
    return head + f"brain_seal: s{_seal(name, head + rest)}\n".encode() + rest


def is_untouched(content: bytes, name: str) -> bool:
    content = content.replace(b"\r\n", b"\n")
    found = _SEAL.search(content)
    return bool(found and found[1].decode() == _seal(name, content[: found.start()] + content[found.end() :]))


def put_page(path: Path, page: Page) -> Outcome:
    content, before = sealed(page, path.name), signature_of(path)
    # An empty file has nothing to lose. Obsidian makes one when a person follows a link too early.
    if before is not None and (present := path.read_bytes()):
        if present == content:
            return Outcome.UNCHANGED
        if not is_untouched(present, path.name):
            return Outcome.KEPT
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = temporary_beside(path)
    try:
        temporary.write_bytes(content)
        if signature_of(path) != before:
            return Outcome.KEPT
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
    return Outcome.WRITTEN


def remove_page(path: Path) -> Outcome:
    before = signature_of(path)
    if not is_untouched(path.read_bytes(), path.name) or signature_of(path) != before:
        return Outcome.KEPT
    path.unlink()
    return Outcome.REMOVED


def _seal(name: str, content: bytes) -> str:
    return digest_bytes(name.encode(errors="replace") + b"\0" + content)[:16]
