"""Runs a job in this process, for a command that holds the brain's lock."""

import logging
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import dagster as dg

# `execute_in_process` gives a run no origin, without which the UI cannot re-execute it. These have no public names.
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.execution.api import execute_run
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from brain_pipeline.config.registry import brain_home
from brain_pipeline.core.errors import BrainError
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.resources.brains import Brains
from brain_pipeline.resources.instance import open_instance
from brain_pipeline.resources.runs import close_dead_runs
from brain_pipeline.resources.sqlite_pool import pooling_sqlite
from brain_pipeline.resources.tags import BRAIN, LOCATION, PARTITION, PARTITIONS, UNDER_LOCK, USER

# The command words errors itself, and the instance keeps every event.
QUIET = {"loggers": {"console": {"config": {"log_level": logging.getLevelName(logging.CRITICAL)}}}}
_REPOSITORY = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(LOCATION), "__repository__")


def launch(job: dg.JobDefinition, runner: Runner, config: Mapping[str, Mapping[str, Any]]) -> None:
    """`config` is by op. Raises what a step raised, unless that was a projection, whose failure the runner keeps."""
    brains, name, run_id = Brains(runner), runner.brain.config.brain.name, runner.options.budget_id
    job = job.with_top_level_resources({"brains": dg.ResourceDefinition.hardcoded_resource(brains)})
    with _keeping_sigterm(), pooling_sqlite(brain_home()), open_instance(brain_home()) as instance:
        close_dead_runs(instance, name)
        instance.add_dynamic_partitions(PARTITIONS, [name])
        run = instance.create_run_for_job(
            job,
            run_id=run_id,
            run_config=QUIET | {"ops": {op: {"config": values} for op, values in config.items()}},
            tags={**job.run_tags, BRAIN: name, PARTITION: name, UNDER_LOCK: run_id, USER: "command line"},
            remote_job_origin=RemoteJobOrigin(_REPOSITORY, job.name),
        )
        result = execute_run(InMemoryJob(job), run, instance)
    # Dagster catches a Ctrl-C that comes between two steps, and only records it.
    errors = [getattr(event.event_specific_data, "error", None) for event in result.all_events]
    if any(error and error.cls_name in ("DagsterExecutionInterruptedError", "KeyboardInterrupt") for error in errors):
        raise KeyboardInterrupt
    if len(brains.errors) > len(runner.failed_projections):
        raise brains.errors[0]
    if (
        not result.success
        and not any(error and error.cls_name == dg.Failure.__name__ for error in errors)
        and not brains.errors
    ):
        raise BrainError(f"Dagster's run {run_id} failed outside any stage. Its log in the UI says why.")


@contextmanager
def _keeping_sigterm() -> Iterator[None]:
    """After a run Dagster leaves SIGTERM with SIGINT's handler, and the program that called us may have its own."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)
