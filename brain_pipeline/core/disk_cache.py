"""Keeps what a library is slow to make in the user's cache folder, as Python keeps its bytecode."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib.metadata import version
from inspect import getfile
from typing import Any, TypeVar, cast

from platformdirs import user_cache_path

from brain_pipeline.core.files import write_atomically
from brain_pipeline.core.hashing import digest, digest_file

F = TypeVar("F", bound=Callable[..., Any])


def disk_cache(library: str) -> Callable[[F], F]:
    """`functools.cache` across processes, until the library or the function's module changes.

    Arguments must be what JSON holds. Without a folder that can be written, each process does the work.
    """

    def decorate(function: F) -> F:
        @cache
        def stamp() -> bytes:
            return digest(version(library), digest_file(getfile(function))).encode()

        @cache
        @wraps(function)
        def cached(*arguments: object) -> Any:
            path = user_cache_path("brain-pipeline") / library / f"{digest(function.__name__, arguments)}.pickle"
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                if (stored := path.read_bytes()).startswith(stamp()):
                    return pickle.loads(stored.removeprefix(stamp()))
            result = function(*arguments)
            with suppress(OSError):
                write_atomically(path, stamp() + pickle.dumps(result), durable=False)
            return result

        return cast("F", cached)

    return decorate
