"""Tunes Python's garbage collector, so that it skips the million long-lived objects of Dagster and litellm."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

THRESHOLDS = (500_000, 20, 100)
"""Rows are many and hold no cycles, so looking for some after every 700 new objects is wasted time."""


def tune_collector() -> None:
    """For a program of our own. The library leaves the collector of a program that calls it as it is."""
    gc.set_threshold(*THRESHOLDS)


@contextmanager
def sparing_collector(module: str) -> Iterator[None]:
    """For the block that first imports a module. A tuned collector never looks at the objects that exist by then."""
    if module in sys.modules or gc.get_threshold()[0] != THRESHOLDS[0] or not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
