"""Making a finding, and a person's decision to hear no more of one."""

from collections.abc import Iterable, Sequence

from brain_pipeline.core.hashing import digest
from brain_pipeline.journal.store import Journal
from brain_pipeline.schema.findings import Finding, Severity

MAX_SOURCES_NAMED = 5
DISMISSAL = "dismissal"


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


def finding_id(kind: str, about: object) -> str:
    return digest(kind, about)[:12]


def path_of(source_id: str) -> str:
    return source_id.partition("/")[2]


def dismissed(journal: Journal, upto: int | None = None) -> set[str]:
    return {entry.ref for entry in journal.latest(DISMISSAL, upto=upto) if entry.payload["dismissed"]}


def record_dismissals(journal: Journal, finding_ids: Iterable[str], *, undo: bool = False) -> None:
    journal.append(DISMISSAL, [(each, {"dismissed": not undo}) for each in finding_ids])
