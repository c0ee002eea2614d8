"""Sync jobs, and the sensor that runs each at its interval."""

import dagster as dg

from brain_pipeline.assets.jobs import nightly
from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.assets.sensors import RUNNING, tick
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.memory.sync.jobs import due_jobs
from brain_pipeline.resources.brains import Brains
from brain_pipeline.resources.tags import BRAIN, TRIGGER
from brain_pipeline.resources.watchlist import ask_each_brain, is_busy
from brain_pipeline.steps.syncing import sync_jobs


class SyncConfig(dg.Config):
    jobs: list[str] = []
    """The jobs to run; none means all."""
    restart: bool = False
    """Read from the beginning, whatever the cursors say."""


@dg.asset(partitions_def=per_brain, group_name="sync")
def synced(
    context: dg.AssetExecutionContext, config: SyncConfig, brains: dg.ResourceParam[Brains]
) -> dg.MaterializeResult[None]:
    """One result per sync job: the events that it added, and the files that it wrote under `raw/sync/`."""
    with brains.open(context) as build:
        return dg.MaterializeResult(metadata=sync_jobs(build, config.jobs, restart=config.restart))


sync_brain = dg.define_asset_job(
    "sync_brain", [synced], description="Runs one brain's sync jobs. One that fails stops no other.", tags=nightly(-20)
)


@dg.sensor(job=sync_brain, minimum_interval_seconds=30, default_status=RUNNING)
def due_syncs(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Runs the sync jobs whose intervals have passed."""

    def due(brain: BrainFolder) -> list[str]:
        names = due_jobs(brain)
        return names if names and not is_busy(context.instance, brain) else []

    answers, silent = ask_each_brain(context.instance, context.log, due)
    requests = [
        dg.RunRequest(
            partition_key=name,
            run_config={"ops": {"synced": {"config": {"jobs": jobs}}}},
            tags={BRAIN: name, TRIGGER: "sync"},
        )
        for name, jobs in answers.items()
        if jobs
    ]
    return tick(requests, silent)
