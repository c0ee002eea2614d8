"""The one Dagster instance, under BRAIN_HOME, that the command line and the UI share."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import dagster as dg
import yaml
from filelock import FileLock
from sqlalchemy.exc import DBAPIError

from brain_pipeline.core.errors import BrainError, install_extra
from brain_pipeline.core.files import write_atomically

SETTINGS = Path(__file__).with_name("dagster.yaml")


def instance_folder(home: Path) -> Path:
    folder = home / "dagster"
    if not (folder / "dagster.yaml").exists():
        write_atomically(folder / "dagster.yaml", SETTINGS.read_bytes())
    return folder


@contextmanager
def open_instance(home: Path) -> Iterator[dg.DagsterInstance]:
    """It is stored in SQLite files in its folder, unless its `dagster.yaml` names a Postgres server."""
    folder = instance_folder(home)
    settings = folder / "dagster.yaml"
    with _postgres_errors(settings) if _names_postgres(settings) else _sqlite_errors(folder):
        try:
            # Dagster creates its databases on first use, and two processes that do so at once collide.
            with FileLock(folder / "setup.lock"):
                instance = dg.DagsterInstance.from_config(str(folder))
        except dg.DagsterInvalidConfigError as error:
            causes = " ".join(each.message for each in error.errors) or error
            raise BrainError(f"Dagster cannot use {settings}. Correct it, or the environment. {causes}") from error
        with instance:
            yield instance


def _names_postgres(settings: Path) -> bool:
    try:
        with settings.open("rb") as file:  # Given a file, PyYAML's errors quote no line, which may hold a password.
            values = yaml.safe_load(file)
    except yaml.YAMLError as error:
        raise BrainError(f"{settings} is not valid YAML. Correct it: {_one_line(error)}") from error
    match values:
        case {"storage": {"postgres": _}}:
            return True
    return False


@contextmanager
def _sqlite_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sqlite3.DatabaseError) as error:
        raise BrainError(
            f"Dagster cannot record runs in {folder}: {_cause(error)}. Check the disk's free space and the "
            "permissions. If the folder is damaged, delete it: it holds only the history of runs."
        ) from error


@contextmanager
def _postgres_errors(settings: Path) -> Iterator[None]:
    if not find_spec("dagster_postgres"):
        raise BrainError(f"{settings} stores runs in Postgres, which needs an extra. {install_extra('postgres')}")
    from dagster_postgres.utils import DagsterPostgresException

    try:
        yield
    except (DBAPIError, DagsterPostgresException) as error:
        raise BrainError(
            f"Dagster cannot record runs in Postgres. Check that the server is up, and that `storage.postgres` in "
            f"{settings} names it, a database that exists, and a user who owns it. The cause: {_cause(error)}"
        ) from error


def _cause(error: BaseException) -> str:
    """The database driver's own words, which SQLAlchemy and Dagster wrap."""
    while error.__cause__:
        error = error.__cause__
    return _one_line(error).rstrip(".")


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split())
