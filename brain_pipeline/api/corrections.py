"""The methods that correct the graph. Each records its decision in the journal, and the next compile applies it."""

from typing import TYPE_CHECKING

from brain_pipeline.api.base import BrainBase
from brain_pipeline.core.errors import NotFoundError, UsageError
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.store import Lake
from brain_pipeline.memory.session import check_page
from brain_pipeline.schema.findings import Decision, StandingCorrection, Undone
from brain_pipeline.schema.memories import Page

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

    def corrections(self, *, limit: int = 50, offset: int = 0) -> Page[StandingCorrection]:
        """The dismissals, merges and corrections that stand, the latest first."""
        from brain_pipeline.linking.standing_corrections import standing_corrections

        check_page(limit, offset)
        folder = self._folder()
        head = Lake(folder.lake).head()
        tables = self._snapshot().tables if head else None
        found = standing_corrections(Journal(folder.journal), tables, head.journal_seq if head else 0)
        return Page(items=found[offset:][:limit], total=len(found), limit=limit, offset=offset)

    def undo(self, undo_id: int, *, entirely: bool = False) -> Undone:
        """Take one of those back. What was recorded before it holds again; with `entirely`, the sources alone do."""
        from brain_pipeline.linking.decisions import UNDOABLE
        from brain_pipeline.linking.standing_corrections import KINDS

        journal, lake = Journal((folder := self._folder()).journal), Lake(folder.lake)
        if not (0 < undo_id < 2**63 and (kind := journal.take_back(undo_id, KINDS, entirely=entirely))):
            raise NotFoundError(f"no correction has the undo id {undo_id}. Give the `undo_id` that it returned.")
        # A compile that is under way may have read it already.
        is_compiled = lake.is_locked() or lake.require_head().journal_seq >= undo_id
        return Undone(needs_compile=is_compiled or entirely or kind in UNDOABLE)

    def _corrector(self) -> "CorrectionRecorder":
        from brain_pipeline.linking.correction_recorder import CorrectionRecorder

        snapshot = self._snapshot()
        return CorrectionRecorder(snapshot.tables, snapshot.domain, Journal(snapshot.brain.journal))
