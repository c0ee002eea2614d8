"""What lint returns."""

from datetime import datetime
from typing import Literal

from brain_pipeline.schema.reports import CompileReport, Report

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
KINDS = (
    "unreadable_source",
    "integrity",
    "contradiction",
    "broken_link",
    "stale",
    "unknown_type",
    "overdue_task",
    "duplicate",
    "silent_task",
    "missing_xref",
    "orphan",
    "low_confidence",
)
"""The built-in kinds, in the order in which they matter. A domain's own kinds follow them."""


class Quote(Report):
    source_id: str
    path: str
    chunk_id: str | None
    text: str


class Finding(Report):
    finding_id: str
    kind: str
    severity: Severity
    message: str
    source_ids: list[str] = []
    paths: list[str] = []
    subject_id: str | None = None
    weight: float | None = None
    """Orders the findings of one kind; the highest matters most."""
    quotes: list[Quote] = []
    """The two statements of a contradiction."""
    is_new: bool = False
    """Whether this snapshot brought it. In a brain's first snapshot nothing counts as new."""

    @property
    def group(self) -> tuple[bool, Severity, str]:
        return self.is_new, self.severity, self.kind


class SkippedCheck(Report):
    kind: str
    reason: str


class LintReport(Report):
    snapshot: str
    findings: list[Finding]
    """Errors and warnings come before the rest, and within each of the two, what is new comes first."""
    skipped: list[SkippedCheck]
    dismissed: int = 0
    """How many findings people have dismissed."""


class Decision(Report):
    """What `merge`, `split`, `dismiss` or a correction recorded in the journal."""

    decision: Literal["merged", "unmerged", "split", "dismissed", "restored", "retyped", "wrong", "aliased"]
    ids: list[str]
    """The nodes or findings concerned. The first is the node that was kept or made."""
    message: str
    undo_id: int | None = None
    """What `Brain.undo` takes. A dismissal, a merge, a retyping and a mark as wrong have one."""
    compiled: CompileReport | None = None
    """The compile that applied it, unless it was left to the next one."""


class StandingCorrection(Report):
    undo_id: int
    kind: str
    summary: str
    at: datetime
    is_waiting: bool
    """Whether no compile has applied it yet."""


class Undone(Report):
    needs_compile: bool
    """Whether it takes a compile for the change to show."""
