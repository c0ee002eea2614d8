"""A lint report in pages, since a whole one can hold thousands of findings."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from brain_pipeline.core.errors import UsageError
from brain_pipeline.schema.findings import KINDS, SEVERITIES, Finding, LintReport, SkippedCheck
from brain_pipeline.schema.reports import Report

_PROPOSAL = re.compile(r"If (?:they are one|it is done), run `brain ((?:merge|close) [^`]*)`\.$")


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


class RemediedFinding(Finding):
    command: list[str]
    """The command that would settle it, if there is one: `merge` and two nodes' ids, or `close` and a task's."""


class RemediedFindings(Findings):
    findings: list[RemediedFinding]  # type: ignore[assignment]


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


def with_commands(page: Findings) -> RemediedFindings:
    findings = [RemediedFinding(**dict(each), command=_command(each.message)) for each in page.findings]
    return RemediedFindings(**dict(page) | {"findings": findings})


def _command(message: str) -> list[str]:
    found = _PROPOSAL.search(message)
    return list(takewhile(lambda word: word != "--brain", shlex.split(found[1]))) if found else []
