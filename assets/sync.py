"""The asset of the sync jobs."""

from dataclasses import replace

import dagster as dg

from brain_pipeline.assets.reporting import Results, materialize
from brain_pipeline.assets.specs import stage_asset
from brain_pipeline.resources.brains import BrainsResource


class SyncConfig(dg.Config):
    jobs: list[str] = []
    """The jobs to run; none means all."""
    restart: bool = False
    """Read from the beginning, whatever the cursors say."""


@stage_asset("synced")
def synced(context: dg.AssetExecutionContext, config: SyncConfig, brains: BrainsResource) -> Results:
    """One result per sync job: the events that it added, and the files that it wrote under `raw/sync/`."""
    with brains.open(context) as runner:
        runner.options = replace(runner.options, sync_jobs=tuple(config.jobs), restart_sync=config.restart)
    yield from materialize(context, brains, "synced")
