"""Which snapshots `gc` keeps, and what they hold: the measure by which every store is swept."""

import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from brain_pipeline.core.errors import BrainError
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.store import Lake

LAST_SNAPSHOTS = 10
DAILY_FOR = timedelta(days=14)


def choose(snapshots: Sequence[Manifest], labelled: Collection[str], keep: int | None, now: datetime) -> set[str]:
    """The ids to keep, of snapshots that are given oldest first. `keep` replaces both rules of age."""
    chosen = {snapshot.id for snapshot in snapshots[-(keep or LAST_SNAPSHOTS) :]}
    if keep is None:
        recent = [snapshot for snapshot in snapshots if snapshot.published_at > now - DAILY_FOR]
        chosen |= set({snapshot.published_at.date(): snapshot.id for snapshot in recent}.values())
    return chosen | set(labelled)


@dataclass(frozen=True)
class RetainedSnapshots:
    lake: Lake
    snapshots: list[Manifest]
    staged: dict[tuple[str, str], set[Any]] = field(default_factory=dict)
    """Values of work that is not published yet, by table and column."""
    is_erasing: bool = False
    """`gc --keep 1`, which also takes what is otherwise worth keeping, such as the names of removed files."""

    def column(self, table: str, column: str) -> set[Any]:
        """The values that a column has in any kept snapshot. A file that several share is read once."""
        from brain_pipeline.lake.tables import read_column

        paths = {path for snapshot in self.snapshots for path in self.lake.paths(snapshot, table)}
        return set(self.staged.get((table, column), ())).union(*(read_column(path, column) for path in paths))

    @cached_property
    def text_keys(self) -> frozenset[str]:
        """Each digest by which a store may know a kept text."""
        return frozenset().union(*(self.column(table, column) for table, column in TEXT_KEYS))

    @cached_property
    def source_ids(self) -> frozenset[str]:
        return frozenset(self.column("sources", "source_id"))

    def holds(self, input_key: str) -> bool:
        """A result of several texts has the key `K1+K2#anything`, and is kept while all of them are."""
        return self.text_keys.issuperset(input_key.partition("#")[0].split("+"))


TEXT_KEYS = (("chunks", "text_key"), ("chunks", "content_hash"), ("sources", "content_hash"))


def scrub(connection: sqlite3.Connection, *, shrink: bool = True) -> None:
    """Leave no trace of deleted rows, in the file's free pages or in its log."""
    if shrink:
        connection.execute("vacuum")
    is_blocked, _, _ = connection.execute("pragma wal_checkpoint(truncate)").fetchone()
    if is_blocked:
        _, _, path = connection.execute("pragma database_list").fetchone()
        raise BrainError(f"another program keeps reading {path}, so erased rows remain in its log. Close it.")
