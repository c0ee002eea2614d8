"""The resource that turns a run's partition into a brain, held under its lock until the run ends."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date

import dagster as dg

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.registry import Registry
from brain_pipeline.core.progress import LineProgress
from brain_pipeline.lake.receipts import FollowUp
from brain_pipeline.lake.store import Lake
from brain_pipeline.resources.tags import BACKFILL, BRAIN, BUDGET, TRIGGER
from brain_pipeline.steps.build import Build, Options

DAY = "day"
"""With `BRAIN`, the dimensions of a partition."""

Context = dg.AssetExecutionContext | dg.OpExecutionContext


class Brains:
    def __init__(self, held: Build | None = None) -> None:
        """`held` is the build of a command that has the lock already, and keeps it across its runs."""
        self._build, self._stack, self._is_alone = held, ExitStack(), held is None
        self._folder = held.brain if held else None
        self.errors: list[BaseException] = []
        """What the steps raised, for a caller that wants the exception and not Dagster's record of it."""

    @contextmanager
    def open(self, context: Context) -> Iterator[Build]:
        try:
            if self._build is None:
                self._build = Build(self.hold(context), options_of(context.run), Logged(context))
            self._build.run_id, before = context.run.run_id, self._build.head
            yield self._build
            # Only a day's run asks a model, so a snapshot of files that none has read leaves their chunks pending.
            left_work = (head := self._build.head) and head != before and head.summary.pending_chunks
            if self._is_alone and (left_work or isinstance(context.partition_key, dg.MultiPartitionKey)):
                groups = context.assets_def.group_names_by_key.values() if context.has_assets_def else ()
                FollowUp(self._build.brain).ask(context.run.run_id, self._build.options.budget_id, groups)
        except BaseException as error:
            self.errors.append(error)
            raise

    def hold(self, context: Context) -> BrainFolder:
        """Take the brain's lock, and read nothing but its settings."""
        if self._folder is None:
            key = context.partition_key
            name = key.keys_by_dimension[BRAIN] if isinstance(key, dg.MultiPartitionKey) else key
            self._stack.enter_context(Lake(Registry().open(name).lake).lock(Logged(context)))
            self._folder = Registry().open(name)  # The settings may have changed during the wait.
        return self._folder

    def close(self) -> None:
        self._stack.close()


class Logged(LineProgress):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._log = context.log

    def note(self, message: str) -> None:
        self._log.info(message)


def options_of(run: dg.DagsterRun) -> Options:
    """A person who materializes a partition means that it should be redone, with the settings as they are now."""
    budget_id = run.tags.get(BUDGET) or run.tags.get(BACKFILL) or run.run_id
    by_hand = TRIGGER not in run.tags
    return Options(replace_stale=by_hand, reread=by_hand, unattended=not by_hand, budget_id=budget_id)


def day_of(context: Context) -> date:
    return date.fromisoformat(context.multi_partition_key.keys_by_dimension[DAY])


@dg.resource(description="Opens the brain that a partition names, and holds its lock for the run.")
def brains_resource() -> Iterator[Brains]:
    brains = Brains()
    try:
        yield brains
    finally:
        brains.close()
