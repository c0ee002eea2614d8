"""Progress on standard error: a live bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from brain_pipeline.core.progress import Progress

if TYPE_CHECKING:
    import rich.progress

LOG_INTERVAL_S = 15


class LogProgress(Progress):
    def __init__(self) -> None:
        self._stage, self._total, self._done = "", 0, 0
        self._started = self._reported = time.monotonic()

    def start(self, stage: str, total: int | None = None) -> None:
        self._stage, self._total, self._done = stage, total or 0, 0
        self._started = self._reported = time.monotonic()
        self.note(f"{stage} ({total:,})" if total else stage)

    def advance(self, units: int = 1) -> None:
        self._done += units
        if self._done and (now := time.monotonic()) - self._reported >= LOG_INTERVAL_S:
            self._reported, left = now, (now - self._started) * (self._total - self._done) / self._done
            self.note(f"{self._stage}: {self._done:,} of {self._total:,}, about {left:.0f} s left")

    def note(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)


class BarProgress(Progress):
    def __init__(self, bars: "rich.progress.Progress") -> None:
        self._bars = bars

    def start(self, stage: str, total: int | None = None) -> None:
        for task in self._bars.task_ids:
            self._bars.remove_task(task)
        self._task = self._bars.add_task(stage, total=total)

    def advance(self, units: int = 1) -> None:
        self._bars.advance(self._task, units)

    def note(self, message: str) -> None:
        self._bars.console.print(message, markup=False, highlight=False)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield LogProgress()
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn("{task.completed:,.0f} of {task.total:,.0f}"),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        yield BarProgress(bars)
