"""Runs the probes of the machine, and then those of each brain."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

from brain_pipeline.config.folder import CONFIG_FILE, BrainFolder, is_a_brain
from brain_pipeline.config.registry import Registry
from brain_pipeline.doctor.brains import diagnose_brain
from brain_pipeline.doctor.machine import machine_probes
from brain_pipeline.doctor.probe import run_probes
from brain_pipeline.schema.doctor import DoctorReport


def diagnose(folder_or_name: str | Path | None) -> DoctorReport:
    registry = Registry()
    checks = run_probes(machine_probes(registry))
    is_listed = all(check.status == "ok" for check in checks if check.subject == "Registry")
    registered = registry.brains() if is_listed else {}
    brains: dict[Path, Callable[[], BrainFolder]] = {
        path: partial(registry.open, name) for name, path in registered.items()
    }
    folder = Path(folder_or_name or ".").expanduser().resolve()
    if folder_or_name in registered and not (folder / CONFIG_FILE).is_file():
        folder = registered[str(folder_or_name)]
    named = {folder: brains.get(folder, partial(BrainFolder.open, folder))}
    if folder_or_name is not None:
        brains = named
    elif is_a_brain(folder):
        brains |= named
    for root, opening in brains.items():
        checks += diagnose_brain(root, opening)
    ok = all(check.status != "failed" for check in checks)
    return DoctorReport(version=version("brain-pipeline"), ok=ok, checks=checks)
