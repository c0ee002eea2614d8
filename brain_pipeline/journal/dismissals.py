"""A person's decisions to hear no more of a finding."""

from collections.abc import Iterable, Mapping

from brain_pipeline.core.hashing import digest
from brain_pipeline.journal.store import Journal

DISMISSAL = "dismissal"


def finding_id(kind: str, about: object) -> str:
    return digest(kind, about)[:12]


def duplicate_id(one: str, other: str) -> str:
    """Of the finding that two nodes may be one."""
    return finding_id("duplicate", sorted((one, other)))


def dismissed(journal: Journal, upto: int | None = None) -> set[str]:
    return {entry.ref for entry in journal.latest(DISMISSAL, upto=upto) if entry.payload.get("dismissed")}


def record_dismissals(
    journal: Journal, finding_ids: Iterable[str], *, undo: bool = False, about: Mapping[str, str] | None = None
) -> int:
    """`about` says in a few words what each finding was, since the next compile drops it."""
    entries = [(each, {"dismissed": not undo, "about": (about or {}).get(each)}) for each in finding_ids]
    return journal.append(DISMISSAL, entries)
