"""The lint report of a snapshot, and its page in the wiki."""

from brain_pipeline.core.progress import Progress
from brain_pipeline.schema.findings import SEVERITIES, Finding, LintReport, SkippedCheck
from brain_pipeline.snapshot import Shown, Snapshot
from brain_pipeline.wiki.overviews import LINT, lint_page
from brain_pipeline.wiki.ownership import Outcome, put_page
from brain_pipeline.wiki.sync import claim_folder


def lint_report(snapshot: Snapshot) -> LintReport:
    findings = [Finding(**row) for row in snapshot.tables["lint_findings"].iter_rows(named=True)]
    findings.sort(key=lambda found: (SEVERITIES.index(found.severity), found.kind, found.source_ids, found.message))
    skipped = [SkippedCheck(kind="contradiction", reason="this release has no check for contradictions.")]
    return LintReport(snapshot=snapshot.manifest.id, findings=findings, skipped=skipped)


def write_lint_page(snapshot: Snapshot, progress: Progress) -> Shown:
    claim_folder(snapshot.brain)
    report, path = lint_report(snapshot), snapshot.brain.wiki / LINT
    written = put_page(path, lint_page(snapshot, report)) == Outcome.WRITTEN
    return Shown([path], {"findings": len(report.findings), "pages_written": int(written)})
