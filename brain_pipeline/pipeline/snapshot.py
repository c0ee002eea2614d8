"""`snapshot`: audits the draft and makes it current with one swap."""

import json
from collections.abc import Callable
from datetime import UTC, datetime

import polars as pl

from brain_pipeline.core.errors import AuditError, BrainError, describe
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.audits import run_audits
from brain_pipeline.lake.manifest import Draft, Manifest, Summary
from brain_pipeline.lake.receipts import Receipt
from brain_pipeline.lake.staging import discard_staging
from brain_pipeline.lake.tables import Frames, write_table
from brain_pipeline.memory.events import record_document_events
from brain_pipeline.models.llm import Llm
from brain_pipeline.pipeline.draft import DraftTables
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.stages import STAGES, Check, StageResult
from brain_pipeline.schema.tables.llm import LLM_CALLS
from brain_pipeline.schema.tables.runs import RUNS
from brain_pipeline.sources.away import refuse_away
from brain_pipeline.sources.scanned import FILE_ORIGIN

MAX_WARNINGS = 50


def run(
    tables: Frames,
    draft: DraftTables,
    inputs: Inputs,
    llm: Llm,
    options: Options,
    run_id: str,
    report_check: Callable[[Check], None],
    progress: Progress,
) -> StageResult:
    """No snapshot is made if no table differs from HEAD's.

    The audits run here, and not only as asset checks, because Dagster lets one materialize past a failed check.
    """
    progress.start("Publishing")
    lake, result, before = inputs.lake, StageResult(), inputs.head
    faults = run_audits(tables, draft.delta)
    for name, found in faults.items():
        report_check(Check("snapshot", name, "; ".join(found) or None))
    if broken := [fault for found in faults.values() for fault in found]:
        discard_staging(lake)
        raise AuditError(
            f"the new tables failed their audits, so nothing was published: {'; '.join(broken)}. "
            "This is a fault in brain-pipeline or in a plugin; please report it."
        )
    summary = _with_findings(draft.manifest.summary, tables)
    if options.strict:
        summary.refuse_unreadable()
        refuse_away(inputs.scan.away)
    if before and lake.is_paused(before):
        result.warnings.append(f"this compile ends the pause that began with the rollback to {before.restores}.")
    replaced = inputs.published["sources"]
    if is_new := before is None or _differs(draft.manifest, before):
        lake.swap_head(_manifest(draft.manifest.model_copy(update={"summary": summary}), inputs, llm, run_id))
        inputs.follow_head(draft.in_memory)
    try:
        discard_staging(lake)
        lake.resume(inputs.snapshot.manifest)
        Receipt(inputs.brain, "snapshot").issue(inputs.stamp(STAGES["snapshot"]))
        if is_new:
            record_document_events(inputs.brain, _changed_files(replaced, tables["sources"]))
        inputs.scan.save()
    except (OSError, BrainError) as error:  # The snapshot is published, so the compile has not failed.
        result.warnings.append(f"the snapshot is published, but recording that failed: {describe(error)}")
    return result


def _changed_files(before: pl.DataFrame, after: pl.DataFrame) -> dict[str, list[str]]:
    """For the timeline."""
    old, new = (rows.filter(origin=FILE_ORIGIN).select("source_id", "content_hash") for rows in (before, after))
    changes = {
        "added": new.join(old, on="source_id", how="anti"),
        "changed": new.join(old, on="source_id").filter(
            pl.col("content_hash").ne_missing(pl.col("content_hash_right"))
        ),
        "removed": old.join(new, on="source_id", how="anti"),
    }
    return {action: sorted(rows["source_id"]) for action, rows in changes.items()}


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


def _manifest(draft: Draft, inputs: Inputs, llm: Llm, run_id: str) -> Manifest:
    snapshot_id, now, summary = inputs.lake.next_id(), datetime.now(UTC), draft.summary
    run = {
        "run_id": run_id,
        "snapshot_id": snapshot_id,
        "published_at": now,
        "pending_chunks": summary.pending_chunks,
        "findings": json.dumps(summary.findings),
        **{f"files_{name}": count for name, count in summary.files},
        **{name: draft.rows(name) for name in ("sources", "chunks", "nodes", "edges")},
    }
    runs = pl.concat([inputs.published[RUNS.name], RUNS.frame([run])])
    tables = draft.tables | {RUNS.name: write_table(inputs.lake, RUNS, runs, inputs.head)}
    tables[LLM_CALLS.name] = write_table(inputs.lake, LLM_CALLS, llm.budget.ledger.calls(), inputs.head)
    values = dict(draft) | {"tables": dict(sorted(tables.items()))}
    return Manifest(**values, id=snapshot_id, published_at=now, run_id=run_id)
