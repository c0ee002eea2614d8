"""Progress on standard error: a live bar on a terminal, and a line now and then in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from brain_pipeline.core.progress import LineProgress, Pace, Progress, time_left

if TYPE_CHECKING:
    import rich.progress


class LogProgress(LineProgress):
    def note(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)


class BarProgress(Progress):
    def __init__(self, bars: "rich.progress.Progress") -> None:
        self._bars = bars

    def start(self, stage: str, total: int | None = None) -> None:
        for task in self._bars.task_ids:
            self._bars.remove_task(task)
        self._task, self._pace = self._bars.add_task(stage, total=total, left=time_left(self.seconds_left)), Pace(total)

    def advance(self, units: int = 1) -> None:
        self._pace.advance(units)
        self._bars.update(self._task, advance=units, left=time_left(self.seconds_left or self._pace.left_s))

    def note(self, message: str) -> None:
        self._bars.console.print(message, markup=False, highlight=False)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield LogProgress()
        return
    from rich import progress
    from rich.console import Console

    if not (console := Console(stderr=True)).is_interactive:  # Such as an editor's shell, where no bar would show.
        yield LogProgress()
        return
    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn("{task.completed:,.0f} of {task.total:,.0f}"),
        progress.TextColumn("{task.fields[left]}"),
    )
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bars:
        yield BarProgress(bars)
