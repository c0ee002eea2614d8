"""Runs jobs in this process, for a caller that holds the brain's lock: a command, or a job that leads others."""

import logging
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, date, datetime
from typing import Any

import dagster as dg

from brain_pipeline.core.errors import BrainError
from brain_pipeline.resources.brains import DAY, Brains
from brain_pipeline.resources.tags import BRAIN, BUDGET, NIGHTLY_ORDER, REPOSITORY, UNDER_LOCK
from brain_pipeline.steps.build import Build

PARTITIONS = "brains"
LOCATION = "brain_pipeline"
"""The name of the code location, here and in workspace.yaml."""
# The caller words errors itself, and the instance keeps every event.
QUIET = {"loggers": {"console": {"config": {"log_level": logging.getLevelName(logging.CRITICAL)}}}}


class Runner:
    def __init__(self, definitions: Callable[[], dg.Definitions]) -> None:
        """The definitions hold this resource, so they are asked for late."""
        self._definitions = definitions

    def compile(self, instance: dg.DagsterInstance, build: Build, days: Iterable[date]) -> None:
        for day in days:
            self.run(instance, build, "compile_day", day)
        self.run(instance, build, "compile_brain")

    def run(
        self,
        instance: dg.DagsterInstance,
        build: Build,
        job_name: str,
        day: date | None = None,
        config: Mapping[str, Any] | None = None,
    ) -> None:
        """Raises what a step raised, unless that step was a projection, whose failure is in the build's tally."""
        job, name = self._definitions().resolve_job_def(job_name), build.brain.config.brain.name
        key = name
        if isinstance(job.partitions_def, dg.MultiPartitionsDefinition):
            key = dg.MultiPartitionKey({BRAIN: name, DAY: (day or datetime.now(UTC).date()).isoformat()})
        instance.add_dynamic_partitions(PARTITIONS, [name])
        brains, failed_before = Brains(build), len(build.tally.failed_projections)
        tags = {BRAIN: name, BUDGET: build.options.budget_id, UNDER_LOCK: "true"}
        tags[REPOSITORY] = f"__repository__@{LOCATION}"
        result = job.execute_in_process(
            {**QUIET, **(config or {})}, instance, key, raise_on_error=False, tags=tags, resources={"brains": brains}
        )
        if any(isinstance(error, dg.DagsterExecutionInterruptedError) for error in brains.errors):
            raise KeyboardInterrupt
        if len(brains.errors) > len(build.tally.failed_projections) - failed_before:
            raise brains.errors[0]
        if not result.success and not brains.errors:
            if _was_interrupted(result):
                raise KeyboardInterrupt
            raise BrainError(f"Dagster's run {result.run_id} failed outside any step. Its log in the UI says why.")

    def nightly_jobs(self) -> list[tuple[int, str]]:
        """The order and the name of each job that has joined the night."""
        jobs = self._definitions().jobs or ()
        tags = {job.name: job.tags or {} for job in jobs}
        return sorted((int(own[NIGHTLY_ORDER]), name) for name, own in tags.items() if NIGHTLY_ORDER in own)


def _was_interrupted(result: dg.ExecuteInProcessResult) -> bool:
    """Dagster catches a Ctrl-C that comes between two steps, and only records it."""
    errors = [getattr(event.event_specific_data, "error", None) for event in result.all_events]
    names = {"DagsterExecutionInterruptedError", "KeyboardInterrupt"}
    return any(error and error.cls_name in names for error in errors)
