"""Lists the files of a source folder, leaving out what is hidden, ignored or the brain's own."""

import os
import stat
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from brain_pipeline.config.folder import WIKI_MARKER
from brain_pipeline.core.errors import SourceFolderError

IGNORE_FILES = (".gitignore", ".brainignore")
"""The later one wins, so that `.brainignore` can bring back what git ignores."""
SYSTEM_FILES = frozenset({"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "node_modules", "icon\r"})

_Rules = tuple[tuple[str, GitIgnoreSpec], ...]


class Listed(NamedTuple):
    path: str
    """From the source folder. A folder that cannot be listed ends in a slash."""
    location: str
    status: os.stat_result | OSError


def walk(root: Path, elsewhere: Collection[Path]) -> Iterator[Listed]:
    """Yield each file once, in a stable order. Folders in `elsewhere` are not entered."""
    closed = {str(path) for path in elsewhere} - {str(root)}
    followed = [root, *elsewhere]
    folders: list[tuple[str, str, _Rules]] = [(str(root), "", ())]
    while folders:
        location, prefix, rules = folders.pop()
        try:
            with os.scandir(location) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            if not prefix:
                raise
            yield Listed(prefix, location, error)
            continue
        if WIKI_MARKER in entries:
            continue
        rules += tuple((prefix, _read_rules(entries[name].path)) for name in IGNORE_FILES if name in entries)
        for name in sorted(entries):
            entry, path = entries[name], prefix + name
            if _is_clutter(name):
                continue
            try:
                status = entry.stat()
            except OSError as error:
                if entry.is_symlink() and not isinstance(error, FileNotFoundError | PermissionError):
                    continue  # A loop of links.
                if (entry.is_symlink() or not isinstance(error, FileNotFoundError)) and not _ignored(path, rules):
                    yield Listed(path, entry.path, error)
                continue
            if stat.S_ISREG(status.st_mode) and not _ignored(path, rules):
                yield Listed(path, entry.path, status)
            elif stat.S_ISDIR(status.st_mode) and entry.path not in closed and not _ignored(f"{path}/", rules):
                if not entry.is_symlink():
                    folders.append((entry.path, f"{path}/", rules))
                elif _is_new_ground(target := Path(entry.path).resolve(), followed):
                    followed.append(target)
                    folders.append((str(target), f"{path}/", rules))


def _is_new_ground(target: Path, followed: list[Path]) -> bool:
    """A link into, or above, a folder that is read anyway would give its files twice or without end."""
    return not any(target.is_relative_to(other) or other.is_relative_to(target) for other in followed)


def _is_clutter(name: str) -> bool:
    is_editor_file = name.startswith("~$") or name.endswith("~") or (name.startswith("#") and name.endswith("#"))
    return name.startswith(".") or is_editor_file or name.lower() in SYSTEM_FILES


def _ignored(path: str, rules: _Rules) -> bool:
    for prefix, spec in reversed(rules):
        if (verdict := spec.check_file(path[len(prefix) :]).include) is not None:
            return verdict
    return False


def _read_rules(location: str) -> GitIgnoreSpec:
    # A rule that is not honoured could put a private file into the brain, so any trouble here stops the scan.
    try:
        raw = Path(location).read_bytes()
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        return GitIgnoreSpec.from_lines(text.splitlines())
    except (OSError, ValueError) as error:
        raise SourceFolderError(f"cannot use {location}: {error}. Correct it, and save it as UTF-8.") from error
