"""Runs a fan-out's tasks on a Dask cluster. It is the only module that imports `distributed`, and it does so late.

The function travels once, with any model that it holds, and each task with its own data. So a worker needs this
package and nothing else: no disk of the brain's, no key, and no way to the model hub.
"""

import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from brain_pipeline.core.errors import BrainError, UsageError
from brain_pipeline.core.hashing import code_version

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_S = 10
POLL_S = 1
WORKERS_CODE = ("core", "schema", "config", "models", "sources", "domains", "extraction")
"""The packages that run on workers. Other code there would give other tables."""


class ClusterError(BrainError):
    def __init__(self, address: str, problem: str, remedy: str) -> None:
        super().__init__(
            f"the Dask cluster at {address} {problem}. {remedy}, or work on this machine: "
            "`brain config unset compiler.cluster`. Finished work is kept."
        )


class _OtherCode(Exception):
    """A worker's copy of the package is not the caller's."""


@dataclass(frozen=True)
class Cluster:
    address: str
    patience_s: float
    """How long the cluster may be without any worker."""

    @contextmanager
    def running(self, work: Callable[[Item], Result]) -> Iterator[tuple[Callable[[Item], Callable[[], Result]], int]]:
        """Yield a function that submits an item, and the number of the workers' threads."""
        with self._connect() as client:
            threads, code = self._threads(client), code_version(*WORKERS_CODE)
            with warnings.catch_warnings():
                # Scattered data is lost with its worker. The scheduler can run a task again, however large it is.
                warnings.filterwarnings("ignore", "Sending large graph")
                loaded = self._submit(client, _load, code, pickle.dumps(work))

            def submit(item: Item) -> Callable[[], Result]:
                # Pickled here, an item is opaque to Dask, which would look for tasks in every tuple and list.
                return partial(self._result, client, self._submit(client, _call, code, loaded, pickle.dumps(item)))

            yield submit, threads

    def _connect(self) -> Any:
        try:
            from distributed import Client
        except ImportError as error:
            raise UsageError('compiler.cluster needs Dask. Run `pip install "brain-pipeline[cluster]"`.') from error
        try:
            return Client(self.address, timeout=min(CONNECT_S, self.patience_s), set_as_default=False)
        except (OSError, ValueError, TypeError) as error:  # Dask raises the last two over an address or TLS files.
            raise ClusterError(self.address, f"cannot be reached ({error})", "Start its scheduler") from error

    def _threads(self, client: Any) -> int:
        """Wait until the cluster has a worker."""
        deadline = time.monotonic() + self.patience_s
        while True:
            if client.status != "running":
                raise self._lost()
            try:
                if threads := sum(client.nthreads().values()):
                    return int(threads)
            except OSError as error:
                raise self._lost() from error
            if time.monotonic() > deadline:
                problem = f"has had no worker for {self.patience_s:g} s"
                raise ClusterError(self.address, problem, "Start one, raise compiler.cluster_wait_s")
            time.sleep(POLL_S / 4)

    def _submit(self, client: Any, function: Callable[..., Any], *arguments: Any) -> Any:
        if client.status != "running":
            raise self._lost()
        # Results are taken in order, and Dask would shuffle the tasks that come within one `fifo_timeout`.
        return client.submit(function, *arguments, pure=False, fifo_timeout=0)

    def _result(self, client: Any, future: Any) -> Any:
        """The scheduler gives a dead worker's tasks to the others."""
        from distributed import KilledWorker

        try:
            while not future.done():
                with suppress(TimeoutError):
                    return future.result(timeout=POLL_S)
                self._threads(client)
            return future.result()
        except KilledWorker as error:
            problem = "lost one worker after another over the same task"
            raise ClusterError(self.address, problem, "Give them more memory; their logs say why") from error
        except (_OtherCode, ModuleNotFoundError) as error:
            raise self._differs(str(error)) from error
        except RuntimeError as error:
            if "deserialization of the task graph" not in str(error):
                raise
            raise self._differs("its scheduler cannot import brain_pipeline") from error
        except CancelledError as error:
            raise self._lost() from error

    def _lost(self) -> ClusterError:
        return ClusterError(self.address, "stopped answering", "See that its scheduler runs and compile again")

    def _differs(self, how: str) -> ClusterError:
        remedy = "Install the same release and plugins on its scheduler and every worker"
        return ClusterError(self.address, f"has other code than this machine ({how})", remedy)


def _load(code: str, work: bytes) -> Any:
    _require(code)
    return pickle.loads(work)


def _call(code: str, work: Callable[[Any], Result], item: bytes) -> Result:
    _require(code)
    return work(pickle.loads(item))


def _require(code: str) -> None:
    if code != code_version(*WORKERS_CODE):
        raise _OtherCode("a worker runs another release of brain-pipeline")
