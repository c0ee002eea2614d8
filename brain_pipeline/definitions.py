"""What Dagster loads, and how a command runs the same jobs in its own process."""

import logging
from collections.abc import Iterable, Mapping
from datetime import date
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import dagster as dg

from brain_pipeline import assets
from brain_pipeline.assets.jobs import compile_brain, compile_day
from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.core.errors import BrainError
from brain_pipeline.resources.brains import BRAIN, DAY, Brains, brains_resource
from brain_pipeline.resources.instance import open_instance
from brain_pipeline.steps.build import Build


def build_definitions(resources: Mapping[str, object] | None = None) -> dg.Definitions:
    """Gather every module of `assets`. `resources` replace the default ones."""
    modules = [import_module(f"{assets.__name__}.{module.name}") for module in iter_modules(assets.__path__)]
    members = {id(member): member for module in modules for member in vars(module).values()}.values()
    return dg.Definitions(
        assets=dg.load_assets_from_modules(modules),
        jobs=[member for member in members if isinstance(member, type(compile_day))],
        sensors=[member for member in members if isinstance(member, dg.SensorDefinition)],
        schedules=[member for member in members if isinstance(member, dg.ScheduleDefinition)],
        resources={"brains": brains_resource, **(resources or {})},
        # A process for each step costs seconds. Steps spread their own work over the cores.
        executor=dg.in_process_executor,
    )


defs = build_definitions()


def materialize(build: Build, days: Iterable[date], home: Path) -> None:
    """Run the days and then the brain. Raises what a step raised, unless that step was a projection."""
    name, brains = build.brain.config.brain.name, Brains(build)
    runs = [(compile_day, dg.MultiPartitionKey({BRAIN: name, DAY: day.isoformat()})) for day in days]
    # The caller words errors itself, and the instance keeps every event.
    quiet = {"loggers": {"console": {"config": {"log_level": logging.getLevelName(logging.CRITICAL)}}}}
    with open_instance(home) as instance:
        instance.add_dynamic_partitions(per_brain.name or "", [name])
        for job, key in [*runs, (compile_brain, name)]:
            result = defs.resolve_job_def(job.name).execute_in_process(
                quiet, instance, key, raise_on_error=False, tags={BRAIN: name}, resources={"brains": brains}
            )
            if len(brains.errors) > len(build.tally.failed_projections):
                raise brains.errors[0]
            if not result.success and not brains.errors:
                raise BrainError(f"Dagster's run {result.run_id} failed outside any step. Its log in the UI says why.")
