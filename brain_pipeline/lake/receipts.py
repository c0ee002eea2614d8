"""Receipts say what a projection shows, so that being up to date can be told from `stat` alone."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.files import signature_of, write_atomically
from brain_pipeline.lake.store import Lake


def read_note(path: Path) -> dict[str, Any]:
    """Read a JSON note that only saves time. One that is missing or cut short says nothing, and the work is redone."""
    try:
        note = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return note if isinstance(note, dict) else {}


def write_note(path: Path, note: dict[str, Any]) -> None:
    write_atomically(path, json.dumps(note), durable=False)


class Receipt:
    """Records a stamp (the snapshot, and whatever else decides the output) and the files that were made for it."""

    def __init__(self, brain: BrainFolder, name: str) -> None:
        self._path, self._root = brain.state / "receipts" / f"{name}.json", f"{brain.root}{os.sep}"
        self._lake = Lake(brain.lake)

    def holds(self, stamp: str, listing: Callable[[], str] | None = None) -> bool:
        """`listing` gives a digest of the signatures of a whole folder, for a receipt that was issued with one."""
        note = read_note(self._path)
        if note.get("stamp") != stamp or any(self._touched(note)):
            return False
        return listing is None or note.get("listing") == listing()

    def stamp(self) -> str | None:
        return read_note(self._path).get("stamp")

    def snapshot_id(self) -> str | None:
        """The snapshot that was HEAD when the receipt was issued."""
        return read_note(self._path).get("snapshot")

    def touched_files(self) -> list[Path]:
        """The files that were changed, removed or made since then."""
        return [Path(path) for path in self._touched(read_note(self._path))]

    def issue(self, stamp: str, files: Iterable[Path | str] = (), listing: str | None = None) -> None:
        """A file that does not exist is recorded as one that must not."""
        signatures = {str(path).removeprefix(self._root): signature_of(path) for path in files}
        note = {"stamp": stamp, "snapshot": self._lake.head_id(), "files": signatures, "listing": listing}
        write_note(self._path, note)

    def renew(self, path: Path) -> None:
        """Accept one of the files, which was written again with the same content."""
        if note := read_note(self._path):
            note["files"][str(path).removeprefix(self._root)] = signature_of(path)
            write_note(self._path, note)

    def revoke(self) -> None:
        self._path.unlink(missing_ok=True)

    def _touched(self, note: dict[str, Any]) -> Iterator[str]:
        for name, signature in note.get("files", {}).items():
            if signature_of(path := os.path.join(self._root, name)) != signature:
                yield path
