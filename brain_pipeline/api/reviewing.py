"""Lint."""

from brain_pipeline.api.base import BrainBase
from brain_pipeline.schema.findings import LintReport


class Reviewing(BrainBase):
    def lint(self) -> LintReport:
        """The findings in the current snapshot, and the checks that did not run."""
        from brain_pipeline.lint.report import lint_report

        return lint_report(self._snapshot())
