"""`marts`: builds and tests the dbt models. It is no part of a compile, because dbt takes seconds."""

from collections.abc import Callable

from brain_pipeline.analytics.dbt_models import ALL_TESTS
from brain_pipeline.analytics.dbt_run import MartsFailed, Outcome, build_marts
from brain_pipeline.core.progress import Progress
from brain_pipeline.pipeline.stages import Check, StageResult
from brain_pipeline.snapshot import Snapshot


def run(snapshot: Snapshot, report_check: Callable[[Check], None], progress: Progress) -> StageResult:
    outcomes: list[Outcome] = []
    try:
        report, outcomes = build_marts(snapshot, progress)
    except MartsFailed as failure:
        outcomes = failure.outcomes
        raise
    finally:
        for mart in sorted({outcome.model for outcome in outcomes if outcome.model}):
            tests = [outcome for outcome in outcomes if outcome.model == mart]
            failed = ", ".join(test.name for test in tests if test.fault)
            for name, fault in [(ALL_TESTS, failed and f"Failed: {failed}."), *((t.name, t.fault) for t in tests)]:
                report_check(Check(f"marts/{mart}", name, fault or None))
    return StageResult(report.marts, report.warnings)
