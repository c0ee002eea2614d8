"""What every area of `Brain` builds on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from brain_pipeline.config.folder import CONFIG_FILE, BrainFolder
from brain_pipeline.config.registry import Registry
from brain_pipeline.core.errors import BrainError, describe
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.store import Lake
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.steps.build import Build, Options


class BrainBase:
    def __init__(self, folder_or_name: str | Path = ".") -> None:
        """Open the brain in a folder, or the one that is registered under a name."""
        self._registry = Registry()
        self.path = self._registry.locate(folder_or_name).resolve()
        BrainFolder.require(self.path)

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
        return Build(self._folder()).snapshot

    @contextmanager
    def _writing(self, options: Options | None = None, progress: Progress | None = None) -> Iterator[Build]:
        """Hold the brain's lock, waiting for it if need be."""
        folder = self._folder()
        try:
            self._registry.register(folder.config.brain.name, self.path)
            with Lake(folder.lake).lock(progress):
                yield Build(self._folder(), options, progress)
        except OSError as error:
            raise BrainError(describe(error)) from error
