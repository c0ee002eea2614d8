"""Starts Dagster's web server and daemon, and stops all of them together."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from dagster._utils.schedules import is_valid_cron_string
from filelock import FileLock, Timeout

from brain_pipeline.config.registry import Registry
from brain_pipeline.core.errors import BrainError, UsageError
from brain_pipeline.core.files import write_atomically
from brain_pipeline.resources.instance import instance_folder, open_instance
from brain_pipeline.resources.runner import PARTITIONS

HOST = "127.0.0.1"
"""Dagster's UI has no login, and can run code."""
STOP_WITHIN_S = 90
WORKSPACE = """\
load_from:
  - python_module:
      module_name: brain_pipeline.definitions
      attribute: defs
      location_name: brain_pipeline
"""


class Services:
    def __init__(self, processes: dict[str, subprocess.Popen[bytes]], port: int) -> None:
        self._processes, self._port = processes, port
        self.url = f"http://{HOST}:{port}"

    def wait_until_ready(self) -> None:
        while not _answers(self._port):
            self._rest()

    def wait(self) -> None:
        """Returns only by an exception: half of Dagster would look alive and do nothing."""
        while True:
            self._rest()

    def _rest(self) -> None:
        time.sleep(0.5)
        for name, process in self._processes.items():
            if process.poll() is not None:
                raise BrainError(f"Dagster's {name} stopped. Its log, above, says why; --verbose shows all of it.")


@contextmanager
def serving(home: Path, port: int, log_level: str = "warning") -> Iterator[Services]:
    if (cron := os.environ.get("BRAIN_NIGHTLY_CRON")) and not is_valid_cron_string(cron):
        raise UsageError(f"BRAIN_NIGHTLY_CRON cannot be {cron!r}. Use five cron fields, such as `0 2 * * *`.")
    folder = instance_folder(home)
    with _alone(folder):
        if _answers(port):
            raise UsageError(f"port {port} is in use. Choose another with --port.")
        with open_instance(home) as instance:
            instance.add_dynamic_partitions(PARTITIONS, list(Registry(home).brains()))
        write_atomically(folder / "workspace.yaml", WORKSPACE)
        commands = {
            "web server": ["dagster_webserver", "--host", HOST, "--port", str(port), "--dagster-log-level", log_level],
            "daemon": ["dagster._daemon", "run", "--log-level", log_level],
        }
        shared = ["--workspace", "workspace.yaml", "--code-server-log-level", log_level]
        environment = os.environ | {"DAGSTER_HOME": str(folder), "BRAIN_HOME": str(home)}
        processes: dict[str, subprocess.Popen[bytes]] = {}
        try:
            for name, command in commands.items():
                # Their logs go to standard error, like all that is no result.
                arguments = [sys.executable, "-m", *command, *shared]
                processes[name] = subprocess.Popen(arguments, env=environment, cwd=folder, stdout=2)
            yield Services(processes, port)
        finally:
            _stop(processes.values())


def _stop(processes: Collection[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(STOP_WITHIN_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    """Two daemons on one instance would each launch every run."""
    try:
        with FileLock(folder / "ui.lock", blocking=False):
            yield
    except Timeout:
        raise UsageError(f"`brain ui` is already running on {folder}. It serves every brain; use that one.") from None


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
