"""`Brain.compile` and `Brain.backfill`."""

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from brain_pipeline.api.base import run_job
from brain_pipeline.api.setup import SetupApi
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.settings import parse_config, split_key
from brain_pipeline.core.errors import BrainError, UsageError
from brain_pipeline.core.interrupts import keeping_interrupts
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.llm import ConsentNeeded, Llm
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.report import compile_report
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import StageResult
from brain_pipeline.schema.reports import CompileReport
from brain_pipeline.sources.away import refuse_away


class CompileApi(SetupApi):
    def compile(
        self,
        *,
        sources: Iterable[str | Path] = (),
        settings: Mapping[str, Any] | None = None,
        dry_run: bool = False,
        yes: bool = False,
        allow_empty: bool = False,
        strict: bool = False,
        progress: Progress | None = None,
    ) -> CompileReport:
        """Bring the graph, the wiki and the lint report up to date.

        `sources` are folders to add and `settings` are keys to change first; a dry run stores neither.
        `yes`, like a dry run, accepts the estimate of what an LLM will cost, for this run and all later ones.
        """
        changes, folders = dict(settings or {}), list(sources)
        if folders:
            changes["brain.sources"] = self._sources_with(folders)
        options = Options(allow_empty=allow_empty, strict=strict, yes=yes)
        if dry_run:
            return _dry_run(Runner(self._folder_with(changes), options, progress))
        if changes:
            self.update_config(changes)
        with self._writing(options, progress) as runner:
            return _compile(runner)

    def backfill(
        self,
        *,
        first_day: date | None = None,
        last_day: date | None = None,
        dry_run: bool = False,
        yes: bool = False,
        confirm_new_prompt: bool = False,
        progress: Progress | None = None,
    ) -> CompileReport:
        """Redo the stale chunks of some days, or of all, with the configured extractor, and then what follows.

        With `confirm_new_prompt`, the estimate must be accepted before a release's new prompt is paid for.
        """
        options = Options(yes=yes, replace_stale=True, first_day=first_day or date.min, last_day=last_day or date.max)
        if options.first_day > options.last_day:
            raise UsageError(f"the first day, {first_day}, is after the last, {last_day}. Swap them.")
        if dry_run:
            return _dry_run(Runner(self._folder(), options, progress))
        with self._writing(options, progress) as runner:
            if confirm_new_prompt and not yes:
                _confirm_new_prompt(runner)
            return _compile(runner)

    def _folder_with(self, changes: Mapping[str, Any]) -> BrainFolder:
        """The brain as it would be with other settings."""
        values = self._folder().config.model_dump(exclude_unset=True)  # Versions tell a default from a set value.
        for key, value in changes.items():
            section, name = split_key(key)
            values.setdefault(section, {})[name] = value
        return BrainFolder(self.path, parse_config(values, self.path))


def _compile(runner: Runner) -> CompileReport:
    inputs, options = runner.inputs, runner.options
    before = inputs.head
    _check_consent(runner)
    may_be_stale = options.replace_stale and (inputs.stale_chunks() or runner.brain.config.wiki.synthesis)
    is_due = not inputs.is_settled() or may_be_stale
    if before and not is_due and inputs.projections_are_current():
        inputs.scan.save()
        if options.strict:
            before.summary.refuse_unreadable()
            refuse_away(inputs.scan.away)
    else:
        # The runner has the options already. They are in the run's config for whoever re-executes it.
        config: dict[str, Any] = {name: getattr(options, name) for name in ("replace_stale", "allow_empty", "strict")}
        if (options.first_day, options.last_day) != (date.min, date.max):
            config |= {"first_day": options.first_day.isoformat(), "last_day": options.last_day.isoformat()}
        try:
            run_job(runner, "compile", lead_compile=config)
        except BrainError as error:
            if not (runner.first_snapshot and runner.inputs.snapshot.manifest.summary.pending_chunks):
                raise
            runner.results["early_snapshots"] = StageResult(warnings=[f"the compile stopped part-way: {error}"])
    return compile_report(runner, before.id if before else None)


@keeping_interrupts()
def _dry_run(runner: Runner) -> CompileReport:
    from brain_pipeline.pipeline.dry_run import dry_run

    report = dry_run(runner)
    for model in runner.llm.planned:
        runner.llm.budget.ledger.record_consent(model)
    return report


def _check_consent(runner: Runner) -> None:
    """Refuse before the run starts, and with the estimate for the whole command."""
    llm, options = runner.llm, runner.options
    if options.yes and llm.is_configured:
        llm.budget.ledger.record_consent(llm.endpoint.model)
    if not runner.inputs.recipe.is_paid:
        return
    llm.budget.require_price(llm.endpoint.model)
    if not llm.budget.has_consent(llm.endpoint.model) and (options.replace_stale or not runner.inputs.is_settled()):
        trial = _plan(runner)
        if models := sorted(model for model in trial.planned if not llm.budget.has_consent(model)):
            raise ConsentNeeded(" and ".join(models), trial.usage)


def _confirm_new_prompt(runner: Runner) -> None:
    """Refuse a backfill that would pay again for chunks that only an upgrade has made stale."""
    recipe = runner.inputs.recipe
    if any(map(recipe.reprompts, runner.inputs.recipes().values())) and (llm := _plan(runner)).planned:
        raise ConsentNeeded(f"this release's prompt for {recipe.model}", llm.usage)


def _plan(runner: Runner) -> Llm:
    """The client of a dry run, which holds the estimate. It accepts nothing."""
    from brain_pipeline.pipeline.dry_run import dry_run

    dry_run(trial := Runner(runner.brain, runner.options, runner.progress))
    return trial.llm
