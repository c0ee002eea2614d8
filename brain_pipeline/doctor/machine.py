"""The probes of Python, the installed libraries and BRAIN_HOME."""

import platform
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from brain_pipeline.config.registry import Registry
from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.plurals import counted
from brain_pipeline.doctor.disk import room
from brain_pipeline.doctor.probe import Caution, Probe
from brain_pipeline.models.hub import cache_folder

PYTHONS = ("3.11", "3.12", "3.13")
SYSTEMS = {"Linux": ("x86_64", "aarch64"), "Darwin": ("arm64", "x86_64"), "Windows": ("AMD64",)}
COMPILED_LIBRARIES = ("duckdb", "polars", "pyarrow", "onnxruntime", "tokenizers", "cv2")
IMPORT_WITHIN_S = 120


def machine_probes(registry: Registry) -> Iterator[Probe]:
    yield "Python", _python
    yield "Libraries", libraries
    yield "Home", partial(room, registry.home, "set BRAIN_HOME to another folder")
    yield "Model cache", partial(room, cache_folder(), "set BRAIN_MODEL_CACHE to another folder")
    yield "Registry", lambda: counted(len(registry.brains()), "brain")
    if (registry.home / "dagster").is_dir():
        yield "Dagster", partial(_dagster, registry)


def _python() -> str:
    system, machine = platform.system(), platform.machine()
    found = f"{platform.python_version()} on {system} {machine}"
    if ".".join(platform.python_version_tuple()[:2]) not in PYTHONS:
        raise BrainError(f"{found} is not supported. Install brain-pipeline with Python {' or '.join(PYTHONS)}.")
    if machine not in SYSTEMS.get(system, ()):
        raise Caution(f"{found} is no supported system. If something fails, use one that docs/install.md lists.")
    return found


def libraries(names: tuple[str, ...] = COMPILED_LIBRARIES) -> str:
    """In a process of its own, since a library that was built for a newer processor ends the one that loads it."""
    program = "import sys\nfor name in sys.argv[1:]: print(name, flush=True); __import__(name)"
    command = [sys.executable, "-P", "-c", program, *names]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=IMPORT_WITHIN_S)
    except subprocess.TimeoutExpired:
        raise Caution(f"they took over {IMPORT_WITHIN_S} s to load. Try again when the machine is idle.") from None
    if done.returncode:
        name = next((line for line in reversed(done.stdout.splitlines()) if line in names), names[0])
        cause = done.stderr.strip().rpartition("\n")[2] or f"it ended Python with status {done.returncode}"
        raise BrainError(
            f"{name} cannot be loaded: {cause}. Install brain-pipeline again. It needs a processor with AVX2 or an "
            "Arm one, and on Windows the Microsoft Visual C++ Redistributable."
        )
    return f"{', '.join(names)} load"


def _dagster(registry: Registry) -> str:
    from brain_pipeline.resources.instance import open_instance

    with open_instance(registry.home) as instance:
        return f"its instance opens, and holds {counted(instance.get_runs_count(), 'run')}"
