"""Lists the files of a source folder, leaving out what is hidden, ignored, the brain's own or another's."""

import errno
import os
import stat
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from brain_pipeline.config.folder import CONFIG_FILE, WIKI_MARKER, is_a_brain
from brain_pipeline.sources.away import IN_THE_CLOUD, NotDownloaded, NotMounted, placeholder_for
from brain_pipeline.sources.ignore_rules import IGNORE_FILES, Rules, inherited_rules, is_ignored, read_rules

SYSTEM_FILES = frozenset({"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "node_modules", "icon\r"})


class ListedFile(NamedTuple):
    path: str
    """From the source folder. A folder that cannot be listed ends in a slash."""
    location: str
    status: os.stat_result | OSError


def walk(
    root: Path,
    elsewhere: Collection[Path],
    sources: Collection[Path] = (),
    absent: Collection[str] = (),
    mounts: set[str] | None = None,
) -> Iterator[ListedFile]:
    """Yield each file once, in a stable order. Folders in `elsewhere` are not entered.

    The ignore rules of any of the `sources` that holds this folder apply in it too. Files whose locations are in
    `absent` count as not there. `mounts` has the folders at which a drive was mounted, and is given those found now.
    """
    closed = {str(path) for path in elsewhere} - {str(root)}
    followed, mounts = [root, *elsewhere], set() if mounts is None else mounts
    folders: list[tuple[str, str, tuple[Rules, ...]]] = [(str(root), "", inherited_rules(root, sources))]
    while folders:
        location, prefix, rules = folders.pop()
        try:
            device = os.stat(location).st_dev
            with os.scandir(location) as listing:
                entries = {entry.name: entry for entry in listing if entry.path not in absent}
        except OSError as error:
            if not prefix:
                raise
            yield ListedFile(prefix, location, error)
            continue
        if WIKI_MARKER in entries or (prefix and CONFIG_FILE in entries and is_a_brain(Path(location))):
            continue
        if prefix and not entries and (location in mounts or Path(location) in followed):
            yield ListedFile(prefix, location, NotMounted("it is empty, as when its drive is not mounted"))
            continue
        evicted = {real for name in entries if name[0] == "." and (real := placeholder_for(name))} - entries.keys()
        ignore_files = (name for name in IGNORE_FILES if name in entries or name in evicted)
        rules += tuple(read_rules(Path(location, name), below=prefix) for name in ignore_files)
        for name in sorted([*evicted, *entries]):
            path = prefix + name
            if _is_clutter(name):
                continue
            if (entry := entries.get(name)) is None:
                if not is_ignored(path, rules):
                    yield ListedFile(path, os.path.join(location, name), NotDownloaded(IN_THE_CLOUD))
                continue
            try:
                status = os.stat(entry)  # On Windows, `entry.stat()` has no inode, and may be out of date.
            except OSError as error:
                is_gone = isinstance(error, FileNotFoundError) and not entry.is_symlink()
                # It cannot be told whether it is a folder, so a rule for either leaves it out.
                is_unwanted = is_ignored(path, rules) or is_ignored(f"{path}/", rules)
                if not (is_gone or is_unwanted or error.errno == errno.ELOOP):
                    yield ListedFile(path, entry.path, error)
                continue
            if stat.S_ISREG(status.st_mode) and not is_ignored(path, rules):
                yield ListedFile(path, entry.path, status)
            elif stat.S_ISDIR(status.st_mode) and entry.path not in closed and not is_ignored(f"{path}/", rules):
                if not entry.is_symlink():
                    if os.name == "posix" and status.st_dev != device:
                        mounts.add(entry.path)
                    folders.append((entry.path, f"{path}/", rules))
                elif _is_new_ground(target := Path(entry.path).resolve(), followed):
                    followed.append(target)
                    folders.append((str(target), f"{path}/", rules))


def is_passed_over(path: str, rules: Sequence[Rules]) -> bool:
    """Whether `walk` would leave a file out for its name, or by these ignore files, the outermost first."""
    *folders, name = path.split("/")
    steps = [*accumulate(f"{folder}/" for folder in folders), path]
    return any(map(_is_clutter, [*folders, name])) or any(
        is_ignored(step, [each for each in rules if step.startswith(each.below) and step != each.below])
        for step in steps
    )


def _is_new_ground(target: Path, followed: list[Path]) -> bool:
    """A link into, or above, a folder that is read anyway would give its files twice or without end."""
    return not any(target.is_relative_to(other) or other.is_relative_to(target) for other in followed)


def _is_clutter(name: str) -> bool:
    """Hidden files, and those of editors and of the system."""
    first, last = name[:1], name[-1:]
    return first == "." or last == "~" or first == last == "#" or name[:2] == "~$" or name.lower() in SYSTEM_FILES
