"""Runs a fan-out's tasks on a Dask cluster. It is the only module that imports `distributed`, and it does so late.

The function travels once, with any model that it holds, and each task with its own data. So a worker needs this
package and nothing else: no disk of the brain's, no key, and no way to the model hub.
"""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from brain_pipeline.core.errors import BrainError, UsageError, install_extra
from brain_pipeline.core.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_S = 10
POLL_S = 1
WHY_WORKERS_END = "See in the workers' logs whether they lack memory or brain-pipeline itself, and start them again"


class ClusterError(BrainError):
    def __init__(self, address: str, problem: str, remedy: str) -> None:
        super().__init__(
            f"the Dask cluster at {address} {problem}. {remedy}, or work on this machine: "
            "`brain config unset compiler.cluster`. Finished work is kept."
        )


@dataclass(frozen=True)
class Cluster:
    address: str
    patience_s: float
    """How long the cluster may be without any worker, or its scheduler silent."""
    plugin_modules: tuple[str, ...] = ()
    """What the work imports from outside this package."""
    progress: Progress = field(default_factory=Progress, compare=False)

    @contextmanager
    def running(
        self, work: Callable[[Item], Result]
    ) -> Iterator[tuple[Callable[[Item], Callable[[], Result]], Callable[[], int]]]:
        """Yield a function that submits an item, and one that counts the workers' threads."""
        from brain_pipeline.core.cluster_worker import PickledFunction, call, software

        client = self._connect()
        try:
            link, wanted = _Link(self, client), software(self.plugin_modules)
            link.threads()
            with warnings.catch_warnings():
                # Scattered data is lost with its worker. The scheduler can run a task again, however large it is.
                warnings.filterwarnings("ignore", "Sending large graph")
                parcel = link.submit(PickledFunction, pickle.dumps(work))

            def submit(item: Item) -> Callable[[], Result]:
                # Pickled here, an item is opaque to Dask, which would look for tasks in every tuple and list.
                return partial(link.result, link.submit(call, wanted, parcel, pickle.dumps(item)))

            yield submit, link.threads
        finally:
            with suppress(TimeoutError):  # A silent scheduler answers no farewell either.
                client.close(timeout=CONNECT_S / 2)

    def _connect(self) -> Any:
        try:
            from distributed import Client
        except ImportError as error:
            raise UsageError(
                f"compiler.cluster needs Dask. {install_extra('cluster')} Or work on this machine: "
                "`brain config unset compiler.cluster`."
            ) from error
        for name in ("client", "batched", "core"):
            logging.getLogger(f"distributed.{name}").addFilter(_is_no_lost_connection)
        try:
            return Client(self.address, timeout=min(CONNECT_S, self.patience_s), set_as_default=False)
        except (OSError, ValueError, TypeError) as error:  # Dask raises the last two over an address or TLS files.
            remedy = "Start its scheduler"
            if self.address.startswith(("tls:", "wss:")):
                remedy = (
                    "See that its scheduler runs, and that DASK_DISTRIBUTED__COMM__TLS__CA_FILE, __CLIENT__CERT and "
                    "__CLIENT__KEY name the files that it expects"
                )
            raise ClusterError(self.address, f"cannot be reached ({error})", remedy) from error


class _Link:
    """An open connection. No wait is without an end, since a scheduler may fall silent and keep its socket open."""

    def __init__(self, cluster: Cluster, client: Any) -> None:
        self._cluster, self._client = cluster, client
        self._answer_s = max(CONNECT_S, cluster.patience_s)
        self._threads, self._counted = 0, 0.0

    def threads(self) -> int:
        """Workers come and go, so they are counted again and again. While there is none, this waits."""
        if self._threads and time.monotonic() - self._counted < POLL_S:
            return self._threads
        address, patience_s = self._cluster.address, self._cluster.patience_s
        deadline, had_workers = time.monotonic() + patience_s, bool(self._threads)
        if not self._count_threads():
            self._cluster.progress.note(f"Waiting up to {patience_s:g} s for a worker to join {address}")
        while not self._threads:
            if time.monotonic() > deadline:
                problem = f"has had no worker for {patience_s:g} s"
                if had_workers:
                    raise ClusterError(address, f"{problem}, since its last one ended", WHY_WORKERS_END)
                raise ClusterError(address, problem, "Start one, raise compiler.cluster_wait_s")
            time.sleep(POLL_S / 4)
            self._count_threads()
        return self._threads

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        self._require_scheduler()
        # Results are taken in order, and Dask would shuffle the tasks that come within one `fifo_timeout`.
        return self._client.submit(function, *arguments, pure=False, fifo_timeout=0)

    def result(self, future: Any) -> Any:
        """The scheduler gives a dead worker's tasks to the others."""
        from distributed import KilledWorker

        from brain_pipeline.core.cluster_worker import OtherSoftware

        try:
            while future.status != "error":
                try:
                    # This only waits. A timeout that cuts a fetch short can break the client's later fetches.
                    future.exception(timeout=POLL_S)
                    return future.result(timeout=self._answer_s)
                except TimeoutError:
                    self.threads()
                except OSError as error:
                    if future.status != "error":
                        raise self._lost() from error
            return future.result()
        except KilledWorker as error:
            problem = "lost one worker after another over the same task"
            raise ClusterError(self._cluster.address, problem, WHY_WORKERS_END) from error
        except (OtherSoftware, ModuleNotFoundError) as error:
            raise self._differs(str(error)) from error
        except RuntimeError as error:
            if "deserialization of the task graph" not in str(error):
                raise
            raise self._differs("its scheduler cannot import this release of brain-pipeline") from error
        except CancelledError as error:
            raise self._lost() from error

    def _count_threads(self) -> int:
        self._require_scheduler()
        try:
            self._threads = sum(self._client.nthreads(callback_timeout=self._answer_s).values())
        except OSError as error:  # A timeout is one.
            raise self._lost() from error
        self._counted = time.monotonic()
        return self._threads

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _lost(self) -> ClusterError:
        return ClusterError(self._cluster.address, "stopped answering", "See that its scheduler runs and compile again")

    def _differs(self, how: str) -> ClusterError:
        remedy = "Install the same release, libraries and plugins on its scheduler and every worker and restart them"
        return ClusterError(self._cluster.address, f"has other software than this machine ({how})", remedy)


def _is_no_lost_connection(record: logging.LogRecord) -> bool:
    """Dask logs a traceback for a connection that ends, which a `ClusterError` reports in words."""
    import asyncio

    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError | OSError))
