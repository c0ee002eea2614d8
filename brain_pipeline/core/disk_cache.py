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
from brain_pipeline.core.hashing import digest, digest_bytes, digest_file

F = TypeVar("F", bound=Callable[..., Any])


def disk_cache(library: str) -> Callable[[F], F]:
    """`functools.cache` across processes, until the library or the function's module changes.

    Arguments must be what JSON holds. Without a folder that can be written, each process does the work.
    """

    def decorate(function: F) -> F:
        @cache
        def stamp() -> bytes:
            return digest(version(library), digest_file(getfile(function))).encode()

        def seal_of(pickled: bytes) -> bytes:
            return digest_bytes(stamp() + pickled).encode()

        @cache
        @wraps(function)
        def cached(*arguments: object) -> Any:
            path = user_cache_path("brain-pipeline") / library / f"{digest(function.__name__, arguments)}.pickle"
            with suppress(OSError):
                seal, _, pickled = path.read_bytes().partition(b"\n")
                if seal == seal_of(pickled):  # A damaged pickle may crash Python.
                    return pickle.loads(pickled)
            pickled = pickle.dumps(result := function(*arguments))
            with suppress(OSError):
                write_atomically(path, seal_of(pickled) + b"\n" + pickled, durable=False)
            return result

        return cast("F", cached)

    return decorate
