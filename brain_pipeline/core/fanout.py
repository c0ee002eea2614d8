"""The one way to spread work over cores or machines: a function, mapped over batches, with results in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from enum import Enum
from typing import TypeVar

from brain_pipeline.core.cluster import Cluster

Item = TypeVar("Item")
Result = TypeVar("Result")

Submit = Callable[[Item], Callable[[], Result]]
"""Starts the work on an item, and returns a function that waits for its result."""

ITEMS_PER_WORKER = 3
"""How far the workers may run ahead of the oldest unfinished item."""


class Parallelism(Enum):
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


def batches_until(items: Iterable[Item], is_full: Callable[[list[Item]], bool]) -> Iterator[list[Item]]:
    """For items of unequal size, or that arrive one by one."""
    batch: list[Item] = []
    for item in items:
        batch.append(item)
        if is_full(batch):
            yield batch
            batch = []
    if batch:
        yield batch


def fan_out(
    work: Callable[[Item], Result], items: Iterable[Item], spread: Parallelism | Cluster
) -> Generator[Result, None, None]:
    """Yield `work(item)` for each item, in order, holding only a few items and results in memory at a time.

    On a cluster, `work` and the items must pickle, carry all that they need, and be safe to run twice.
    """
    if spread is Parallelism.NONE or (isinstance(spread, Parallelism) and cores() == 1):
        yield from map(work, items)
        return
    waiting: deque[Callable[[], Result]] = deque()
    with spread.running(work) if isinstance(spread, Cluster) else _running(work, spread) as (submit, workers):
        for item in items:
            waiting.append(submit(item))
            while len(waiting) >= ITEMS_PER_WORKER * workers():
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()


@contextmanager
def _running(
    work: Callable[[Item], Result], spread: Parallelism
) -> Iterator[tuple[Submit[Item, Result], Callable[[], int]]]:
    import loky

    # Unlike multiprocessing, loky does not run the caller's script again in each worker.
    pool, workers = ThreadPoolExecutor if spread is Parallelism.THREADS else loky.ProcessPoolExecutor, cores()
    executor: Executor = pool(workers)
    futures: deque[Future[Result]] = deque(maxlen=ITEMS_PER_WORKER * workers)

    def submit(item: Item) -> Callable[[], Result]:
        futures.append(executor.submit(work, item))
        return futures[-1].result

    with executor:
        try:
            yield submit, lambda: workers
        finally:
            for future in futures:
                future.cancel()
