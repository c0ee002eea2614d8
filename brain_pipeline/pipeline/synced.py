"""`synced`: runs the sync jobs, which write files and events."""

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.memory.sync.jobs import choose_jobs, run_sync
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.stages import StageResult


def run(brain: BrainFolder, domain: Domain, options: Options, progress: Progress) -> StageResult:
    results = []
    for job in choose_jobs(brain, options.sync_jobs):
        progress.start(f"Syncing {job.name}")
        results.append(run_sync(brain, domain, job, restart=options.restart_sync))
    totals = {
        name: sum(getattr(each, name) for each in results) for name in ("events", "files_written", "files_removed")
    }
    # A cause may quote a row, which Dagster's log must not hold.
    failed = ", ".join(result.name for result in results if result.error)
    left = f"these sync jobs failed: {failed}. `brain status` says why." if failed else None
    return StageResult(totals | {"jobs": len(results)}, work_left=left)
