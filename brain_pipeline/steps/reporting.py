"""What a compile says of itself. It reads only manifests, so a compile with nothing to do stays quick."""

from brain_pipeline.core.errors import BrainError
from brain_pipeline.lake.manifest import Summary, stale_notice
from brain_pipeline.schema.reports import CompileReport, FileCounts
from brain_pipeline.steps.build import Build

ANSWERS_THAT_SHOULD_HOLD_A_FACT = 10
MAX_PROBLEMS = 10


def refuse_unreadable(summary: Summary) -> None:
    if failed := summary.files.failed:
        details = "".join(f"\n  {warning}" for warning in summary.warnings)
        raise BrainError(f"{failed} of the files cannot be read, so --strict publishes nothing.{details}")


def compile_report(build: Build, before: str | None) -> CompileReport:
    """`before` is the snapshot that was HEAD when the command began."""
    head, tally = build.head or build.lake.require_head(), build.tally
    summary, changed = head.summary, head.id != before
    unchanged = FileCounts(unchanged=head.rows("sources"), failed=summary.files.failed, skipped=summary.files.skipped)
    warnings = [*summary.warnings, *tally.warnings, *_llm_warnings(build)]
    if stale := summary.stale_chunks(build.recipe.id):
        warnings.append(stale_notice(stale))
    warnings += (
        f"{name} failed, and the next compile tries again: {why}" for name, why in tally.failed_projections.items()
    )
    return CompileReport(
        snapshot=head.id,
        changed=changed,
        files=summary.files if changed else unchanged,
        nodes=head.rows("nodes"),
        edges=head.rows("edges"),
        pages_written=tally.counts["pages_written"],
        pages_removed=tally.counts["pages_removed"],
        pending_chunks=max(summary.pending_chunks, tally.counts["unanswered"]),
        stale_chunks=stale,
        findings=summary.findings,
        warnings=warnings,
        failed_projections=tally.failed_projections,
        llm=tally.llm,
    )


def _llm_warnings(build: Build) -> list[str]:
    """Why work was left undone, and whether what was paid for is of any use."""
    counts, model = build.tally.counts, build.recipe.model
    problems = build.llm.problems.most_common(MAX_PROBLEMS)
    warnings = [problem if times == 1 else f"{times} times, {problem}" for problem, times in problems]
    if (rejected := counts["llm_rejected"]) > counts["llm_kept"]:
        warnings.append(
            f"{rejected} of the {rejected + counts['llm_kept']} facts from {model} were rejected. "
            'To see why, run `brain sql "from rejects"`; a more capable model may do better.'
        )
    elif counts["llm_answers"] >= ANSWERS_THAT_SHOULD_HOLD_A_FACT and not counts["llm_kept"]:
        warnings.append(
            f"{model} found nothing in {counts['llm_answers']} chunks, which have only the rules' facts. "
            "If they do name things, check the prompt or try another model."
        )
    return warnings
