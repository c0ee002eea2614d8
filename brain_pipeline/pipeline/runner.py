"""Runs stages for one brain, whose lock the caller holds. It imports nothing of Dagster."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import cached_property
from inspect import signature
from typing import TYPE_CHECKING, Any, TypeVar

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import BrainError, NotCompiledError, describe
from brain_pipeline.core.forecast import Forecast
from brain_pipeline.core.progress import Progress
from brain_pipeline.journal.dismissals import dismissed
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.receipts import Receipt
from brain_pipeline.lake.store import Lake
from brain_pipeline.models.llm import Llm
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.stages import BUILD, Check, Stage, StageResult, ancestors

if TYPE_CHECKING:
    from brain_pipeline.pipeline.corpus import Corpus
    from brain_pipeline.pipeline.draft import DraftTables

T = TypeVar("T")

PAUSED = "this brain was rolled back, so only a person may compile it. Run `brain compile`, or launch the job compile."


class Runner:
    def __init__(self, brain: BrainFolder, options: Options | None = None, progress: Progress | None = None) -> None:
        self.brain, self.options = brain, options or Options()
        self.progress = Forecast(progress or Progress(), Lake(brain.lake).progress)
        self.first_snapshot: Manifest | None = None
        """The first that a long compile published on its way."""
        self.run_id = ""
        self.selected_days: list[date] | None = None
        """The days that the per-day stages work on. None stands for those that have work."""
        self.results: dict[str, StageResult] = {}
        self.checks: list[Check] = []
        """Those of the stage that ran last, also if it failed."""
        self.failed_projections: dict[str, str] = {}
        self._stage: Stage | None = None

    def run(self, stage: Stage) -> StageResult:
        """Bring a stage's inputs up to date, and run it.

        The stages before it read only what is new: they redo nothing, and do not ask again about pending chunks. A
        projection's input is HEAD, and the journal is read live, so neither compiles, learns or syncs first.
        """
        self.checks.clear()
        if stage in BUILD:
            if self.must_pause():
                raise BrainError(PAUSED)
            only_new = replace(self.options, replace_stale=False, retry_pending=False, reread=False)
            for earlier in ancestors(stage):
                if earlier in BUILD and earlier.name not in self.results:
                    self._execute(earlier, only_new)
        return self._execute(stage, self.options)

    def must_pause(self) -> bool:
        return self.options.unattended and self.inputs.lake.is_paused(self.inputs.head)

    def days(self, stage: Stage) -> list[date]:
        """Which days have work is decided once, as a stage that does the work would change the answer."""
        if self.selected_days is not None:
            return self.selected_days
        return self._days_of_events if stage.group == "learning" else self._days_of_sources

    @cached_property
    def days_left(self) -> list[date]:
        """The days without work that a source has left since HEAD, as it was edited or deleted."""
        left = self.inputs.published["sources"].join(self.corpus.backlog, on=["source_id", "day"], how="anti")
        return sorted(set(left["day"]) - set(self._days_of_sources))

    def refresh(self) -> None:
        """Read HEAD, the journal and the files again when they are next needed."""
        for name in ("inputs", "corpus", "draft"):
            vars(self).pop(name, None)

    @property
    def warnings(self) -> list[str]:
        return [warning for result in self.results.values() for warning in result.warnings]

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.brain, self.progress, allow_empty=self.options.allow_empty)

    @cached_property
    def corpus(self) -> "Corpus":
        from brain_pipeline.pipeline.corpus import Corpus

        return Corpus(self.inputs, self._require_read)

    @cached_property
    def draft(self) -> "DraftTables":
        from brain_pipeline.pipeline.draft import DraftTables

        return DraftTables(self.inputs, self.corpus)

    @cached_property
    def llm(self) -> Llm:
        """Every stage's calls go through it, and so share the budget, the consent and the report."""
        return Llm(self.brain, yes=self.options.yes, budget_id=self.options.budget_id, run_id=lambda: self.run_id)

    def call(self, stage: Stage, function: Callable[..., T], **given: Any) -> T:
        """Call a function of a stage with what its parameters name, unless that is `given`."""
        names = signature(function).parameters
        arguments = {name: given[name] if name in given else self._argument(stage, name) for name in names}
        outer, self._stage = self._stage, stage
        try:
            return function(**arguments)
        finally:
            self._stage = outer

    def _argument(self, stage: Stage, name: str) -> Any:
        import polars as pl

        from brain_pipeline.linking.decisions import Decisions
        from brain_pipeline.pipeline.draft import DeclaredTables

        match name:
            case "brain" | "options" | "progress" | "run_id" | "llm" | "corpus" | "draft" | "inputs":
                return getattr(self, name)
            case "domain" | "recipe" | "scan" | "lake" | "published":
                return getattr(self.inputs, name)
            case "delta":
                return self.draft.delta
            case "days":
                return self.days(stage)
            case "backlog":
                is_waiting = pl.col("source_id").is_in(self.options.waiting)
                return self.corpus.backlog.filter(pl.col("day").is_in(self.days(stage)), ~is_waiting)
            case "decisions":
                return Decisions.read(self.inputs.journal, self.inputs.journal_seq)
            case "dismissed":
                return dismissed(self.inputs.journal, self.inputs.journal_seq)
            case "tables":
                return DeclaredTables(self.draft.tables, stage.require_read)
            case "snapshot":
                snapshot = self.inputs.snapshot
                return replace(snapshot, tables=DeclaredTables(snapshot.tables, stage.require_read), llm=self.llm)
            case "extraction":
                return self.call(stage, stage.module.Extraction)
            case "report_check":
                return self.checks.append
        raise TypeError(f"the stage {stage.name} asks for {name}, which no runner has.")

    def _execute(self, stage: Stage, options: Options) -> StageResult:
        if stage.group == "outputs":
            result = self._project(stage)
        elif stage.group == "graph" and self.draft.has_run(stage):
            result = StageResult()
        else:
            result = self.call(stage, stage.module.run, options=options)
        if result.tables:
            self.draft.add(stage, result)
        if stage.name == "snapshot":
            del self.corpus, self.draft  # They stand on the HEAD that was just replaced.
        elif stage.group in ("sync", "learning"):
            self.refresh()
        self.results[stage.name] = result
        return result

    def _project(self, stage: Stage) -> StageResult:
        receipt = Receipt(self.brain, stage.name)
        if self.inputs.head is None:
            raise NotCompiledError
        if self.inputs.is_current(stage) and not self.options.reread:
            return StageResult()
        try:
            snapshot = replace(self._argument(stage, "snapshot"), delta=self.inputs.delta(stage))
            receipt.revoke()
            made = self.call(stage, stage.module.run, snapshot=snapshot)
            receipt.issue(self.inputs.stamp(stage), made.files, made.listing)
        except Exception as error:
            self.failed_projections[stage.name] = describe(error)
            raise
        return StageResult(made.counts, made.warnings)

    def _require_read(self, table: str) -> None:
        if self._stage:
            self._stage.require_read(table)

    @cached_property
    def _days_of_sources(self) -> list[date]:
        from brain_pipeline.pipeline.corpus import has_work

        return sorted(self.corpus.backlog.filter(has_work(self.options))["day"].unique())

    @cached_property
    def _days_of_events(self) -> list[date]:
        from brain_pipeline.memory.learning import pending_days
        from brain_pipeline.memory.session import reading

        with reading(self.brain) as session:
            return pending_days(session)
