"""The brains that a server has open: looks them up by name, keeps their indexes loaded and reports their status."""

import logging
import os
import threading
import time
from datetime import date
from pathlib import Path
from typing import Any

from brain_pipeline import Brain
from brain_pipeline.core.errors import BrainError, NotFoundError, UsageError, describe
from brain_pipeline.core.plurals import counted
from brain_pipeline.core.progress import time_left
from brain_pipeline.models.llm import ConsentNeeded
from brain_pipeline.schema.reports import Status
from brain_pipeline.schema.search import QueryResult
from brain_pipeline.schema.server import ServerStatus, State, Step
from brain_pipeline.server.jobs import Jobs
from brain_pipeline.sources.away import away_warnings

POLL_S = 0.5
RETRY_S = 30
CLOSING_S = 10
OUTPUTS = {"graph_load": "the database", "search_index": "search", "wiki_pages": "pages", "lint_report": "findings"}

log = logging.getLogger(__name__)


class HostedBrain:
    """One `Brain` serves every request. A thread loads each new snapshot, so that no question has to."""

    def __init__(self, brain: Brain) -> None:
        self.brain, self.jobs = brain, Jobs(brain)
        self._is_loading, self._closing = True, threading.Event()
        self._load_error: str | None = None
        self._follower = threading.Thread(target=self._follow, name="follow-head", daemon=True)
        self._follower.start()

    def close(self) -> None:
        self._closing.set()
        self._follower.join(CLOSING_S)

    def query(self, question: str, **options: Any) -> QueryResult:
        """No caller can accept an LLM's estimate here, so the lack of that costs only the written answer."""
        try:
            return self.brain.query(question, **options)
        except ConsentNeeded:
            result = self.brain.query(question, **options | {"answer": False})
            result.warnings.append(
                "the LLM wrote no answer, because its use is not accepted yet. Ask once with `brain query --yes`."
            )
            return result

    def status(self) -> ServerStatus:
        """It answers even for a brain that cannot be opened, since that is when it is needed."""
        running, last = self.jobs.running, self.jobs.last
        status, errors, is_locked = None, [self._load_error] if self._load_error else [], False
        try:
            status, is_locked = self.brain.status(), self.brain.is_busy()
        except (BrainError, OSError) as error:
            errors = [describe(error)]
        warnings = _warnings(status) if status else []
        # What a job had to say is out of date once something else has published.
        if last and status and last.snapshot == status.snapshot:
            errors += [f"the last {last.task} failed: {last.error}"] if last.error else []
            warnings += (warning for warning in last.warnings if warning not in set(warnings))
        state: State = "busy" if running or is_locked else "error" if errors else "warning" if warnings else "ready"
        run = status.running if status else None
        other_step = Step(stage=run.step, done=run.done, total=run.total) if run else None
        step = running.progress if running else other_step
        doing = str(step) if running else "Another process is writing to this brain." + (f" {step}" if step else "")
        seconds_left = run.seconds_left if run else None
        if seconds_left is not None:
            doing += f"; {time_left(seconds_left)}"
        return ServerStatus(
            state=state,
            message=doing if state == "busy" else next(iter([*errors, *warnings]), "Ready."),
            running=running,
            step=step,
            seconds_left=seconds_left,
            last=last,
            models_loading=self._is_loading,
            errors=errors,
            warnings=warnings,
            **status.model_dump(include=set(ServerStatus.model_fields) - {"warnings", "running"}) if status else {},
        )

    def _load_views(self) -> None:
        """The first call of each on a snapshot reads tables and imports modules, which no caller should wait for."""
        self.brain.brief()
        self.brain.find_nodes(limit=1, as_of=date.max)
        self.brain.query("what was decided last week", mode="keyword", answer=False)

    def _follow(self) -> None:
        loaded, retry_at = None, 0.0
        while not self._closing.is_set():
            try:
                head = self.brain.snapshot_id()
                if head != loaded or (self._load_error and time.monotonic() > retry_at):
                    self._is_loading, loaded = True, head
                    loaded = self.brain.warm()
                    if loaded and loaded == head:
                        self._load_views()
                    self._load_error = None
            except Exception as error:  # The thread must outlive whatever a load raises; `status` shows it.
                self._load_error, retry_at = describe(error), time.monotonic() + RETRY_S
                log.error("cannot load %s: %s", self.brain.path, self._load_error)
            self._is_loading = False
            self._closing.wait(POLL_S)


class BrainPool:
    """The brain that the server was started on, and each registered one that a caller has named since."""

    def __init__(self, default: Brain | None) -> None:
        self._default, self._lock = default, threading.Lock()
        self._hosted = {default.path: HostedBrain(default)} if default else {}

    def named(self, name: str | None) -> HostedBrain:
        """A name is never taken for a folder."""
        if not name:
            if self._default is None:
                raise UsageError(f"the server was started on no brain, so name one. Known: {self._known()}.")
            return self._hosted[self._default.path]
        if path := self.paths().get(name):
            return self._open(path)
        raise NotFoundError(f"no registered brain is called {name}. Known: {self._known()}.")

    def at(self, name_or_path: str | None) -> HostedBrain:
        """As `named`, but a brain may also be given by its folder."""
        if name_or_path and name_or_path.isprintable() and name_or_path not in (paths := self.paths()):
            path = Path(os.path.realpath(os.path.expanduser(name_or_path)))
            if path in paths.values():
                return self._open(path)
        return self.named(name_or_path)

    def paths(self) -> dict[str, Path]:
        """Each brain that may be named, the default first."""
        own = {self._default.name: self._default.path} if self._default else {}
        return own | Brain.registered_paths() | own

    def stop_jobs(self) -> None:
        for hosted in list(self._hosted.values()):
            hosted.jobs.stop()

    def close(self) -> None:
        for hosted in self._hosted.values():
            hosted.close()

    def _known(self) -> str:
        return ", ".join(self.paths()) or "none; make one with `brain init`"

    def _open(self, path: Path) -> HostedBrain:
        with self._lock:
            if path not in self._hosted:
                self._hosted[path] = HostedBrain(Brain(path))
            return self._hosted[path]


def _warnings(status: Status) -> list[str]:
    if status.snapshot is None:
        return ["this brain has not been compiled yet. Compile it."]
    behind = ", ".join(OUTPUTS.get(name, name) for name, is_current in status.projections.items() if not is_current)
    notes: list[tuple[object, str]] = [
        (status.pending_chunks, f"A model has yet to read {counted(status.pending_chunks, 'chunk')}. Compile again."),
        (status.paused, "automation is paused after a rollback. Compile to resume it."),
        (behind, f"a compile is needed, since these are out of date: {behind}."),
    ]
    notes += ((job.error, f"the sync job {job.name} failed: {job.error}") for job in status.sync)
    return away_warnings(status.away) + [note for applies, note in notes if applies]
