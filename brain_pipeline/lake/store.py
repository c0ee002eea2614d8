"""The lake's bookkeeping: HEAD, manifests and the lock. It loads no dataframe library, so asking it is quick."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from brain_pipeline.core.errors import BrainError, DamageError, FormatVersionError
from brain_pipeline.core.files import write_atomically
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.manifest import FORMAT_VERSION, Draft, Manifest


class Lake:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.data = root / "data"
        self.snapshots = root / "snapshots"
        self.staging = root / "staging"

    def head_id(self) -> str | None:
        try:
            return (self.root / "HEAD").read_text(encoding="utf-8", errors="replace").strip()
        except FileNotFoundError:
            return None

    def head(self) -> Manifest | None:
        snapshot_id = self.head_id()
        return None if snapshot_id is None else self.manifest(snapshot_id)

    def require_head(self) -> Manifest:
        if head := self.head():
            return head
        raise BrainError("this brain has not been compiled yet. Run `brain compile` first.")

    def manifest(self, snapshot_id: str) -> Manifest:
        path = self.snapshots / f"{snapshot_id}.json"
        try:
            values = json.loads(path.read_bytes())
            if values["format_version"] > FORMAT_VERSION:
                raise FormatVersionError(path, values["format_version"], FORMAT_VERSION)
            return Manifest.model_validate(values)
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise DamageError(
                f"the manifest {path} is missing or damaged. Restore it from a backup, or move {self.root} aside "
                "and compile again; stored model results are reused."
            ) from error

    def paths(self, tables: Draft, name: str) -> list[Path]:
        return [self.root / file.path for file in tables.tables.get(name, [])]

    def next_id(self) -> str:
        """Snapshots are numbered in the order of their publishing."""
        return f"{int(self.head_id() or 0) + 1:06}"

    def swap_head(self, manifest: Manifest) -> None:
        """Publish. All that the manifest names is on disk already, so one rename makes it current."""
        if (current := self.head_id()) != manifest.base:
            raise BrainError(
                f"the new tables were built on snapshot {manifest.base}, but {current} is current now. Compile again."
            )
        write_atomically(self.snapshots / f"{manifest.id}.json", manifest.model_dump_json(indent=1))
        write_atomically(self.root / "HEAD", f"{manifest.id}\n")

    @contextmanager
    def lock(self, progress: Progress | None = None) -> Iterator[None]:
        """Admit one writer. The operating system frees the lock when its holder dies."""
        self.root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / "lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            (progress or Progress()).note("Another run is writing to this brain; waiting for it to finish.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
