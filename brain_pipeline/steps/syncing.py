"""`synced`."""

from collections.abc import Sequence

from brain_pipeline.core.errors import BrainError
from brain_pipeline.memory.sync.jobs import choose_jobs, run_sync
from brain_pipeline.steps.build import Build


class SyncFailed(BrainError):
    """Every job has run, and some failed."""


def sync_jobs(build: Build, names: Sequence[str] = (), *, restart: bool = False) -> dict[str, int]:
    results = []
    for job in choose_jobs(build.brain, names):
        build.progress.start(f"Syncing {job.name}")
        results.append(run_sync(build.brain, build.domain, job, restart=restart))
    # A cause may quote a row, which Dagster's log must not hold.
    if failed := [result.name for result in results if result.error]:
        raise SyncFailed(f"these sync jobs failed: {', '.join(failed)}. `brain status` says why.")
    counts = {
        name: sum(getattr(each, name) for each in results) for name in ("events", "files_written", "files_removed")
    }
    return counts | {"jobs": len(results)}
