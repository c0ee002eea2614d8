"""The one Dagster instance, under BRAIN_HOME, that the command line and the UI share."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from filelock import FileLock
from sqlalchemy.exc import DBAPIError

from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.files import write_atomically

SETTINGS = Path(__file__).with_name("dagster.yaml")


def instance_folder(home: Path) -> Path:
    folder = home / "dagster"
    if not (folder / "dagster.yaml").exists():
        write_atomically(folder / "dagster.yaml", SETTINGS.read_bytes())
    return folder


@contextmanager
def open_instance(home: Path) -> Iterator[dg.DagsterInstance]:
    folder = instance_folder(home)
    try:
        # Dagster creates its databases on first use, and two processes that do so at once collide.
        with FileLock(folder / "setup.lock"):
            instance = dg.DagsterInstance.from_config(str(folder))
        with instance:
            yield instance
    except (DBAPIError, sqlite3.DatabaseError) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        raise BrainError(
            f"Dagster cannot record runs in {folder}: {cause}. Check the disk's free space and the permissions. "
            "If the folder is damaged, delete it: it holds only the history of runs."
        ) from error
