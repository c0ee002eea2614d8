"""The one Dagster instance, under BRAIN_HOME, that the command line and the UI share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from filelock import FileLock

from brain_pipeline.core.files import write_atomically

SETTINGS = """\
# Written once by brain-pipeline; changes are kept.
telemetry:
  enabled: false
# Captured output could hold source text, which the instance must not.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""


def instance_folder(home: Path) -> Path:
    folder = home / "dagster"
    if not (folder / "dagster.yaml").exists():
        write_atomically(folder / "dagster.yaml", SETTINGS)
    return folder


@contextmanager
def open_instance(home: Path) -> Iterator[dg.DagsterInstance]:
    folder = instance_folder(home)
    # Dagster creates its databases on first use, and two processes that do so at once collide.
    with FileLock(folder / "setup.lock"):
        instance = dg.DagsterInstance.from_config(str(folder))
    with instance:
        yield instance
