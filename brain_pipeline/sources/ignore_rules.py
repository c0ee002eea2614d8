"""`.gitignore` and `.brainignore`. Names and patterns are compared in one Unicode form, as macOS stores another."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec, Pattern

from brain_pipeline.core.errors import SourceFolderError, UnreadableSource
from brain_pipeline.sources.decode import decode

IGNORE_FILES = (".gitignore", ".brainignore")
"""The later one wins, so that `.brainignore` can bring back what git ignores."""


class Rules(NamedTuple):
    """One ignore file."""

    spec: GitIgnoreSpec
    below: str
    """The path from the source folder down to it, or else empty."""
    above: str
    """The path from it down to the source folder, or else empty."""


def is_ignored(path: str, rules: Sequence[Rules]) -> bool:
    for spec, below, above in reversed(rules):
        if (verdict := spec.check_file(unicodedata.normalize("NFC", above + path[len(below) :])).include) is not None:
            return verdict
    return False


def inherited_rules(root: Path, sources: Collection[Path]) -> tuple[Rules, ...]:
    """Those of the folders between a source folder and an outer one."""
    return tuple(
        read_rules(folder / name, above=f"{root.relative_to(folder).as_posix()}/")
        for folder in reversed(root.parents)
        if any(map(folder.is_relative_to, sources))
        for name in IGNORE_FILES
        if (folder / name).is_file()
    )


def read_rules(path: Path, content: bytes | None = None, *, below: str = "", above: str = "") -> Rules:
    """`content` is given for a file that is not on disk."""
    # A rule that is not honoured could put a private file into the brain, so trouble here stops the scan.
    try:
        text = unicodedata.normalize("NFC", decode(path.read_bytes() if content is None else content, "en", []))
    except (OSError, UnreadableSource) as error:
        raise SourceFolderError(f"cannot use {path}: {error}. Correct it, and save it as UTF-8.") from error
    patterns: list[Pattern] = []
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            spec = GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error) as error:
            if path.name == ".gitignore":
                continue  # Git passes over it too.
            raise SourceFolderError(
                f"line {number} of {path} is no pattern: {line}. Correct it; folders are parted by /."
            ) from error
        # A folder that was named as a source is wanted, even if an outer one leaves it out.
        if not (above and spec.match_file(unicodedata.normalize("NFC", above))):
            patterns += spec.patterns
    return Rules(GitIgnoreSpec(patterns), below, above)
