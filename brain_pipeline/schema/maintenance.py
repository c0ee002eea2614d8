"""What the commands for snapshots and upkeep return, to Python callers and as JSON."""

from datetime import datetime
from typing import Literal

from brain_pipeline.schema.reports import FileCounts, Report


class SnapshotInfo(Report):
    id: str
    published_at: datetime
    labels: list[str]
    current: bool
    restores: str | None
    """For a rollback, the snapshot whose tables it brought back."""
    files: FileCounts
    """Against the snapshot before it."""
    sources: int
    nodes: int
    edges: int


class RollbackReport(Report):
    snapshot: str
    """The new snapshot, which has the tables of `restored`."""
    restored: str
    replaced: str | None
    """Rolling back to this one undoes the rollback. None if it was damaged."""
    paused: bool
    warnings: list[str] = []
    failed_projections: dict[str, str] = {}


class Change(Report):
    id: str
    change: Literal["added", "removed", "changed"]
    columns: list[str] = []
    """For a changed row, those that differ."""


class TableDiff(Report):
    added: int
    removed: int
    changed: int
    by_type: dict[str, dict[str, int]]
    """The same three counts for each format, node type or edge type."""
    rows: list[Change]
    """In the order of their ids, and up to the limit for each kind of change."""


class SnapshotDiff(Report):
    before: str
    after: str
    sources: TableDiff
    nodes: TableDiff
    edges: TableDiff


class GcReport(Report):
    dry_run: bool = False
    kept: list[str]
    removed: list[str]
    files_removed: int = 0
    results_removed: int = 0
    bytes_freed: int = 0
    runs_removed: int = 0
    history_bytes_freed: int = 0
    """By removing those runs from Dagster's history, which lies outside the brain."""
    not_erased: list[str] = []
    """Each place that may still hold the text of a removed source, and how to clear it."""


class Problem(Report):
    check: str
    severity: Literal["error", "warning"] = "error"
    message: str
    repair: str


class CheckReport(Report):
    snapshot: str | None
    ok: bool
    """No problem is an error."""
    files_checked: int
    problems: list[Problem]
    skipped: list[str]
    """The checks that could not run, and why."""


class BrainInfo(Report):
    name: str
    path: str
    snapshot: str | None = None
    published_at: datetime | None = None
    paused: bool = False
    error: str | None = None
    """Why the brain cannot be opened."""
