"""Calls functions in a child process, so that one which hangs, crashes or eats memory takes nothing else with it.

The child times itself, on a thread that needs no interpreter lock. So it ends even if its parent has been killed.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, TypeVar

Result = TypeVar("Result")

MAX_MEMORY_BYTES = 4 * 2**30


class Interrupted(Exception):
    """The child ended without an answer."""


class TimedOut(Interrupted):
    pass


class ChildProcess:
    """One child serves call after call. It starts when it is first needed, and again after it has died."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def call(self, seconds: float, function: Callable[..., Result], *arguments: Any) -> Result:
        """The function, its arguments, and its result or exception must all pickle."""
        child = self._child = self._child or _start()
        assert child.stdin and child.stdout
        began = time.monotonic()
        try:
            pickle.dump((seconds, function, arguments), child.stdin)
            child.stdin.flush()
            outcome: Result | Exception = pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self._stop()
            raise (TimedOut if time.monotonic() - began >= seconds else Interrupted) from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _stop(self) -> None:
        if child := self._child:
            self._child = None
            with suppress(BrokenPipeError), child:
                child.kill()


def _start() -> subprocess.Popen[bytes]:
    # -P keeps the current folder, which may be full of the user's files, off the module path.
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    environment["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's buffers for many cores would count against the memory limit.
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not mix with the answers.
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        seconds, function, arguments = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            outcome = function(*arguments)
        except Exception as error:  # The caller raises it.
            outcome = error
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(outcome, answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
