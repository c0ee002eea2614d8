"""Making a finding."""

from collections.abc import Sequence

from brain_pipeline.journal.dismissals import finding_id
from brain_pipeline.schema.findings import Finding, Severity

MAX_SOURCES_NAMED = 5


def finding(
    kind: str,
    severity: Severity,
    message: str,
    source_ids: Sequence[str],
    about: object,
    subject_id: str | None = None,
    *,
    weight: float | None = None,
) -> Finding:
    """`about` is whatever tells this finding from others of its kind. While it stays, so does a dismissal."""
    return Finding(
        finding_id=finding_id(kind, about),
        kind=kind,
        severity=severity,
        message=message,
        source_ids=list(source_ids),
        paths=list(map(path_of, source_ids)),
        subject_id=subject_id,
        weight=weight,
        quotes=[],
    )


def path_of(source_id: str) -> str:
    return source_id.partition("/")[2]
