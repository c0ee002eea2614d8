"""Compiling and backfilling."""

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from brain_pipeline.api.setup import Setup
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.settings import parse_config, split_key
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.gc_tuning import sparing_collector
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.llm import ConsentNeeded
from brain_pipeline.schema.reports import CompileReport
from brain_pipeline.steps.build import Build, Options
from brain_pipeline.steps.projecting import PROJECTIONS, shows_head
from brain_pipeline.steps.reporting import compile_report, refuse_unreadable

Days = tuple[date, date]
EVERY_DAY: Days = (date.min, date.max)


class Compiling(Setup):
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
            return self._dry_run(Build(self._folder_with(changes), options, progress), EVERY_DAY)
        if changes:
            self.update_config(changes)
        with self._writing(options, progress) as build:
            return self._run(build, EVERY_DAY)

    def backfill(
        self,
        *,
        first_day: date | None = None,
        last_day: date | None = None,
        dry_run: bool = False,
        yes: bool = False,
        progress: Progress | None = None,
    ) -> CompileReport:
        """Redo the stale chunks of some days, or of all, with the configured extractor, and then what follows."""
        days, options = (first_day or date.min, last_day or date.max), Options(yes=yes, replace_stale=True)
        if days[0] > days[1]:
            raise UsageError(f"the first day, {first_day}, is after the last, {last_day}. Swap them.")
        if dry_run:
            return self._dry_run(Build(self._folder(), options, progress), days)
        with self._writing(options, progress) as build:
            return self._run(build, days)

    def _run(self, build: Build, within: Days) -> CompileReport:
        before = build.head
        self._check_consent(build, within)
        is_stale = before and build.options.replace_stale and before.summary.stale_chunks(build.recipe.id)
        if build.is_settled() and before and not is_stale and all(shows_head(build, name) for name in PROJECTIONS):
            build.scan.save()
            if build.options.strict:
                refuse_unreadable(before.summary)
        else:
            build.progress.start("Starting Dagster")
            with sparing_collector("dagster"):
                from brain_pipeline.definitions import materialize

            materialize(build, _days(build, within), self._registry.home)
        return compile_report(build, before.id if before else None)

    def _dry_run(self, build: Build, within: Days) -> CompileReport:
        from brain_pipeline.steps.dry_run import dry_run

        report = dry_run(build, _days(build, within))
        for model in build.llm.planned:
            build.llm.budget.ledger.record_consent(model)
        return report

    def _check_consent(self, build: Build, within: Days) -> None:
        """Refuse before any run starts, and with the estimate for the whole command."""
        llm = build.llm
        if build.options.yes and llm.is_configured:
            llm.budget.ledger.record_consent(llm.endpoint.model)
        if build.recipe.extractor != "llm":
            return
        llm.budget.require_price(llm.endpoint.model)
        if not llm.budget.has_consent(llm.endpoint.model) and (build.options.replace_stale or not build.is_settled()):
            from brain_pipeline.steps.dry_run import dry_run

            trial = Build(build.brain, build.options, build.progress)
            dry_run(trial, _days(trial, within))
            if models := sorted(model for model in trial.llm.planned if not llm.budget.has_consent(model)):
                raise ConsentNeeded(" and ".join(models), trial.llm.usage)

    def _folder_with(self, changes: Mapping[str, Any]) -> BrainFolder:
        """The brain as it would be with other settings."""
        values = self._folder().config.model_dump()
        for key, value in changes.items():
            section, name = split_key(key)
            values[section][name] = value
        return BrainFolder(self.path, parse_config(values, self.path))


def _days(build: Build, within: Days) -> list[date]:
    from brain_pipeline.steps.backlog import days_with_work

    return [day for day in days_with_work(build) if within[0] <= day <= within[1]]
