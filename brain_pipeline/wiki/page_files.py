"""Writes and removes pages. What a person wrote is kept, and a file is checked again just before it is replaced."""

import os
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from pathlib import Path

from brain_pipeline.core.files import copy_access, signature, signature_of, temporary_beside
from brain_pipeline.wiki.page import Page, PageText, compose, read_page
from brain_pipeline.wiki.paths import caseless


class Outcome(Enum):
    WRITTEN = "written"
    UNCHANGED = "unchanged"
    REMOVED = "removed"
    KEPT = "kept"
    """It is locked, or a person is changing it at this moment."""


Result = tuple[Outcome, str | None]
"""What happened, and the file's signature if it is known to hold generated text alone."""


def put_page(path: Path, page: Page) -> Result:
    before = signature_of(path)
    # An empty file has nothing to lose. Obsidian makes one when a person follows a link too early.
    content = path.read_bytes() if before else b""
    return _refresh(path, page, read_page(content, path.name) if content.strip() else PageText(), before)


def retire_page(path: Path, stand_in: Callable[[PageText], Page]) -> Result:
    """Remove a page that is no longer generated. One with a person's words stays, with `stand_in` above them."""
    before = signature_of(path)
    written = read_page(path.read_bytes(), path.name)
    if written.is_locked or signature_of(path) != before:
        return Outcome.KEPT, None
    if written.has_words:
        return _refresh(path, stand_in(written), written, before)
    path.unlink()
    with suppress(OSError):  # Its folder goes too, if this was the last thing in it.
        path.parent.rmdir()
    return Outcome.REMOVED, None


def respell_page(old: Path, new: Path) -> bool:
    """Whether the two are one page, as they are if only case differs: many file systems could not hold both."""
    is_one = new.samefile(old) if new.exists() else caseless(str(old)) == caseless(str(new))
    if is_one and read_page(old.read_bytes(), old.name).is_generated:
        new.parent.mkdir(exist_ok=True)
        old.rename(new)
    return new.exists() and is_one


def _refresh(path: Path, page: Page, written: PageText, before: str | None) -> Result:
    if written.is_locked:
        return Outcome.KEPT, None
    content, seal = compose(page, path.name, written)
    if seal == written.seal:
        return Outcome.UNCHANGED, None if written.has_words else before
    if before is None and not os.path.isdir(folder := os.path.dirname(path)):
        os.makedirs(folder, exist_ok=True)
    if before and path.is_symlink():
        path = path.resolve()
    temporary = temporary_beside(path)
    try:
        with open(temporary, "wb") as file:
            if before:
                copy_access(path, temporary)
            file.write(content)
        ours = os.stat(temporary)
        if signature_of(path) != before:
            temporary.unlink()
            return Outcome.KEPT, None
        os.replace(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    # Renaming moves the change time, so the signature is taken afterwards, and trusted only if nobody wrote since.
    after = os.stat(path)
    is_plain = not written.has_words and (after.st_size, after.st_mtime_ns) == (ours.st_size, ours.st_mtime_ns)
    return Outcome.WRITTEN, signature(after) if is_plain else None
