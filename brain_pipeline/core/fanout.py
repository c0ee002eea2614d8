"""The one way to spread work over cores: a function, mapped over batches, with results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from enum import Enum
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Spread(Enum):
    NONE = "here"
    """For work that takes less time than starting a process."""
    THREADS = "threads"
    """For work that releases the interpreter lock, as ONNX Runtime does."""
    PROCESSES = "processes"
    """For pure Python. The function and its batches must pickle."""


def cores() -> int:
    """The cores that this process may use, within any container's quota."""
    import loky

    return int(loky.cpu_count())


def batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def fan_out(work: Callable[[Item], Result], items: Iterable[Item], spread: Spread) -> Iterator[Result]:
    """Yield `work(item)` for each item, in order, holding only a few results in memory at a time."""
    if spread is Spread.NONE or (workers := cores()) == 1:
        yield from map(work, items)
        return
    waiting: deque[Future[Result]] = deque()
    with _executor(spread, workers) as executor:
        try:
            for item in items:
                waiting.append(executor.submit(work, item))
                if len(waiting) > 2 * workers:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for future in waiting:
                future.cancel()


def _executor(spread: Spread, workers: int) -> Executor:
    if spread is Spread.THREADS:
        return ThreadPoolExecutor(workers)
    # Unlike multiprocessing, loky does not run the caller's script again in each worker.
    import loky

    executor: Executor = loky.ProcessPoolExecutor(workers)
    return executor
