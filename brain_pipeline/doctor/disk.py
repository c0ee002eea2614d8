"""Whether a folder has room, can be written to, and keeps two writers apart."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.files import TEMPORARY_PREFIX
from brain_pipeline.doctor.probe import Caution

LITTLE_ROOM_BYTES = 2 * 10**9


def room(folder: Path, remedy: str) -> str:
    """`remedy` is how to use another folder, or less of this one."""
    existing = _nearest_existing(folder)
    try:
        with TemporaryDirectory(prefix=TEMPORARY_PREFIX, dir=existing) as trial:
            Path(trial, "trial").write_bytes(b"trial")
    except OSError as error:
        raise BrainError(f"cannot write to {existing}: {error.strerror}. Correct that, or {remedy}.") from error
    free = shutil.disk_usage(existing).free
    if free < LITTLE_ROOM_BYTES:
        raise Caution(f"only {free / 1e9:.1f} GB are free for {folder}. Make room, or {remedy}.")
    return f"{free / 1e9:,.0f} GB free for {folder}"


def require_locks(folder: Path) -> None:
    """Some network drives have no locks, or grant each one that is asked for."""
    with TemporaryDirectory(prefix=TEMPORARY_PREFIX, dir=_nearest_existing(folder)) as trial:
        path = Path(trial, "lock")
        try:
            with FileLock(path, blocking=False), FileLock(path, blocking=False):
                pass
        except Timeout:
            return
        except NotImplementedError:
            pass
    raise BrainError(f"file locks do not work in {folder}, so two runs could damage it. Move it to a local disk.")


def _nearest_existing(folder: Path) -> Path:
    return next((path for path in (folder, *folder.parents) if os.path.exists(path)), folder)
