"""What a kind of sync job is given. Plugins get the same as the built-in kinds."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, ConfigDict

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.sections.memory import SyncJob
from brain_pipeline.core.errors import BrainError, UsageError
from brain_pipeline.core.files import write_atomically
from brain_pipeline.domains.spec import Domain
from brain_pipeline.memory.events import Given, add_events
from brain_pipeline.memory.validation import Model, checked
from brain_pipeline.schema.events import EventsAdded
from brain_pipeline.schema.sync import SyncResult

MAX_WARNINGS = 10


class JobOptions(BaseModel):
    """The base of a kind's options, under which a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", strict=True)


@dataclass(frozen=True)
class SyncRun:
    brain: BrainFolder
    domain: Domain
    job: SyncJob
    cursor: str | None
    """What the last good run returned. None at first, and after the job's options have changed."""
    result: SyncResult

    @property
    def folder(self) -> Path:
        return self.brain.synced(self.job.name)

    def options(self, model: type[Model]) -> Model:
        try:
            return checked(model, self.job.options)
        except UsageError as error:
            raise UsageError(f"its options in config.toml are wrong: {error}") from None

    def warn(self, message: str) -> None:
        if len(self.result.warnings) < MAX_WARNINGS:
            self.result.warnings.append(message)
        elif len(self.result.warnings) == MAX_WARNINGS:
            self.result.warnings.append("there are more like these.")

    def add_events(self, events: Iterable[Given]) -> EventsAdded:
        """It is idempotent, so a job may read further back than it must."""
        report = add_events(self.brain, events)
        self.result.events += report.added
        for rejected in report.rejected:
            self.warn(f"row {rejected.line} was left out: {rejected.reason}")
        return report

    def mirror(self, files: Iterable[tuple[str, bytes]]) -> None:
        """Make the job's folder hold exactly these files. One that is unchanged is not touched."""
        kept = set()
        for name, content in files:
            path = self._place(name)
            kept.add(path)
            if not path.is_file() or path.read_bytes() != content:
                self._clear_way(path)
                write_atomically(path, content, durable=False)
                self.result.files_written += 1
        # Where names ignore case, a file that was renamed only in case is still listed by its old name.
        by_folded_name = {str(path).casefold(): path for path in kept}
        for path in [*sorted(self.folder.rglob("*"), reverse=True), self.folder]:
            if path.is_dir() and not path.is_symlink():
                # An empty source folder would be taken for an unmounted drive, so the job's own goes too.
                if not any(path.iterdir()):
                    path.rmdir()
            elif path not in kept and path != self.folder:
                twin = by_folded_name.get(str(path).casefold())
                if not (twin and twin.samefile(path)):
                    path.unlink()
                    self.result.files_removed += 1

    def _place(self, name: str) -> Path:
        path = self.folder / name
        if ".." in PurePosixPath(name.replace("\\", "/")).parts or self.folder not in path.parents:
            raise BrainError(f"it named the file {name!r}, which is outside its folder. Exclude that file.")
        return path

    def _clear_way(self, path: Path) -> None:
        """A file may have become a folder, or a folder a file."""
        if path.is_dir():
            shutil.rmtree(path)
        for parent in path.parents[: len(path.relative_to(self.folder).parts) - 1]:
            if parent.is_file():
                parent.unlink()


Kind = Callable[[SyncRun], str | None]
"""Does one run, and returns the cursor for the next."""
