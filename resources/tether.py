"""Runs a module, as `python -m` does, until its standard input ends: `python -m <this> MODULE [ARGUMENT]...`.

A daemon that outlived a killed `brain ui` would launch every run a second time, beside the next one's.
"""

import runpy
import signal
import sys

from brain_pipeline.core.parent import signal_when_input_ends

if __name__ == "__main__":
    # A script's background jobs ignore SIGINT, and Dagster gives SIGTERM the same handler, so nothing would stop them.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    signal_when_input_ends(signal.SIGTERM)
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
