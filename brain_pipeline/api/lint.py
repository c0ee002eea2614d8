"""`Brain.lint`, and the methods that dismiss a finding, merge two nodes or split one."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from brain_pipeline.api.base import BrainBase
from brain_pipeline.core.errors import UsageError
from brain_pipeline.journal.store import Journal
from brain_pipeline.schema.findings import Decision, LintReport

if TYPE_CHECKING:
    from brain_pipeline.linking.merge_split import MergeSplitRecorder
    from brain_pipeline.snapshot import Snapshot


class LintApi(BrainBase):
    def lint(self) -> LintReport:
        """The findings in the current snapshot and the wiki, and the checks that did not run."""
        from brain_pipeline.lint.report import lint_report

        return lint_report(self._snapshot())

    def dismiss(self, *finding_ids: str, undo: bool = False) -> Decision:
        """Hear no more of these findings. `lint` drops them at once, and the tables and pages at the next compile."""
        from brain_pipeline.journal.dismissals import dismissed, record_dismissals

        journal = Journal(self._folder().journal)
        known = dismissed(journal) | (set() if undo else {found.finding_id for found in self.lint().findings})
        if unknown := [each for each in finding_ids if each not in known]:
            listed = (
                f"These are: {', '.join(sorted(known)) or 'none'}." if undo else "`brain lint` shows each one's id."
            )
            raise UsageError(f"there is no {'dismissed ' * undo}finding {', '.join(unknown)}. {listed}")
        record_dismissals(journal, finding_ids, undo=undo)
        verb: Literal["restored", "dismissed"] = "restored" if undo else "dismissed"
        return Decision(decision=verb, ids=list(finding_ids), message=f"{verb.capitalize()} {', '.join(finding_ids)}.")

    def merge(self, keep: str, other: str) -> Decision:
        """Record that two nodes, given by id or name, are one, with the id of `keep`. The next compile applies it."""
        snapshot = self._snapshot()
        return _decider(snapshot).merge(keep, other)

    def split(
        self,
        node: str,
        other: str | None = None,
        *,
        sources: Iterable[str] = (),
        alias: str | None = None,
        name: str | None = None,
    ) -> Decision:
        """Record that a node is more than one thing. The next compile applies it.

        With `sources` or `alias`, those mentions become a node of their own, called `name`. Otherwise a merge is
        taken back; and if `node` and `other` were never merged, lint stops proposing it.
        """
        from brain_pipeline.journal.dismissals import duplicate_id, record_dismissals

        snapshot, paths = self._snapshot(), list(sources)
        decider = _decider(snapshot)
        if other and (paths or alias):
            raise UsageError("give either a second node, or the sources or the alias to split off, and not both.")
        if paths or alias:
            return decider.split(node, paths, alias, name)
        decision = decider.unmerge(node, other)
        if decision is None and other:
            ids = [decider.node(each)["canonical_id"] for each in (node, other)]
            if ids[0] == ids[1]:
                raise UsageError(f"{node} and {other} are names of {ids[0]}. Part them with --alias NAME.")
            decision = Decision(decision="split", ids=ids, message=f"{ids[0]} and {ids[1]} stay two nodes.")
        if decision is None:
            raise UsageError(
                f"nothing was merged into {node}. Say what to split off, with --source PATH or --alias NAME."
            )
        first, *rest = decision.ids
        record_dismissals(Journal(snapshot.brain.journal), [duplicate_id(first, each) for each in rest])
        return decision


def _decider(snapshot: "Snapshot") -> "MergeSplitRecorder":
    from brain_pipeline.linking.merge_split import MergeSplitRecorder

    return MergeSplitRecorder(snapshot.tables, snapshot.domain, Journal(snapshot.brain.journal))
