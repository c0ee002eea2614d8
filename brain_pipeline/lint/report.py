"""The lint report of a snapshot, and its page in the wiki."""

from collections.abc import Iterator

from brain_pipeline.core.plurals import counted
from brain_pipeline.core.progress import Progress
from brain_pipeline.extraction.extractors import configured_recipe
from brain_pipeline.journal.dismissals import dismissed
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.manifest import stale_notice
from brain_pipeline.lint.contradictions.rows import quotes_of
from brain_pipeline.lint.finding import finding
from brain_pipeline.lint.pages import page_findings
from brain_pipeline.schema.findings import KINDS, SEVERITIES, Finding, LintReport, SkippedCheck
from brain_pipeline.snapshot import ProjectionResult, Snapshot
from brain_pipeline.wiki.overviews import lint_page
from brain_pipeline.wiki.page_files import Outcome, put_page
from brain_pipeline.wiki.render import Renderer
from brain_pipeline.wiki.scan import LINT, claim_folder, ledger_file, remove_leftovers


def all_findings(snapshot: Snapshot) -> list[Finding]:
    """In the report's order, with those that were dismissed since the snapshot was built."""
    return sorted([*_stored(snapshot), *_stale_extractions(snapshot), *page_findings(snapshot)], key=_order)


def lint_report(snapshot: Snapshot, found: list[Finding] | None = None) -> LintReport:
    """Dismissals are read live, so one needs no compile and outlasts a rollback. `found` spares `all_findings`."""
    silenced, tables = dismissed(Journal(snapshot.brain.journal)), snapshot.tables
    found = all_findings(snapshot) if found is None else found
    skipped = [SkippedCheck(**row) for row in tables["skipped_checks"].iter_rows(named=True)]
    findings = [each for each in found if each.finding_id not in silenced]
    return LintReport(snapshot=snapshot.manifest.id, findings=findings, skipped=skipped, dismissed=len(silenced))


def write_lint_page(snapshot: Snapshot, progress: Progress) -> ProjectionResult:
    brain = snapshot.brain
    claim_folder(brain)
    if snapshot.delta is None:
        remove_leftovers(brain)
    report, path = lint_report(snapshot), brain.wiki / LINT
    outcome = Outcome.KEPT
    if path.relative_to(brain.vault).as_posix() not in snapshot.untouchable_pages:
        outcome, _ = put_page(path, lint_page(Renderer(brain, snapshot.domain), snapshot, report))
    counts = {"findings": len(report.findings), "pages_written": int(outcome == Outcome.WRITTEN)}
    lagging = [
        each.paths[0] for each in report.findings if each.kind == "stale" and each.paths and each.severity != "info"
    ]
    warnings = [
        f"{counted(len(lagging), 'locked page')}, such as {first}, could not be refreshed. `brain lint` says more."
        for first in lagging[:1]
    ]
    # The ledger is written whenever the wiki is, and then this report may be out of date too.
    return ProjectionResult([path, ledger_file(brain)], counts, warnings)


def _stored(snapshot: Snapshot) -> Iterator[Finding]:
    manifest = snapshot.manifest
    quoted = snapshot.tables["contradictions"].rows_by_key("finding_id", named=True, unique=True)
    for row in snapshot.tables["lint_findings"].iter_rows(named=True):
        is_new = row.pop("first_seen_in") == manifest.id and manifest.base is not None
        yield Finding(**row, is_new=is_new, quotes=quotes_of(both) if (both := quoted.get(row["finding_id"])) else [])


def _stale_extractions(snapshot: Snapshot) -> Iterator[Finding]:
    summary, recipe = snapshot.manifest.summary, configured_recipe(snapshot.brain, snapshot.domain)
    if stale := summary.stale_chunks(recipe.id):
        yield finding("stale", "info", stale_notice(stale), [], ("recipe", recipe.id), weight=stale)
    if pending := summary.pending_chunks:
        message = f"The extraction model has yet to read {counted(pending, 'chunk')}. `brain compile` goes on."
        yield finding("stale", "warning", message, [], "pending", weight=pending)


def _order(found: Finding) -> tuple[object, ...]:
    kind = KINDS.index(found.kind) if found.kind in KINDS else len(KINDS)
    group = (found.severity == "info", not found.is_new, SEVERITIES.index(found.severity), kind, found.kind)
    return *group, -(found.weight or 0), found.source_ids, found.message
