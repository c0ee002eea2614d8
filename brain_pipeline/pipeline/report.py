"""What a command says of its run. It reads only manifests, so a compile with nothing to do stays quick."""

from collections import Counter

from brain_pipeline.core.plurals import counted
from brain_pipeline.lake.manifest import stale_notice
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.schema.memories import LearnReport
from brain_pipeline.schema.reports import CompileReport, FileCounts
from brain_pipeline.sources.away import away_warnings

MAX_PROBLEMS = 10


def compile_report(runner: Runner, before: str | None) -> CompileReport:
    """`before` is the snapshot that was HEAD when the command began."""
    head, counts = runner.inputs.head or runner.inputs.lake.require_head(), _counts(runner)
    summary, changed = head.summary, head.id != before
    unchanged = FileCounts(unchanged=head.rows("sources"), failed=summary.files.failed, skipped=summary.files.skipped)
    problems = runner.llm.problems.most_common(MAX_PROBLEMS)
    away = runner.inputs.scan.away
    warnings = [*(named := away_warnings(away)), *summary.warnings, *runner.warnings]
    warnings += (problem if times == 1 else f"{times} times, {problem}" for problem, times in problems)
    if stale := runner.inputs.stale_chunks():
        warnings.append(stale_notice(stale))
    warnings += (
        f"{name} failed, and the next compile tries again: {why}"
        for name, why in runner.failed_projections.items()
        if why not in named
    )
    return CompileReport(
        snapshot=head.id,
        changed=changed,
        files=(runner.first_snapshot or head).summary.files if changed else unchanged,
        nodes=head.rows("nodes"),
        edges=head.rows("edges"),
        pages_written=counts["pages_written"],
        pages_removed=counts["pages_removed"],
        pending_chunks=max(summary.pending_chunks, counts["unanswered"]),
        stale_chunks=stale,
        findings=summary.findings,
        warnings=warnings,
        failed_projections=runner.failed_projections,
        away=away,
        llm=runner.llm.usage,
    )


def learn_report(runner: Runner) -> LearnReport:
    """Events that arrived during the run are no work left, as no call failed on them."""
    from brain_pipeline.memory.learning import WITHOUT_THE_LLM, count_pending
    from brain_pipeline.memory.session import reading

    with reading(runner.brain) as session:
        pending = count_pending(session) if runner.llm.problems else 0
    counts = _counts(runner)
    names = ("events", "candidates", "promoted", "rejected", "waiting", "superseded", "diary_days", "rollups")
    problems = [problem for problem, _ in runner.llm.problems.most_common(MAX_PROBLEMS)]
    if problems:
        problems[0] = f"the LLM left {counted(pending, 'event')} pending: {problems[0]} {WITHOUT_THE_LLM}"
    return LearnReport(
        **{name: counts[name] for name in names},
        pending_events=pending,
        failure=next(iter(problems), None),
        warnings=problems,
        llm=runner.llm.usage,
    )


def _counts(runner: Runner) -> Counter[str]:
    return sum((Counter(result.counts) for result in runner.results.values()), Counter())
