"""Raises a Ctrl-C again that a library has swallowed.

Python raises it wherever the program happens to be, and some libraries catch everything there: a module built with
Cython does while it is imported. Others raise an error of their own in its place.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import FrameType

_raised: list[BaseException] = []
"""What the signals' handlers have raised in the blocks that are still open."""


@contextmanager
def keeping_interrupts() -> Iterator[None]:
    """If the handler of SIGINT or SIGTERM raises in this block, the block ends with that, whoever caught it."""
    if not _gets_signals():
        yield
        return
    raise_lost_interrupt()  # That of an outer block.
    handlers = {n: handler for n in (signal.SIGINT, signal.SIGTERM) if callable(handler := signal.getsignal(n))}
    earlier = len(_raised)
    try:
        for number, handler in handlers.items():
            signal.signal(number, partial(_remembering, handler))
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        try:
            raise_lost_interrupt()
        finally:
            del _raised[earlier:]


def raise_lost_interrupt() -> None:
    """Long work calls this as it goes, so that it need not reach the block's end to stop."""
    if _raised and _gets_signals():
        raise _raised[-1]


def _remembering(handler: Callable[[int, FrameType | None], object], number: int, frame: FrameType | None) -> None:
    try:
        handler(number, frame)
    except BaseException as error:
        _raised.append(error)
        raise


def _gets_signals() -> bool:
    return threading.current_thread() is threading.main_thread()
