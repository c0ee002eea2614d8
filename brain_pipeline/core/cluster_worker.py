"""What runs on a Dask worker: checks that it has the caller's software, and only then unpickles the task."""

import json
import pickle
import socket
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from brain_pipeline.core.errors import describe
from brain_pipeline.core.hashing import code_version, digest, digest_file

WORKERS_CODE = (
    "core",
    "schema",
    "config",
    "models",
    "sources",
    "domains",
    "times",
    "extraction",
    "claims",
    "statements",
)
"""The packages that run on workers. Other code there would give other tables."""
LIBRARIES = """babel chardet lxml mammoth markdown-it-py mdit-py-plugins nbformat onnxruntime pypdfium2 python-calamine
    python-dateutil python-oxmsg python-pptx pyyaml regex simplemma tokenizers trafilatura webvtt-py""".split()
"""Those whose release decides what is read from a file or found in a text."""


class OtherSoftware(Exception):
    """A worker's software is not the caller's."""


def software(plugin_modules: tuple[str, ...]) -> str:
    """A description of this machine's software, which `call` holds a worker to."""
    plugins = {module: _plugin_code(module) for module in plugin_modules}
    libraries = {name: _release(name) for name in LIBRARIES}
    return json.dumps({"code": code_version(*WORKERS_CODE), "libraries": libraries, "plugins": plugins})


class PickledFunction:
    """A function that goes from worker to worker as bytes. Dask would unpickle it before any check could run."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled, self._opening = pickled, threading.Lock()
        self._work: Callable[[Any], Any] | None = None

    def __reduce__(self) -> tuple[type["PickledFunction"], tuple[bytes]]:
        return PickledFunction, (self._pickled,)

    def open(self) -> Callable[[Any], Any]:
        with self._opening:
            if self._work is None:
                self._work = pickle.loads(self._pickled)
            return self._work


def call(wanted: str, parcel: PickledFunction, item: bytes) -> Any:
    """Each task checks, since a worker may join at any time."""
    if difference := _difference(json.loads(wanted)):
        raise OtherSoftware(f"a worker on {socket.gethostname()} {difference}")
    return parcel.open()(pickle.loads(item))


def _difference(wanted: dict[str, Any]) -> str | None:
    if wanted["code"] != code_version(*WORKERS_CODE):
        return "runs another release of brain-pipeline"
    libraries = wanted["libraries"]
    if others := [name for name in libraries if _release(name) != libraries[name]]:
        return "has " + ", ".join(f"{name} {_release(name)} in place of {libraries[name]}" for name in others)
    for module, code in wanted["plugins"].items():
        if (own := _plugin_code(module)) != code:
            return f"has not the same plugin {module}" + (f": {own}" if own.startswith(_FAILED) else "")
    return None


@cache
def _release(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return "missing"


_FAILED = "importing it gave"


@cache
def _plugin_code(module: str) -> str:
    """A digest of the module's package, or why it cannot be imported, which would pass for a fault of each file."""
    try:
        found = import_module(module)
    except Exception as error:  # A plugin's import can raise anything.
        return f"{_FAILED} {describe(error)}"
    file = Path(found.__file__ or "")
    return digest([digest_file(path) for path in (sorted(file.parent.rglob("*.py")) if found.__package__ else [file])])
