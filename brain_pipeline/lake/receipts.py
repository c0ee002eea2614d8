"""Receipts say what a projection shows, so that being up to date can be told from `stat` alone."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.files import signature_of, write_atomically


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

    def holds(self, stamp: str) -> bool:
        note = read_note(self._path)
        return note.get("stamp") == stamp and all(
            signature_of(os.path.join(self._root, name)) == signature for name, signature in note["files"].items()
        )

    def issue(self, stamp: str, files: Iterable[Path | str] = ()) -> None:
        """A file that does not exist is recorded as one that must not."""
        signatures = {str(path).removeprefix(self._root): signature_of(path) for path in files}
        write_note(self._path, {"stamp": stamp, "files": signatures})

    def revoke(self) -> None:
        self._path.unlink(missing_ok=True)
