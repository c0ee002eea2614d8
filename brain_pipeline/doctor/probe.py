"""A probe looks at one thing. It returns what it found, or raises an error that names the remedy."""

from collections.abc import Callable, Iterable
from pathlib import Path

from brain_pipeline.core.errors import BrainError, describe
from brain_pipeline.schema.doctor import Diagnosis

Probe = tuple[str, Callable[[], str]]
"""A subject, and the function that looks at it."""


class Caution(BrainError):
    """Worth knowing, though a compile can go on."""


def run_probes(probes: Iterable[Probe], brain: Path | None = None) -> list[Diagnosis]:
    found = []
    for subject, look in probes:
        diagnosis = Diagnosis(subject=subject, status="ok", message="", brain=str(brain) if brain else None)
        try:
            diagnosis.message = look()
        except (BrainError, OSError) as error:
            diagnosis.status = "warning" if isinstance(error, Caution) else "failed"
            diagnosis.message = describe(error)
        found.append(diagnosis)
    return found
