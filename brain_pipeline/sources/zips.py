"""A downloaded zip, read as the folder that it would unpack to. Nothing is written beside it."""

import hashlib
import lzma
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from brain_pipeline.config.sections.sources import ReadSettings
from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.core.hashing import DIGEST_CHARS
from brain_pipeline.sources.archive import GET_IT_AGAIN, LOCKED, MB, is_locked, too_large

MAX_MEMBERS = 200_000
MAX_RATIO = 500
"""Chats pack to a twentieth of their size at best. Only one byte, repeated, comes near to this."""

_PART = re.compile(r"[^/]*-Part-\d+\.zip$", re.IGNORECASE)
"""Notion cuts one export into such zips inside the download. Its links cross from one to another."""
_UTF8_NAME = 0x800


class Member(NamedTuple):
    path: str
    """From the zip."""
    names: Sequence[str]
    """Its name in the zip, after that of the inner zip if it lies in one."""
    size_bytes: int
    content_hash: str | None = None
    error: str | None = None


class _OverLimit(UnreadableSource):
    """It fails the whole download, even when an inner zip is the cause."""


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def list_members(location: str, settings: ReadSettings, is_read: Callable[[str], bool]) -> list[Member]:
    """The files in a zip and in the zips directly inside it, with a digest of each that a parser will be given."""
    with _naming_damage(), zipfile.ZipFile(location) as outer:
        listing = _Listing(settings, is_read, os.path.getsize(location))
        listing.add(outer, "", ())
    if not listing.members:
        raise UnreadableSource(f"it holds no files. {GET_IT_AGAIN}")
    return list(listing.members.values())


class ZipReader:
    """Reads members. The last zip stays open, as its members are asked for one after another."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._open: tuple[tuple[str, ...], zipfile.ZipFile] | None = None

    def read(self, location: str, names: Sequence[str], size_bytes: int) -> bytes:
        with _naming_damage():
            if not self._open or self._open[0] != (location, *names[:-1]):
                self.close()
                archive = self._stack.enter_context(zipfile.ZipFile(location))
                for name in names[:-1]:
                    archive = self._stack.enter_context(_inner(archive, name))
                self._open = (location, *names[:-1]), archive
            with self._open[1].open(names[-1]) as member:
                return member.read(size_bytes + 1)

    def close(self) -> None:
        self._open = None
        self._stack.close()


class _Listing:
    def __init__(self, settings: ReadSettings, is_read: Callable[[str], bool], packed_bytes: int) -> None:
        self._settings, self._is_read, self._packed_bytes = settings, is_read, packed_bytes
        self._count = self._all_bytes = self._read_bytes = 0
        self.members: dict[str, Member] = {}

    def add(self, archive: zipfile.ZipFile, folder: str, within: tuple[str, ...]) -> None:
        files = {path: info for info in archive.infolist() if (path := _path_of(info))}
        inner = {path for path in files if is_zip(path) and not within and "__MACOSX/" not in path}
        limit = self._settings.max_file_mb * MB
        read = {path for path, info in files.items() if info.file_size <= limit and self._is_read(path)}
        self._admit(list(files.values()), sum(files[path].file_size for path in read | inner))
        if files and all(map(is_locked, files.values())):
            raise UnreadableSource(LOCKED)
        for path, info in files.items():
            names = (*within, info.filename)
            member = Member(folder + path, names, info.file_size)
            try:
                with _naming_damage():
                    if is_locked(info):
                        raise UnreadableSource(LOCKED)
                    if path in inner:
                        with _inner(archive, info.filename) as unpacked:
                            self.add(unpacked, _PART.sub("", path) if _PART.search(path) else f"{path}/", names)
                        continue
                    member = member._replace(content_hash=_digest(archive, info) if path in read else None)
            except _OverLimit:
                raise
            except UnreadableSource as error:
                member = member._replace(error=str(error))
            self.members[member.path] = member

    def _admit(self, files: list[zipfile.ZipInfo], read_bytes: int) -> None:
        """By the sizes that the zip states, before anything is unpacked. A member is never read past its own."""
        self._count += len(files)
        self._all_bytes += sum(info.file_size for info in files)
        self._read_bytes += read_bytes
        if self._count > MAX_MEMBERS:
            raise _OverLimit(f"it holds more than {MAX_MEMBERS:,} files. Unpack it, or list it in .brainignore.")
        if self._all_bytes > max(MAX_RATIO * self._packed_bytes, self._settings.max_text_mb * MB):
            raise _OverLimit(
                f"it unpacks to {self._all_bytes / MB:,.0f} MB, over the limit of {MAX_RATIO} times its size. "
                "Unpack it if you trust it, or list it in .brainignore."
            )
        if self._read_bytes > self._settings.max_archive_mb * MB:
            raise _OverLimit(str(too_large(self._read_bytes, "it unpacks to", "max_archive_mb", self._settings)))


def _path_of(info: zipfile.ZipInfo) -> str:
    """Empty for a folder. macOS writes names in UTF-8 without saying so, and old Windows tools with backslashes."""
    name = info.filename
    if not info.flag_bits & _UTF8_NAME and not name.isascii():
        mended = name.encode("cp437", errors="replace").decode(errors="replace")
        name = name if "\ufffd" in mended else mended
    name = name.replace("\\", "/")
    return "" if name.endswith("/") else "/".join(part for part in name.split("/") if part not in ("", ".", ".."))


def _digest(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> str:
    with archive.open(info) as member:
        return hashlib.file_digest(member, "sha256").hexdigest()[:DIGEST_CHARS]  # type: ignore[arg-type]


@contextmanager
def _inner(outer: zipfile.ZipFile, name: str) -> Iterator[zipfile.ZipFile]:
    """A zip is read by seeking, which in a packed one starts again from its first byte each time."""
    with tempfile.TemporaryFile() as copy, outer.open(name) as packed:
        shutil.copyfileobj(packed, copy)
        with zipfile.ZipFile(copy) as archive:
            yield archive


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise UnreadableSource(f"it is packed in a way that cannot be read ({error}). Unpack it.") from error
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, ValueError) as error:
        raise UnreadableSource(f"it is cut short, damaged or no zip ({error}). {GET_IT_AGAIN}") from error
