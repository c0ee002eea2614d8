"""The resource that turns a run's partition into a brain, held under its lock until the run ends."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date

import dagster as dg

from brain_pipeline.config.registry import Registry
from brain_pipeline.lake.store import Lake
from brain_pipeline.steps.build import Build, Options

BRAIN, DAY = "brain", "day"
"""The dimensions of a partition."""

FROM_THE_UI = Options(replace_stale=True, reread=True)
"""A person who materializes a partition means that it should be redone, with the settings as they are now."""


class Brains:
    def __init__(self, held: Build | None = None) -> None:
        """`held` is the build of a command that has the lock already, and keeps it across its runs."""
        self._build, self._stack = held, ExitStack()
        self.errors: list[BaseException] = []
        """What the steps raised, for a caller that wants the exception and not Dagster's record of it."""

    @contextmanager
    def open(self, context: dg.AssetExecutionContext) -> Iterator[Build]:
        try:
            if self._build is None:
                key = context.partition_key
                brain = Registry().open(key.keys_by_dimension[BRAIN] if isinstance(key, dg.MultiPartitionKey) else key)
                self._stack.enter_context(Lake(brain.lake).lock())
                self._build = Build(brain, FROM_THE_UI)
            self._build.run_id = context.run.run_id
            yield self._build
        except BaseException as error:
            self.errors.append(error)
            raise

    def close(self) -> None:
        self._stack.close()


def day_of(context: dg.AssetExecutionContext) -> date:
    return date.fromisoformat(context.multi_partition_key.keys_by_dimension[DAY])


@dg.resource(description="Opens the brain that a partition names, and holds its lock for the run.")
def brains_resource() -> Iterator[Brains]:
    brains = Brains()
    try:
        yield brains
    finally:
        brains.close()
