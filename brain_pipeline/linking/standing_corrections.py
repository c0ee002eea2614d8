"""Lists what people have corrected, in words."""

from brain_pipeline.journal.dismissals import DISMISSAL
from brain_pipeline.journal.store import Entry, Journal
from brain_pipeline.linking.decisions import ALIAS, MERGE, RETYPE, UNDOABLE, WRONG_EDGE, WRONG_NODE
from brain_pipeline.schema.findings import StandingCorrection
from brain_pipeline.statements.corrections import JOURNAL_KIND, REASSIGNED, REJECTED

KINDS = (DISMISSAL, JOURNAL_KIND, *UNDOABLE)
_SUMMARIES = {
    MERGE: "Merged {node_id} into {into}",
    RETYPE: "Gave {node_id} the type {node_type}",
    WRONG_NODE: "Marked {node_id} as wrong",
    WRONG_EDGE: "Marked the edge {from_node} {edge_type} {to_node} as wrong",
    ALIAS: "Made “{alias}” a name of {node_id}",
}


def standing_corrections(journal: Journal, compiled_seq: int) -> list[StandingCorrection]:
    """The latest first. Entries that were recorded together, such as a task's wordings, are one correction."""
    entries = sorted((entry for kind in KINDS for entry in journal.latest(kind)), key=lambda entry: entry.seq)
    last_of_each = {(entry.kind, entry.recorded_at): entry for entry in entries}
    return [
        StandingCorrection(
            undo_id=entry.seq,
            kind=entry.kind,
            summary=summary,
            at=entry.recorded_at,
            is_waiting=entry.seq > compiled_seq,
        )
        for entry in reversed(last_of_each.values())
        if (summary := _summary(entry))
    ]


def _summary(entry: Entry) -> str | None:
    """None for an entry that only takes an earlier one back."""
    said = entry.payload
    if not said or said.get("dismissed") is False or (entry.kind == MERGE and not said["into"]):
        return None
    if entry.kind == DISMISSAL:
        return f"Dismissed a finding: {said.get('about') or entry.ref}"
    if entry.kind == JOURNAL_KIND:
        changes = {REASSIGNED: f"Reassigned to {said['owner_name']}", REJECTED: f"No {said['kind']}"}
        return f"{changes.get(said['change'], said['change'].capitalize())}: {said['quote']}"
    return _SUMMARIES[entry.kind].format_map(said)
