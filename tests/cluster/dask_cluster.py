"""A real Dask scheduler and worker processes on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time

from distributed import Client

LOOPBACK = "127.0.0.1"


def free_address():
    with socket.create_server((LOOPBACK, 0)) as taken:
        return f"tcp://{LOOPBACK}:{taken.getsockname()[1]}"


class DaskCluster:
    def __init__(self, folder):
        self.address, self.workers, self._folder = free_address(), [], folder
        self.scheduler = self._start("dask_scheduler", "--port", self.address.rpartition(":")[2])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in (*self.workers, self.scheduler):
            kill(process)

    def grow_to(self, count):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < count:
            self.workers.append(self._start("dask_worker", self.address, "--nthreads", "1", "--no-nanny"))
        with self.client() as client:
            deadline = time.monotonic() + 120
            while sorted(client.run(os.getpid, on_error="ignore").values()) != sorted(w.pid for w in self.workers):
                assert time.monotonic() < deadline
                time.sleep(0.1)

    def client(self):
        return Client(self.address, timeout=120, set_as_default=False)

    def _start(self, program, *options):
        """With no model cache, no way to the hub and no key, as on another machine."""
        command = [sys.executable, "-m", f"distributed.cli.{program}", *options, "--host", LOOPBACK, "--no-dashboard"]
        environment = {"HOME": str(self._folder), "HF_HUB_OFFLINE": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
        with (self._folder / f"{program}.log").open("ab") as log:
            return subprocess.Popen(
                [*command, "--dashboard-address", f"{LOOPBACK}:0"],
                cwd=self._folder,
                env=environment | {"TMPDIR": str(self._folder)},
                stdout=log,
                stderr=log,
            )


def kill(process):
    process.send_signal(signal.SIGKILL)
    process.wait()
