"""Starts Dagster's code server, web server and daemon, and stops all of them together."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import dagster as dg
from filelock import FileLock, Timeout

from brain_pipeline.config.registry import Registry
from brain_pipeline.core.errors import BrainError, UsageError
from brain_pipeline.resources import tether
from brain_pipeline.resources.instance import instance_folder, open_instance
from brain_pipeline.resources.tags import LOCATION, PARTITIONS

HOST = "127.0.0.1"
"""Dagster's UI has no login, and can run code."""
DEFINITIONS = ["--module-name", "brain_pipeline.definitions", "--attribute", "defs"]
STOP_WITHIN_S = 30


class Services:
    def __init__(self, home: Path, port: int) -> None:
        self.url, self._folder = f"http://{HOST}:{port}", instance_folder(home)
        self._environment = os.environ | {"DAGSTER_HOME": str(self._folder), "BRAIN_HOME": str(home)}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, *command: str) -> None:
        # Logs go to standard error, like all that is no result.
        self._processes[name] = subprocess.Popen(
            [sys.executable, "-m", tether.__name__, *command],
            env=self._environment,
            cwd=self._folder,
            stdin=subprocess.PIPE,
            stdout=2,
        )

    def wait(self, until: Callable[[], bool] = lambda: False) -> None:
        """Raises if one of them stops: the rest would look alive and do nothing."""
        while not until():
            time.sleep(0.25)
            for name, process in self._processes.items():
                if process.poll() is not None:
                    raise BrainError(f"Dagster's {name} stopped. Its log, above, says why; --verbose shows all of it.")

    def stop(self) -> None:
        for process in reversed(self._processes.values()):
            assert process.stdin
            process.stdin.close()  # It then stops in good order. On Windows, `terminate` would kill it.
            try:
                process.wait(STOP_WITHIN_S)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


@contextmanager
def serving(home: Path, port: int, log_level: str = "warning") -> Iterator[Services]:
    """Yield once the UI answers."""
    if cron := os.environ.get("BRAIN_NIGHTLY_CRON"):
        try:
            dg.ScheduleDefinition(job_name="night", cron_schedule=cron)
        except dg.DagsterInvalidDefinitionError:
            raise UsageError(
                f"BRAIN_NIGHTLY_CRON cannot be {cron!r}. Use five cron fields, such as `0 2 * * *`."
            ) from None
    with _alone(instance_folder(home)), TemporaryDirectory() as scratch:
        if _answers(port):
            raise UsageError(f"port {port} is in use. Choose another with --port.")
        with open_instance(home) as instance:
            instance.add_dynamic_partitions(PARTITIONS, list(Registry(home).brains()))
        services = Services(home, port)
        try:
            workspace = Path(scratch, "workspace.yaml")
            location = _start_code_server(services, Path(scratch), log_level)
            workspace.write_text(json.dumps({"load_from": [location]}), encoding="utf-8")
            shared = ["--workspace", str(workspace)]
            address = ["--host", HOST, "--port", str(port)]
            services.start("web server", "dagster_webserver", *address, "--dagster-log-level", log_level, *shared)
            services.start("daemon", "dagster._daemon", "run", "--log-level", log_level, *shared)
            services.wait(lambda: _answers(port))
            yield services
        finally:
            services.stop()


def _start_code_server(services: Services, scratch: Path, log_level: str) -> dict[str, object]:
    """Returns its entry for a workspace. Left alone, the daemon would start a new code server every minute."""
    command = ["dagster", "api", "grpc", *DEFINITIONS, "--location-name", LOCATION, "--log-level", log_level]
    if os.name == "posix":
        services.start("code server", *command, "--socket", str(path := scratch / "code"))
        services.wait(path.exists)
        return {"grpc_server": {"socket": str(path), "location_name": LOCATION}}
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    services.start("code server", *command, "--host", HOST, "--port", str(port))
    services.wait(lambda: _answers(port))
    return {"grpc_server": {"host": HOST, "port": port, "location_name": LOCATION}}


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
