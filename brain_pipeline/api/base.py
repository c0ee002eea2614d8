"""The base class of `Brain`'s parts: it opens the brain, takes its lock and runs jobs."""

import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from brain_pipeline.config.folder import CONFIG_FILE, BrainFolder
from brain_pipeline.config.registry import Registry
from brain_pipeline.core.errors import BrainError, describe
from brain_pipeline.core.gc_tuning import sparing_collector
from brain_pipeline.core.interrupts import keeping_interrupts
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.registry import load_domain
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.store import Lake
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.sources.generated import erased_sources


class BrainBase:
    def __init__(self, folder_or_name: str | Path = ".") -> None:
        """Open the brain in a folder, or the one that is registered under a name."""
        self._registry = Registry()
        self.path = self._registry.locate(folder_or_name).resolve()
        if not (self.path / CONFIG_FILE).is_file() and str(folder_or_name) in self._registry.brains():
            self._registry.find(str(folder_or_name))  # Says that it has moved.
        BrainFolder.require(self.path)
        self._registry.follow_move(self.path)
        self._keeps_tables = False
        """Set by `warm`. Until then each call reads the tables that it needs, and holds on to no snapshot."""
        self._kept: Snapshot | None = None

    @staticmethod
    def exists(folder_or_name: str | Path) -> bool:
        return (Registry().locate(folder_or_name) / CONFIG_FILE).is_file()

    def __repr__(self) -> str:
        return f"Brain({str(self.path)!r})"

    @property
    def name(self) -> str:
        return self._folder().config.brain.name

    def _folder(self) -> BrainFolder:
        """The settings are read for each call, so a `Brain` that lives long follows config.toml."""
        return BrainFolder.open(self.path)

    def _snapshot(self) -> Snapshot:
        """HEAD, which `gc` leaves alone for as long as anything refers to its tables, without what is forgotten."""
        from brain_pipeline.lake.forgotten import TablesWithout
        from brain_pipeline.lake.tables import Tables

        folder = self._folder()
        lake = Lake(folder.lake)
        with ExitStack() as lease:
            head = lease.enter_context(lake.reading()) or lake.require_head()
            if (kept := self._kept) and (kept.manifest.id, kept.manifest.published_at) == (head.id, head.published_at):
                snapshot = Snapshot(folder, load_domain(folder), head, kept.tables)
            else:
                snapshot = Snapshot(folder, load_domain(folder), head, Tables(lake, head))
                weakref.finalize(snapshot.tables, lease.pop_all().close)
                self._kept = snapshot if self._keeps_tables else None
        if forgotten := frozenset(erased_sources(Journal(folder.journal), after=head.journal_seq)):
            return replace(snapshot, tables=TablesWithout(snapshot.tables, forgotten), forgotten=forgotten)
        return snapshot

    @contextmanager
    def _writing(self, options: Options | None = None, progress: Progress | None = None) -> Iterator[Runner]:
        with self._locked(progress) as folder:
            yield Runner(folder, options, progress)

    @contextmanager
    def _locked(self, progress: Progress | None = None) -> Iterator[BrainFolder]:
        """Hold the brain's lock, waiting for it if need be."""
        folder = self._folder()
        try:
            self._registry.register(folder.config.brain.name, self.path)
            with Lake(folder.lake).lock(progress), keeping_interrupts():
                yield self._folder()
        except OSError as error:
            raise BrainError(describe(error)) from error


def run_job(runner: Runner, name: str, **config: dict[str, Any]) -> None:
    """Run one of Dagster's jobs, with config for some of its ops. The caller holds the lock."""
    runner.progress.start("Starting Dagster")
    with sparing_collector("dagster"):
        from brain_pipeline.resources.launch import launch

        if name == "compile":  # It runs after every edit, and needs none of the other definitions.
            from brain_pipeline.assets.jobs import compile_job as job
        else:
            from brain_pipeline.definitions import defs

            job = defs.resolve_job_def(name)
    launch(job, runner, config)
