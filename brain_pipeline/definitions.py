"""What Dagster loads."""

import warnings
from collections.abc import Mapping
from functools import reduce
from importlib import import_module
from operator import or_
from pkgutil import iter_modules
from typing import Any

import dagster as dg

from brain_pipeline import assets
from brain_pipeline.assets.jobs import ASSET_JOBS
from brain_pipeline.assets.night import night_job
from brain_pipeline.resources.brains import brains_resource
from brain_pipeline.resources.tags import NIGHTLY_ORDER


def build_definitions(resources: Mapping[str, object] | None = None) -> dg.Definitions:
    """Gather every module of `assets`. `resources` replace the default ones."""
    with warnings.catch_warnings():
        # Backfill policies, mappings across partitions and checks by partition are marked so.
        warnings.simplefilter("ignore", dg.BetaWarning)
        warnings.simplefilter("ignore", dg.PreviewWarning)
        return _gather(resources)


def _gather(resources: Mapping[str, object] | None) -> dg.Definitions:
    modules = [import_module(f"{assets.__name__}.{module.name}") for module in iter_modules(assets.__path__)]
    members = {id(member): member for module in modules for member in vars(module).values()}.values()
    jobs = [*ASSET_JOBS, *(member for member in members if isinstance(member, type(ASSET_JOBS[0]) | dg.JobDefinition))]
    shared: dict[str, Any] = {
        "assets": dg.load_assets_from_modules(modules, include_specs=True),
        "resources": {"brains": brains_resource, **(resources or {})},
        # A process for each step costs seconds. Stages spread their own work over the cores.
        "executor": dg.in_process_executor,
    }
    built = dg.Definitions(
        jobs=[*jobs, _night([job for job in jobs if NIGHTLY_ORDER in (job.tags or {})], shared)],
        sensors=[member for member in members if isinstance(member, dg.SensorDefinition)],
        schedules=[member for member in members if isinstance(member, dg.ScheduleDefinition)],
        **shared,
    )
    built.get_repository_def()  # It is cached, and making it warns too.
    return built


def _night(joined: list[Any], shared: dict[str, Any]) -> dg.JobDefinition:
    if not joined:
        return night_job([], None, {})
    selections = [job.selection for job in joined if not isinstance(job, dg.JobDefinition)]
    union = [dg.define_asset_job("nightly_assets", reduce(or_, selections))] if selections else []
    resolve = dg.Definitions(jobs=[*joined, *union], **shared).resolve_job_def
    joined_assets = resolve(union[0].name) if union else None
    return night_job([resolve(job.name) for job in joined], joined_assets, shared["resources"])


defs = build_definitions()
