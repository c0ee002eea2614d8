"""Runs one long method of `Brain` in a process of its own: `python -m brain_pipeline.server.worker`.

A compile would otherwise hold the server's interpreter, leave Dagster and its tables in the server's memory, and share
standard output with the MCP protocol. The request is one line of JSON on standard input, whose end cancels the work.
Each line of standard output is a `Message`.
"""

import gc
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any, Literal, TextIO

from brain_pipeline import Brain
from brain_pipeline.core.errors import BrainError, UsageError, describe
from brain_pipeline.core.gc_tuning import tune_collector
from brain_pipeline.core.parent import signal_when_input_ends
from brain_pipeline.core.progress import Progress
from brain_pipeline.schema.reports import Report
from brain_pipeline.schema.server import Step

Task = Literal["compile", "learn"]

NICENESS = 5
REPORT_INTERVAL_S = 0.25


class JobRequest(Report):
    brain: str
    task: Task
    options: dict[str, bool]


class Message(Report):
    """A step, the result or an error."""

    step: Step | None = None
    result: dict[str, Any] | None = None
    error: str | None = None
    is_usage_error: bool = False


class Reporter(Progress):
    def __init__(self, output: TextIO) -> None:
        self._output, self._lock = output, threading.RLock()
        self._step, self._reported = Step(stage="Starting"), 0.0

    def start(self, stage: str, total: int | None = None) -> None:
        self._step = Step(stage=stage, total=total)
        self.send(Message(step=self._step))

    def advance(self, units: int = 1) -> None:
        with self._lock:
            self._step.done += units
            if time.monotonic() - self._reported >= REPORT_INTERVAL_S or self._step.done == self._step.total:
                self.send(Message(step=self._step))

    def note(self, message: str) -> None:
        self.send(Message(step=self._step.model_copy(update={"stage": message})))

    def send(self, message: Message) -> None:
        with self._lock:
            self._reported = time.monotonic()
            print(message.model_dump_json(), file=self._output, flush=True)


def main() -> None:
    tune_collector()
    reporter = Reporter(open(os.dup(1), "w", encoding="utf-8"))  # noqa: SIM115
    os.dup2(2, 1)
    if not (line := sys.stdin.buffer.readline()):
        return
    request = JobRequest.model_validate_json(line)
    if hasattr(os, "nice"):
        os.nice(NICENESS)  # Queries come first.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal_when_input_ends(signal.SIGINT)
    try:
        report = getattr(Brain(request.brain), request.task)(**request.options, progress=reporter)
        outcome = Message(result=report.model_dump(mode="json"))
    except (BrainError, OSError) as error:
        outcome = Message(error=describe(error), is_usage_error=isinstance(error, UsageError))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    reporter.send(outcome)
    gc.freeze()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        main()
