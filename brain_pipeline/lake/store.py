"""The lake's bookkeeping: HEAD, manifests and locks. It loads no dataframe library, so asking it is quick."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from brain_pipeline.core.errors import BrainError, DamageError, FormatVersionError, NotCompiledError
from brain_pipeline.core.files import remove, write_atomically
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.manifest import FORMAT_VERSION, Draft, Manifest

FIRST_ID = "000001"
START_AGAIN = "move the lake folder aside and compile again; stored model results are reused"


class Lake:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.data = root / "data"
        self.snapshots = root / "snapshots"
        self.staging = root / "staging"
        self.progress = root / "progress.json"
        """What the holder of the lock is doing."""

    def head_id(self) -> str | None:
        try:
            return (self.root / "HEAD").read_text(encoding="utf-8", errors="replace").strip()
        except FileNotFoundError:
            return None

    def head(self) -> Manifest | None:
        with self.reading() as head:
            return head

    def require_head(self) -> Manifest:
        if head := self.head():
            return head
        raise NotCompiledError

    @contextmanager
    def reading(self) -> Iterator[Manifest | None]:
        """Yield HEAD, which `gc` leaves alone until the block ends, however many compiles publish meanwhile."""
        while (snapshot_id := self.head_id()) is not None:
            with self._lease(snapshot_id) as is_held:
                if is_held:
                    yield self.manifest(snapshot_id)
                    return
            if self.head_id() == snapshot_id:
                break
        if snapshot_id is not None or self._stored_ids() not in ([], [FIRST_ID]):
            raise self._damaged(self._manifest_file(snapshot_id) if _is_id(snapshot_id) else self.root / "HEAD")
        yield None

    @contextmanager
    def holding(self, snapshot_id: str) -> Iterator[Manifest]:
        """As `reading`, for any snapshot."""
        with self._lease(snapshot_id):
            yield self.manifest(snapshot_id)

    def manifest(self, snapshot_id: str) -> Manifest:
        path = self._manifest_file(snapshot_id)
        try:
            values = json.loads(path.read_bytes())
            if values["format_version"] > FORMAT_VERSION:
                raise FormatVersionError(path, values["format_version"], FORMAT_VERSION)
            return Manifest.model_validate(values)
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise self._damaged(path) from error

    def ids(self) -> list[str]:
        """The published snapshots, oldest first."""
        stored = self._stored_ids()
        return stored[:-1] if stored and self._was_never_published(stored[-1]) else stored

    def paths(self, tables: Draft, name: str) -> list[Path]:
        return [self.root / file.path for file in tables.tables.get(name, [])]

    def next_id(self) -> str:
        """Snapshots are numbered in the order of their publishing. A kill may leave a gap."""
        return f"{max(map(int, self._stored_ids()), default=0) + 1:06}" if self.ids() else FIRST_ID

    def swap_head(self, manifest: Manifest) -> None:
        """Publish. All that the manifest names is on disk already, so one rename makes it current."""
        if (current := self.head_id()) != manifest.base:
            raise BrainError(
                f"the new tables were built on snapshot {manifest.base}, but {current} is current now. Compile again."
            )
        self.drop_unpublished()
        write_atomically(self._manifest_file(manifest.id), manifest.model_dump_json(indent=1))
        write_atomically(self.root / "HEAD", f"{manifest.id}\n")

    def drop_unpublished(self) -> None:
        """Remove the manifest of a run that was killed just before its swap."""
        for snapshot_id in set(self._stored_ids()) - set(self.ids()):
            self._manifest_file(snapshot_id).unlink()

    def drop(self, snapshot_id: str) -> bool:
        """Remove a snapshot's manifest, unless a reader holds it."""
        path = self._manifest_file(snapshot_id)
        if sys.platform == "win32":
            try:
                path.unlink()
            except PermissionError:
                return False
        else:
            import fcntl

            with path.open("r+b") as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    return False
                path.unlink()
        return True

    def is_paused(self, head: Manifest | None) -> bool:
        """Whether HEAD is a rollback that no person has compiled over. It is in the manifest, so no kill loses it."""
        if head is None or head.restores is None:
            return False
        resumed = self.root / "RESUMED"
        return not resumed.exists() or resumed.read_bytes().strip() != head.id.encode()

    def resume(self, head: Manifest) -> None:
        if self.is_paused(head):
            write_atomically(self.root / "RESUMED", f"{head.id}\n")

    @contextmanager
    def lock(self, progress: Progress | None = None) -> Iterator[None]:
        """Admit one writer. The operating system frees the lock when its holder dies."""
        with self.lock_if_free() as is_held:
            if is_held:
                with self._clearing_progress():
                    yield
                return
        (progress or Progress()).note("Another run is writing to this brain; waiting for it to finish.")
        with self._writers_lock(), self._clearing_progress():
            yield

    @contextmanager
    def lock_if_free(self) -> Iterator[bool]:
        """Yield whether the lock was free, and if so hold it."""
        lock = self._writers_lock()
        try:
            lock.acquire(blocking=False)
        except Timeout:
            is_held = False
        else:
            is_held = True
        try:
            yield is_held
        finally:
            lock.release()

    def is_locked(self) -> bool:
        """Whether a writer holds the lock. It writes nothing, and two who ask do not take each other for one."""
        if sys.platform == "win32":
            with self.lock_if_free() as is_free:
                return not is_free
        import fcntl

        if (file := _open_if_there(self.root / "lock")) is None:
            return False
        with file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
            return False

    @contextmanager
    def _clearing_progress(self) -> Iterator[None]:
        """Before, too, since a writer that was killed has left its own."""
        if self.progress.exists():
            remove(self.progress)
        try:
            yield
        finally:
            if self.progress.exists():
                remove(self.progress)

    def _writers_lock(self) -> FileLock:
        self.root.mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / "lock", thread_local=False)

    @contextmanager
    def _lease(self, snapshot_id: str) -> Iterator[bool]:
        """Yield whether the manifest exists. A shared lock on it costs no write, and ends with its process."""
        path = self._manifest_file(snapshot_id)
        if (file := _open_if_there(path) if _is_id(snapshot_id) else None) is None:
            yield False
            return
        with file:
            if sys.platform != "win32":  # There, a file that is open cannot be removed.
                import fcntl

                fcntl.flock(file, fcntl.LOCK_SH)
            yield path.exists()

    def _manifest_file(self, snapshot_id: str | None) -> Path:
        return self.snapshots / f"{snapshot_id}.json"

    def _stored_ids(self) -> list[str]:
        return sorted((path.stem for path in self.snapshots.glob("*.json") if _is_id(path.stem)), key=int)

    def _was_never_published(self, newest: str) -> bool:
        head_id = self.head_id()
        try:
            return newest != head_id and self.manifest(newest).base == head_id
        except DamageError:
            return False

    def _damaged(self, path: Path) -> DamageError:
        others = [other for other in self._stored_ids() if other != path.stem]
        remedy = f"run `brain rollback --to {others[-1]}` and compile again" if others else START_AGAIN
        return DamageError(f"{path} is missing or damaged. Restore it from a backup, or {remedy}.")


def _is_id(text: str | None) -> bool:
    return text is not None and text.isascii() and text.isdigit()


def _open_if_there(path: Path) -> BinaryIO | None:
    try:
        return path.open("rb")
    except FileNotFoundError:
        return None
