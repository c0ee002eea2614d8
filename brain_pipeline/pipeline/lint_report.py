"""`lint_report`: writes the snapshot's findings, and those about the wiki's pages, to a page."""

from brain_pipeline.core.progress import Progress
from brain_pipeline.lint.report import write_lint_page
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.snapshot import ProjectionResult, Snapshot


def run(snapshot: Snapshot, inputs: Inputs, progress: Progress) -> ProjectionResult:
    inputs.require_wiki()
    return write_lint_page(snapshot, progress)
