"""`Brain.lint`, and the methods that dismiss a finding, merge two nodes or split one."""

import re
import shlex
import time
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from brain_pipeline.api.base import BrainBase
from brain_pipeline.api.per_snapshot import PerSnapshot
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.files import signature_of
from brain_pipeline.journal.store import Journal
from brain_pipeline.schema.findings import Decision, Finding, LintReport

if TYPE_CHECKING:
    from brain_pipeline.linking.merge_split import MergeSplitRecorder
    from brain_pipeline.snapshot import Snapshot

WIKI_CHECKED_EVERY_S = 300
_COMMAND = re.compile(r"(?<=`)brain [a-z]+[^`]*(?=`)")
"""One that a finding proposes. With the brain's folder added, it works wherever it is pasted."""


class LintApi(BrainBase):
    def lint(self) -> LintReport:
        """The findings in the current snapshot and the wiki, and the checks that did not run."""
        from brain_pipeline.lint.report import all_findings, lint_report
        from brain_pipeline.wiki.scan import ledger_file

        def with_commands(snapshot: "Snapshot") -> list[Finding]:
            found = all_findings(snapshot)
            for each in found:
                each.message = _COMMAND.sub(lambda command: f"{command[0]} --brain {folder}", each.message)
            return found

        snapshot, folder = self._snapshot(), shlex.quote(str(self.path))
        if not self._keeps_tables:
            return lint_report(snapshot, with_commands(snapshot))
        # To check the wiki is to look at each of its files, which a server cannot do for each page of findings.
        written = signature_of(ledger_file(snapshot.brain))
        state = (written, snapshot.forgotten, snapshot.brain.config, time.monotonic() // WIKI_CHECKED_EVERY_S)
        return lint_report(snapshot, self._kept_findings.of(self, with_commands, state))

    @cached_property
    def _kept_findings(self) -> PerSnapshot:
        return PerSnapshot()

    def dismiss(self, *finding_ids: str, undo: bool = False) -> Decision:
        """Hear no more of these findings. `lint` drops them at once, and the tables and pages at the next compile."""
        from brain_pipeline.journal.dismissals import dismissed, record_dismissals

        journal = Journal(self._folder().journal)
        named = [] if undo else [found for found in self.lint().findings if found.finding_id in finding_ids]
        about = {found.finding_id: " in ".join([found.kind.replace("_", " "), *found.paths[:1]]) for found in named}
        known = dismissed(journal) | set(about)
        if unknown := [each for each in finding_ids if each not in known]:
            listed = (
                f"These are: {', '.join(sorted(known)) or 'none'}." if undo else "`brain lint` shows each one's id."
            )
            raise UsageError(f"there is no {'dismissed ' * undo}finding {', '.join(unknown)}. {listed}")
        seq = record_dismissals(journal, finding_ids, undo=undo, about=about)
        verb: Literal["restored", "dismissed"] = "restored" if undo else "dismissed"
        message = f"{verb.capitalize()} {', '.join(finding_ids)}."
        return Decision(decision=verb, ids=list(finding_ids), message=message, undo_id=seq)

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
