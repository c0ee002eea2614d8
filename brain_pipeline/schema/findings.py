"""What lint returns."""

from typing import Literal

from brain_pipeline.schema.reports import Report

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Finding(Report):
    finding_id: str
    kind: str
    severity: Severity
    message: str
    source_ids: list[str] = []
    paths: list[str] = []
    subject_id: str | None = None


class SkippedCheck(Report):
    kind: str
    reason: str


class LintReport(Report):
    snapshot: str
    findings: list[Finding]
    """The most severe first."""
    skipped: list[SkippedCheck]
