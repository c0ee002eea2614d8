"""The lint report of a snapshot, and its page in the wiki."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from brain_pipeline.core.plurals import counted
from brain_pipeline.core.progress import Progress
from brain_pipeline.extraction.extractors import configured_recipe
from brain_pipeline.journal.dismissals import dismissed
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.manifest import stale_notice
from brain_pipeline.lake.tables import among
from brain_pipeline.lint.contradictions.rows import quotes_of
from brain_pipeline.lint.finding import finding
from brain_pipeline.lint.pages import page_findings
from brain_pipeline.schema.findings import KINDS, SEVERITIES, Finding, LintReport, SkippedCheck
from brain_pipeline.snapshot import ProjectionResult, Snapshot
from brain_pipeline.wiki.overviews import MAX_FINDINGS_OF_A_KIND, Group, lint_page
from brain_pipeline.wiki.page_files import Outcome, put_page
from brain_pipeline.wiki.render import Renderer
from brain_pipeline.wiki.scan import LINT, claim_folder, ledger_file, remove_leftovers


def all_findings(snapshot: Snapshot) -> list[Finding]:
    """In the report's order, with those that were dismissed since the snapshot was built."""
    return _with_unstored(snapshot, _stored(snapshot))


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
    shown, unshown = _first_of_each_group(_stored(snapshot), dismissed(Journal(brain.journal)))
    report, path = lint_report(snapshot, _with_unstored(snapshot, shown)), brain.wiki / LINT
    outcome = Outcome.KEPT
    if path.relative_to(brain.vault).as_posix() not in snapshot.untouchable_pages:
        outcome, _ = put_page(path, lint_page(Renderer(brain, snapshot.domain), snapshot, report, unshown))
    counts = {"findings": len(report.findings) + unshown.total(), "pages_written": int(outcome == Outcome.WRITTEN)}
    lagging = [
        each.paths[0] for each in report.findings if each.kind == "stale" and each.paths and each.severity != "info"
    ]
    warnings = [
        f"{counted(len(lagging), 'locked page')}, such as {first}, could not be refreshed. `brain lint` says more."
        for first in lagging[:1]
    ]
    # The ledger is written whenever the wiki is, and then this report may be out of date too.
    return ProjectionResult([path, ledger_file(brain)], counts, warnings)


def _stored(snapshot: Snapshot) -> pl.DataFrame:
    manifest = snapshot.manifest
    is_new = pl.col("first_seen_in").eq_missing(manifest.id) & (manifest.base is not None)
    return snapshot.tables["lint_findings"].with_columns(is_new=is_new).drop("first_seen_in")


def _first_of_each_group(stored: pl.DataFrame, silenced: set[str]) -> tuple[pl.DataFrame, Counter[Group]]:
    """The rows that the page has room for, and how many more each group has. Only the first are made objects."""
    rows, group = stored.filter(~pl.col("finding_id").is_in(list(silenced))), ("is_new", "severity", "kind")
    rows = rows.sort(-pl.col("weight").fill_null(0), "source_ids", "message", maintain_order=True)
    is_shown = pl.int_range(pl.len()).over(group) < MAX_FINDINGS_OF_A_KIND
    more = rows.filter(~is_shown).group_by(group).len()
    return rows.filter(is_shown), Counter({row[:-1]: row[-1] for row in more.iter_rows()})


def _with_unstored(snapshot: Snapshot, stored: pl.DataFrame) -> list[Finding]:
    contradictions = among(snapshot.tables["contradictions"], finding_id=stored["finding_id"])
    quotes = {row["finding_id"]: quotes_of(row) for row in contradictions.iter_rows(named=True)}
    found = (Finding(**row, quotes=quotes.get(row["finding_id"], [])) for row in stored.iter_rows(named=True))
    return sorted([*found, *_stale_extractions(snapshot), *page_findings(snapshot)], key=_order)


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
