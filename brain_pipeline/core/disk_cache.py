"""Keeps what is slow to get out of a library's data in the user's cache folder, as Python keeps its bytecode."""

import json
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

    Arguments and results must be what JSON holds. Without a folder that can be written, each process does the work.
    """

    def decorate(function: F) -> F:
        @cache
        def stamp() -> str:
            return digest(version(library), digest_file(getfile(function)))

        @cache
        @wraps(function)
        def cached(*arguments: object) -> Any:
            path = user_cache_path("brain-pipeline") / library / f"{digest(function.__name__, arguments)}.json"
            with suppress(OSError, ValueError, KeyError):
                return json.loads(path.read_bytes())[stamp()]
            result = function(*arguments)
            with suppress(OSError):
                write_atomically(path, json.dumps({stamp(): result}), durable=False)
            return result

        return cast("F", cached)

    return decorate
