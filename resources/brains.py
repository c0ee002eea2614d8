"""The resource that turns a run's partition into a brain's `Runner`, and holds the brain's lock until the run ends."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from typing import Any

import dagster as dg

from brain_pipeline.config.registry import Registry
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.interrupts import keeping_interrupts
from brain_pipeline.core.progress import LineProgress
from brain_pipeline.lake.store import Lake
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.resources.runs import close_dead_runs, mark_unless_canceled
from brain_pipeline.resources.tags import AFTER_DAYS, BACKFILL, BRAIN, BUDGET, OPENED, SPANS_DAYS, TRIGGER, USER

Context = dg.AssetExecutionContext | dg.OpExecutionContext

RUNS_TO_LOOK_BACK = 20


class CompileConfig(dg.Config):
    replace_stale: bool = False
    """Redo stale chunks, as `brain backfill` does."""
    first_day: str | None = None
    """Ask the extraction model about no day before this one, given as YYYY-MM-DD."""
    last_day: str | None = None
    """And about none after this one."""
    allow_empty: bool = False
    """Accept a source folder that has become empty."""
    strict: bool = False
    """Publish nothing if a file cannot be read."""


class Brains:
    def __init__(self, held: Runner | None = None) -> None:
        """`held` is the runner of a command that has the lock already."""
        self._runners = {held.brain.config.brain.name: held} if held else {}
        self._locks = ExitStack()
        self.errors: list[BaseException] = []
        """What the steps raised, for a command that wants the exception and not Dagster's record of it."""

    @contextmanager
    def open(self, context: Context, name: str | None = None) -> Iterator[Runner]:
        try:
            with keeping_interrupts():
                yield self.hold(context, name)
        except BaseException as error:
            self.errors.append(error)
            if isinstance(error, KeyboardInterrupt | dg.DagsterExecutionInterruptedError):
                mark_unless_canceled(context.instance, context.run.run_id)
            raise

    def hold(self, context: Context, name: str | None = None) -> Runner:
        """Wait for the brain's lock. `name` is by default the run's partition."""
        name, instance, run = name or context.partition_key, context.instance, context.run
        if name not in self._runners:
            self._locks.enter_context(Lake(Registry().open(name).lake).lock(progress := Logged(context)))
            close_dead_runs(instance, name)
            options = options_of(run, _budget_id(instance, run, name))
            # A re-execution inherits the tags that say who launched the first run.
            user = {USER: "re-execution"} if run.parent_run_id else {}
            instance.add_run_tags(run.run_id, {BRAIN: name, **_opened(name), **user})
            self._runners[name] = Runner(Registry().open(name), options, progress)  # With the settings of now.
        runner = self._runners[name]
        runner.run_id = run.run_id
        if isinstance(runner.progress.face, Logged):
            runner.progress.face.log = context.log
        return runner

    def close(self) -> None:
        self._locks.close()


BrainsResource = dg.ResourceParam[Brains]


class Logged(LineProgress):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.log = context.log

    def note(self, message: str) -> None:
        self.log.info(message)


def options_of(run: dg.DagsterRun, budget_id: str) -> Options:
    """A person who materializes a partition means that it should be redone, with the settings as they are now."""
    unattended = TRIGGER in run.tags
    if SPANS_DAYS not in run.tags:
        return Options(replace_stale=not unattended, reread=not unattended, unattended=unattended, budget_id=budget_id)
    # Read from the run, because a re-execution may leave out the op that has the config.
    ops: Any = run.run_config.get("ops", {})
    config = CompileConfig(**ops.get("lead_compile", {}).get("config", {})).model_dump(exclude_none=True)
    config |= {name: date.fromisoformat(config[name]) for name in ("first_day", "last_day") if name in config}
    # The compile after a backfill shares its estimate, which must not count again what the backfill left undone.
    retry_pending = run.tags.get(TRIGGER) != AFTER_DAYS or run.parent_run_id is not None
    return Options(**config, unattended=unattended, retry_pending=retry_pending, budget_id=budget_id)


def _opened(name: str) -> dict[str, str]:
    """A tag's key takes fewer characters than a brain's name may have."""
    return {f"{OPENED}_{digest(name)[:8]}": name}


def _budget_id(instance: dg.DagsterInstance, run: dg.DagsterRun, name: str) -> str:
    """The run that follows a person's run or backfill spends from the same budget."""
    if run.tags.get(TRIGGER) == AFTER_DAYS:
        earlier = instance.get_runs(dg.RunsFilter(tags=_opened(name)), limit=RUNS_TO_LOOK_BACK)
        run = next((each for each in earlier if not each.tags.keys() & {TRIGGER, SPANS_DAYS}), run)
    return run.tags.get(BUDGET) or run.tags.get(BACKFILL) or run.run_id


@dg.resource(description="Opens the brain that a partition names, and holds its lock for the run.")
def brains_resource() -> Iterator[Brains]:
    brains = Brains()
    try:
        yield brains
    finally:
        brains.close()
