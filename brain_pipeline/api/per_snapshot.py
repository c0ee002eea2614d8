"""Keeps what a `Brain` derives from a snapshot until the next one is published."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from brain_pipeline.api.base import BrainBase
from brain_pipeline.lake.store import Lake
from brain_pipeline.snapshot import Snapshot

Derived = TypeVar("Derived")


class PerSnapshot:
    """Something that is made once for each snapshot, however many threads ask."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: tuple[object, Any] | None = None

    def of(self, brain: BrainBase, make: Callable[[Snapshot], Derived], also: object = None) -> Derived:
        """It is made again whenever `also` changes, too."""
        with self._lock:
            if self._kept is None or self._kept[0] != (Lake(brain._folder().lake).head_id(), also):
                snapshot = brain._snapshot()
                self._kept = (snapshot.manifest.id, also), make(snapshot)
            kept: Derived = self._kept[1]
            return kept
