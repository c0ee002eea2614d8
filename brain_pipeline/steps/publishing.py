"""`snapshot`: audits the draft and makes it current with one swap."""

import json
from collections.abc import Callable
from datetime import UTC, datetime

import polars as pl

from brain_pipeline.core.errors import AuditError, BrainError, describe
from brain_pipeline.lake.audits import run_audits
from brain_pipeline.lake.manifest import Draft, Manifest, Summary
from brain_pipeline.lake.receipts import FollowUp
from brain_pipeline.lake.staging import discard_staging
from brain_pipeline.lake.tables import Frames, write_table
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.schema.tables.llm import LLM_CALLS
from brain_pipeline.schema.tables.runs import RUNS
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.chronicling import record_changes
from brain_pipeline.steps.drafting import draft_tables
from brain_pipeline.steps.reporting import refuse_unreadable
from brain_pipeline.steps.reviewing import review_graph

MAX_WARNINGS = 50


def publish(build: Build, audited: Callable[[dict[str, list[str]]], object] = lambda faults: None) -> Manifest:
    """Return the new HEAD, or the old one if no table differs from it. `audited` is told each audit's faults.

    The audits run here, and not only as asset checks, because Dagster lets one materialize past a failed check.
    """
    if build.options.unattended and build.lake.is_paused(build.head):
        raise BrainError("this brain was rolled back, so only a person may compile it. Run `brain compile` to resume.")
    draft = review_graph(build)
    build.progress.start("Publishing")
    tables = draft_tables(build, draft)
    audited(faults := run_audits(tables))
    if broken := [fault for found in faults.values() for fault in found]:
        discard_staging(build.lake)
        raise AuditError(
            f"the new tables failed their audits, so nothing was published: {'; '.join(broken)}. "
            "This is a fault in brain-pipeline or in a plugin; please report it."
        )
    summary = _with_findings(draft.summary, tables)
    if build.options.strict:
        refuse_unreadable(summary)
    replaced = None
    if build.head is None or _differs(draft, build.head):
        replaced = build.published["sources"]
        build.lake.swap_head(_manifest(build, draft.model_copy(update={"summary": summary})))
        build.follow_head(build.drafted)
    try:
        _tidy_up(build, replaced)
    except OSError as error:  # The snapshot is published, so the compile has not failed.
        build.tally.warnings.append(f"the snapshot is published, but tidying up after it failed: {describe(error)}")
    return build.snapshot.manifest


def _tidy_up(build: Build, replaced_sources: pl.DataFrame | None) -> None:
    if replaced_sources is not None:
        record_changes(build, replaced_sources)
    discard_staging(build.lake)
    build.lake.resume(build.snapshot.manifest)
    FollowUp(build.brain).clear()
    build.settle()


def _differs(draft: Draft, head: Manifest) -> bool:
    has_lost_entries = draft.journal_seq < head.journal_seq
    return has_lost_entries or any(files != head.tables.get(name) for name, files in draft.tables.items())


def _with_findings(summary: Summary, tables: Frames) -> Summary:
    findings = tables["lint_findings"]
    warnings = findings.filter(kind="unreadable_source").sort("severity", "message")["message"].to_list()
    if len(warnings) > MAX_WARNINGS:
        warnings[MAX_WARNINGS:] = [f"and {len(warnings) - MAX_WARNINGS} more like these; `brain lint` lists them all."]
    counts = dict(findings.group_by("kind").len().sort("kind").iter_rows())
    return summary.model_copy(update={"findings": counts, "warnings": warnings})


def _manifest(build: Build, draft: Draft) -> Manifest:
    snapshot_id, now, summary = build.lake.next_id(), datetime.now(UTC), draft.summary
    run = {
        "run_id": build.run_id,
        "snapshot_id": snapshot_id,
        "published_at": now,
        "pending_chunks": summary.pending_chunks,
        "findings": json.dumps(summary.findings),
        **{f"files_{name}": count for name, count in summary.files},
        **{name: draft.rows(name) for name in ("sources", "chunks", "nodes", "edges")},
    }
    runs = pl.concat([build.published[RUNS.name], RUNS.frame([run])])
    tables = draft.tables | {RUNS.name: write_table(build.lake, RUNS, runs, build.head)}
    tables[LLM_CALLS.name] = write_table(build.lake, LLM_CALLS, build.llm.budget.ledger.calls(), build.head)
    for name in TABLES.keys() - tables.keys():
        # A history carries over, and any other table that no step drafted is empty.
        frame = build.published[name] if TABLES[name].history else TABLES[name].frame()
        tables[name] = write_table(build.lake, TABLES[name], frame, build.head)
    values = dict(draft) | {"tables": dict(sorted(tables.items()))}
    return Manifest(**values, id=snapshot_id, published_at=now, run_id=build.run_id)
