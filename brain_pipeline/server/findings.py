"""A lint report in pages, since a whole one can hold thousands of findings."""

from collections import Counter
from collections.abc import Sequence

from brain_pipeline.core.errors import UsageError
from brain_pipeline.schema.findings import KINDS, SEVERITIES, Finding, LintReport, SkippedCheck
from brain_pipeline.schema.reports import Report


class Findings(Report):
    snapshot: str
    findings: list[Finding]
    """The most severe first."""
    total: int
    """How many match, on all pages."""
    limit: int
    offset: int
    by_kind: dict[str, int]
    """Counted without the filters."""
    skipped: list[SkippedCheck]
    """Checks that did not run, so that findings of their kinds may be missing."""


def page_of(report: LintReport, kinds: Sequence[str], severities: Sequence[str], limit: int, offset: int) -> Findings:
    if unknown := [severity for severity in severities if severity not in SEVERITIES]:
        raise UsageError(f"the severity cannot be {unknown[0]!r}. Allowed: {', '.join(SEVERITIES)}.")
    counts = Counter(finding.kind for finding in report.findings)
    if unknown := [kind for kind in kinds if kind not in (*KINDS, *counts)]:
        raise UsageError(
            f"no finding has the kind {unknown[0]!r}. Known: {', '.join(dict.fromkeys([*KINDS, *counts]))}."
        )
    matching = [
        finding
        for finding in report.findings
        if (not kinds or finding.kind in kinds) and (not severities or finding.severity in severities)
    ]
    return Findings(
        snapshot=report.snapshot,
        findings=matching[offset:][:limit],
        total=len(matching),
        limit=limit,
        offset=offset,
        by_kind=dict(counts),
        skipped=report.skipped,
    )
