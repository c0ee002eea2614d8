"""`lint_findings`: runs the checks of lint that need only the tables."""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.delta import Delta, DerivedDelta
from brain_pipeline.lake.store import Lake
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.lint import duplicates, links, structure, tasks
from brain_pipeline.lint.contradictions.rows import contradiction_findings
from brain_pipeline.lint.dismissed import not_dismissed
from brain_pipeline.lint.revision import local_findings
from brain_pipeline.pipeline.stages import StageResult
from brain_pipeline.schema.findings import Finding
from brain_pipeline.schema.memo_tables import LINT_HASHES
from brain_pipeline.schema.tables.review import LINT_FINDINGS


def run(
    tables: Frames,
    brain: BrainFolder,
    domain: Domain,
    decisions: Decisions,
    dismissed: set[str],
    published: Frames,
    delta: Delta | None,
    lake: Lake,
) -> StageResult:
    before = published[LINT_FINDINGS.name]  # Also without a delta, a finding keeps its `first_seen_in`.
    derived = DerivedDelta.of(delta, LINT_HASHES)
    dismissals = pl.DataFrame({"finding_id": list(dismissed)}, {"finding_id": pl.String})
    has_same_dismissals = derived.changed("dismissals", "finding_id", dismissals).is_empty()
    # A domain's check may give findings of any kind, which could not be told from ours.
    is_revisable = has_same_dismissals and not domain.checks
    kept, local = local_findings(tables, before, delta if is_revisable else None)
    checked = chain(local, _checks(tables, brain, domain, decisions))
    findings = not_dismissed(checked, dismissed, tables["nodes"], domain)
    found = LINT_FINDINGS.frame(map(vars, findings)).sort("message").unique("finding_id", keep="first")
    dated = found.drop("first_seen_in").join(before.select("finding_id", "first_seen_in"), on="finding_id", how="left")
    dated = dated.with_columns(pl.col("first_seen_in").fill_null(lake.next_id()))
    return StageResult(tables={LINT_FINDINGS.name: pl.concat([kept, dated]), LINT_HASHES.name: derived.hashes})


def _checks(tables: Frames, brain: BrainFolder, domain: Domain, decisions: Decisions) -> Iterator[Finding]:
    for check in (
        contradiction_findings,
        structure.unreadable_sources,
        structure.low_confidence,
        structure.refused_edges,
        structure.cycles,
        tasks.neglected_tasks,
        duplicates.duplicate_files,
    ):
        yield from check(tables)
    yield from links.broken_links(tables, brain)
    yield from structure.unknown_types(tables, domain)
    yield from structure.domain_problems(tables, domain)
    yield from duplicates.duplicate_nodes(tables, domain, decisions)
