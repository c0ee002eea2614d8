"""The methods that correct the graph. Each records its decision in the journal, and the next compile applies it."""

from typing import TYPE_CHECKING

from brain_pipeline.api.base import BrainBase
from brain_pipeline.core.errors import UsageError
from brain_pipeline.journal.store import Journal
from brain_pipeline.schema.findings import Decision

if TYPE_CHECKING:
    from brain_pipeline.linking.correction_recorder import CorrectionRecorder


class CorrectionsApi(BrainBase):
    def retype(self, node: str, node_type: str | None = None, *, undo: bool = False) -> Decision:
        """Give a node, by id or name, another type, whatever its sources suggest. Its id changes with it."""
        if undo:
            return self._corrector().undo_retype(node)
        if node_type is None:
            raise UsageError(f"say which type {node} should have, such as Organization, or give --undo.")
        return self._corrector().retype(node, node_type)

    def mark_wrong(
        self, subject: str, edge_type: str | None = None, end: str | None = None, *, undo: bool = False
    ) -> Decision:
        """Keep a node or an edge out of the graph. An edge is given by its `edge_id`, or by its start, type and end."""
        from brain_pipeline.linking.assemble import EDGE_ID_SEPARATOR

        parts = [subject, edge_type, end] if edge_type else subject.split(EDGE_ID_SEPARATOR)
        corrector = self._corrector()
        match parts:
            case [str(node)] if not end:
                return corrector.undo_wrong_node(node) if undo else corrector.wrong_node(node)
            case [str(start), str(kind), str(to)]:
                return corrector.undo_wrong_edge(start, kind, to) if undo else corrector.wrong_edge(start, kind, to)
        raise UsageError("give a node, an edge's id, or an edge's start, type and end.")

    def add_alias(self, node: str, alias: str, *, undo: bool = False) -> Decision:
        """Record another name of a node. Every mention of that name then counts for the node."""
        return self._corrector().undo_alias(node, alias) if undo else self._corrector().alias(node, alias)

    def _corrector(self) -> "CorrectionRecorder":
        from brain_pipeline.linking.correction_recorder import CorrectionRecorder

        snapshot = self._snapshot()
        return CorrectionRecorder(snapshot.tables, snapshot.domain, Journal(snapshot.brain.journal))
