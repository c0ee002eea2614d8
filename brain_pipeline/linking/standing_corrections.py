"""Lists what people have corrected, in words."""

import polars as pl

from brain_pipeline.core.names import slug
from brain_pipeline.journal.dismissals import DISMISSAL
from brain_pipeline.journal.store import Entry, Journal
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.decisions import ALIAS, MERGE, RETYPE, UNDOABLE, WRONG_EDGE, WRONG_NODE
from brain_pipeline.linking.ids import key_of
from brain_pipeline.schema.findings import StandingCorrection
from brain_pipeline.statements.corrections import JOURNAL_KIND, REASSIGNED, REJECTED

KINDS = (DISMISSAL, JOURNAL_KIND, *UNDOABLE)
_SUMMARIES = {
    MERGE: "Merged {node_id} into {into}",
    RETYPE: "Gave {node_id} the type {node_type}",
    WRONG_NODE: "Marked {node_id} as wrong",
    WRONG_EDGE: "Marked the edge “{from_node} {edge_type} {to_node}” as wrong",
    ALIAS: "Made “{alias}” a name of {node_id}",
}
_NODE_FIELDS = ("node_id", "into", "from_node", "to_node")


def standing_corrections(journal: Journal, tables: Frames | None, compiled_seq: int) -> list[StandingCorrection]:
    """The latest first. Entries that were recorded together, such as a task's wordings, are one correction."""
    entries = sorted((entry for kind in KINDS for entry in journal.latest(kind)), key=lambda entry: entry.seq)
    last_of_each = {(entry.kind, entry.recorded_at): entry for entry in entries}
    node_ids = {node_id for entry in last_of_each.values() for node_id in _node_ids(entry).values()}
    names = _names(node_ids, tables)
    return [
        StandingCorrection(
            undo_id=entry.seq,
            kind=entry.kind,
            summary=summary,
            at=entry.recorded_at,
            is_waiting=entry.seq > compiled_seq,
        )
        for entry in reversed(last_of_each.values())
        if (summary := _summary(entry, names))
    ]


def _node_ids(entry: Entry) -> dict[str, str]:
    return {field: node_id for field in _NODE_FIELDS if (node_id := entry.payload.get(field))}


def _names(node_ids: set[str], tables: Frames | None) -> dict[str, str]:
    """A merge or a retype ends an id, whose key then still fits a name. Of a wrong node, only the key is left."""
    known: dict[str, str] = {}
    if tables is not None and node_ids:
        has_key = pl.col("canonical_id").str.replace(r"^[^:]*:", "").is_in(list(map(key_of, node_ids)))
        for node_id, name, aliases in tables["nodes"].select("canonical_id", "name", "aliases").filter(has_key).rows():
            known |= {slug(alias): alias for alias in aliases} | {key_of(node_id): name, node_id: name}
    return {each: known.get(each) or known.get(key_of(each)) or key_of(each).replace("-", " ") for each in node_ids}


def _summary(entry: Entry, names: dict[str, str]) -> str | None:
    """None for an entry that only takes an earlier one back."""
    said = entry.payload
    if not said or said.get("dismissed") is False or (entry.kind == MERGE and not said["into"]):
        return None
    if entry.kind == DISMISSAL:
        return f"Dismissed a finding: {said.get('about') or entry.ref}"
    if entry.kind == JOURNAL_KIND:
        changes = {REASSIGNED: f"Reassigned to {said['owner_name']}", REJECTED: f"No {said['kind']}"}
        return f"{changes.get(said['change'], said['change'].capitalize())}: {said['quote']}"
    ids = _node_ids(entry)
    named = {field: names[node_id] for field, node_id in ids.items()}
    if len(set(named.values())) < len(named):  # Only their ids tell namesakes apart.
        named = {field: f"{name} ({ids[field]})" for field, name in named.items()}
    relation = said.get("edge_type", "").replace("_", " ").lower()
    return _SUMMARIES[entry.kind].format_map({**said, **named, "edge_type": relation})
