"""Runs a module, as `python -m` does, and stops it when its parent dies: `python -m <this> MODULE [ARGUMENT]...`.

A daemon that outlived a killed `brain ui` would launch every run a second time, beside the next one's.
"""

import os
import runpy
import signal
import sys
import time
from threading import Thread


def _outlive(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    # A script's background jobs ignore SIGINT, and Dagster gives SIGTERM the same handler, so nothing would stop them.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    Thread(target=_outlive, args=[os.getppid()], daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
