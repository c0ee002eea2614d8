"""What Dagster loads, and how a command runs the same jobs in its own process."""

import signal
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import dagster as dg

from brain_pipeline import assets
from brain_pipeline.assets.jobs import compile_day
from brain_pipeline.config.registry import brain_home
from brain_pipeline.resources.brains import brains_resource
from brain_pipeline.resources.instance import open_instance
from brain_pipeline.resources.runner import Runner
from brain_pipeline.resources.runs import close_dead_runs
from brain_pipeline.steps.build import Build


def build_definitions(resources: Mapping[str, object] | None = None) -> dg.Definitions:
    """Gather every module of `assets`. `resources` replace the default ones."""
    modules = [import_module(f"{assets.__name__}.{module.name}") for module in iter_modules(assets.__path__)]
    members = {id(member): member for module in modules for member in vars(module).values()}.values()
    built: dg.Definitions = dg.Definitions(
        assets=dg.load_assets_from_modules(modules),
        jobs=[member for member in members if isinstance(member, type(compile_day) | dg.JobDefinition)],
        sensors=[member for member in members if isinstance(member, dg.SensorDefinition)],
        schedules=[member for member in members if isinstance(member, dg.ScheduleDefinition)],
        resources={"brains": brains_resource, "runner": Runner(lambda: built), **(resources or {})},
        # A process for each step costs seconds. Steps spread their own work over the cores.
        executor=dg.in_process_executor,
    )
    # Dagster warns of a parameter that it passes to itself when it binds a sensor to a job. The result is cached.
    with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):
        built.get_repository_def()
    return built


defs = build_definitions()
_runner = Runner(lambda: defs)


def materialize(build: Build, days: Iterable[date], home: Path) -> None:
    """Run the days and then the brain. Raises what a step raised, unless that step was a projection."""
    with _instance_for(build, home) as instance:
        _runner.compile(instance, build, days)


def run_job(build: Build, name: str, day: date | None = None, config: Mapping[str, Any] | None = None) -> None:
    """Run one job for a brain whose lock the caller holds. `config` is Dagster's run config."""
    with _instance_for(build, brain_home()) as instance:
        _runner.run(instance, build, name, day, config)


@contextmanager
def _instance_for(build: Build, home: Path) -> Iterator[dg.DagsterInstance]:
    with _keeping_sigterm(), open_instance(home) as instance:
        close_dead_runs(instance, build.brain.config.brain.name)
        yield instance


@contextmanager
def _keeping_sigterm() -> Iterator[None]:
    """After a run Dagster leaves SIGTERM with SIGINT's handler, and the program that called us may have its own."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)
