"""Stops a child process when its parent closes its standard input, or dies. This works on every system."""

import os
import signal
import sys
import threading


def signal_when_input_ends(number: signal.Signals) -> None:
    """From here on, standard input reads as empty to the rest of the process and to its children.

    On Windows, a read that waits on a pipe blocks all else that touches it, such as an import of NumPy.
    """
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def wait() -> None:
        while os.read(pipe, 1024):
            pass
        if sys.platform == "win32":  # There `os.kill` ends a process without running its handler.
            signal.raise_signal(number)
        else:
            os.kill(os.getpid(), number)

    threading.Thread(target=wait, name="parent", daemon=True).start()
