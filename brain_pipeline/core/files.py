"""Writes that are whole or absent, and the signature that tells whether a file was touched."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

TEMPORARY_PREFIX = ".brain-tmp-"
BUSY_FOR_S = 5 if os.name == "nt" else 0
"""How long a file may refuse to be renamed or removed, because a reader or a virus scanner has it open for a moment."""


def temporary_beside(path: Path) -> Path:
    return path.with_name(f"{TEMPORARY_PREFIX}{secrets.token_hex(6)}")


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a path to write to, and rename it to `path` when the block succeeds.

    `durable` also outlasts a power cut; it is not worth its cost for files that can be made again.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = temporary_beside(path)
    try:
        yield temporary
        if durable:
            _flush(temporary, os.O_RDWR)
        copy_access(path, temporary)
        rename(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    if durable and os.name == "posix":
        _flush(path.parent, os.O_RDONLY)


def rename(old: Path, new: Path) -> None:
    """As `os.replace`."""
    _once_free(lambda: os.replace(old, new))


def remove(path: Path) -> None:
    """Delete a file that may not be there, or may be being read."""
    _once_free(lambda: path.unlink(missing_ok=True))


def _once_free(change: Callable[[], None]) -> None:
    """Windows refuses to change a file or folder while anything has it open, so there it is tried again."""
    deadline = time.monotonic() + BUSY_FOR_S
    while True:
        try:
            return change()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(0.05)


def copy_access(old: Path, new: Path) -> None:
    """Give a file the mode, owner and extended attributes of the one that it will replace, if there is one."""
    if not old.is_file():
        return
    before, ours = old.stat(), new.stat()
    if (before.st_uid, before.st_gid) != (ours.st_uid, ours.st_gid):
        with suppress(PermissionError):  # Only root may give a file away, and only a member to a group.
            os.chown(new, -1, before.st_gid)
            os.chown(new, before.st_uid, -1)
    if hasattr(os, "listxattr"):  # Linux keeps access control lists there.
        with suppress(OSError):  # Many file systems have none.
            for name in os.listxattr(old):
                os.setxattr(new, name, os.getxattr(old, name))
    with suppress(PermissionError):  # FAT and some network drives have one mode for all files.
        shutil.copymode(old, new)


def write_atomically(path: Path, content: bytes | str, *, durable: bool = True) -> None:
    with replacing(path, durable=durable) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def signature(status: os.stat_result) -> str:
    """What changes when a file does. The change time catches tools that put the modification time back."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def signature_of(path: Path | str) -> str | None:
    """The file's signature, or None when it does not exist. One that is out of reach has its error's number."""
    try:
        return signature(os.stat(path))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return f"error:{error.errno}"


def size_of(*folders: Path) -> int:
    total = 0
    for root in folders:
        for folder, _, names in os.walk(root):
            for name in names:
                with suppress(FileNotFoundError):  # A reader's SQLite log comes and goes.
                    total += os.lstat(os.path.join(folder, name)).st_size
    return total


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
