"""The jobs that keep a brain's storage small and sound."""

import dagster as dg
from pydantic import Field

from brain_pipeline.assets.jobs import nightly
from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.resources.brains import Brains, Logged
from brain_pipeline.steps.checking import check
from brain_pipeline.steps.collecting import collect


class GcConfig(dg.Config):
    keep: int | None = Field(default=None, ge=1)
    """Keep only this many snapshots, and the labelled ones."""


@dg.op
def collect_garbage(context: dg.OpExecutionContext, config: GcConfig, brains: dg.ResourceParam[Brains]) -> None:
    with brains.open(context) as build:
        report = collect(build, config.keep)
    # What was not erased is only counted: the name of a page is source text.
    counts = {name: len(value) if isinstance(value, list) else value for name, value in report if name != "dry_run"}
    context.add_output_metadata(counts)


@dg.op
def check_storage(context: dg.OpExecutionContext, brains: dg.ResourceParam[Brains]) -> None:
    report = check(brains.hold(context), Logged(context))
    if not report.ok:
        failed = ", ".join(sorted({problem.check for problem in report.problems if problem.severity == "error"}))
        raise dg.Failure(f"These checks failed: {failed}. `brain check` names each file and its repair.")
    context.add_output_metadata({"files_checked": report.files_checked, "skipped": len(report.skipped)})


@dg.job(name="gc", partitions_def=per_brain, tags=nightly(100))
def gc_job() -> None:
    """Drops one brain's old snapshots, and all that only they held."""
    collect_garbage()


@dg.job(name="check", partitions_def=per_brain)
def check_job() -> None:
    """Verifies one brain's checksums, keys, quotes and outputs."""
    check_storage()
