"""ZIP files, opened within the limit on what they unpack to."""

import io
import zipfile
import zlib
from collections.abc import Iterable

from brain_pipeline.config.sections.sources import ReadSettings
from brain_pipeline.core.errors import UnreadableSource

MB = 2**20
GET_IT_AGAIN = "Download or save it again, or list it in .brainignore."
LOCKED = "it is password-protected. Save an unlocked copy, or list it in .brainignore."
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How Office's old formats begin, and its new ones when they are locked."""

_ENCRYPTED = 0x1


class Archive:
    def __init__(self, data: bytes, kind: str, settings: ReadSettings) -> None:
        """`kind` names the format in messages, such as `an EPUB`."""
        self._kind, self._settings, self._unpacked = kind, settings, 0
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except (zipfile.BadZipFile, NotImplementedError) as error:
            cause = "it is cut short or damaged" if data.startswith(b"PK") else f"it is not {kind}, despite its name"
            raise UnreadableSource(f"{cause}. {GET_IT_AGAIN}") from error
        self._members = {member.filename.lower(): member for member in self._zip.infolist()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    @property
    def names(self) -> list[str]:
        return self._zip.namelist()

    def admit(self, names: Iterable[str]) -> None:
        """Count text members against the limit by their stated sizes, before any is unpacked."""
        self._unpacked += sum(self._member(name).file_size for name in names)
        if self._unpacked > self._settings.max_text_mb * MB:
            raise too_large(self._unpacked, "its text unpacks to", "max_text_mb", self._settings)

    def admit_whole(self) -> None:
        """For a library that unpacks every member, pictures too."""
        size = sum(self._member(name).file_size for name in self.names)
        if size > self._settings.max_file_mb * MB:
            raise too_large(size, "it unpacks to", "max_file_mb", self._settings)

    def read(self, name: str, *, is_text: bool = True) -> bytes:
        member = self._member(name)
        if is_text:
            self.admit([name])
        elif member.file_size > self._settings.max_file_mb * MB:
            raise too_large(member.file_size, "it unpacks to", "max_file_mb", self._settings)
        try:
            with self._zip.open(member) as packed:
                # Asking for no more than the stated size keeps a member that lies about it from filling the memory.
                return packed.read(member.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise UnreadableSource(f"its part {name} is damaged. {GET_IT_AGAIN}") from error

    def _member(self, name: str) -> zipfile.ZipInfo:
        if name not in self:
            raise UnreadableSource(f"it has no {name}, so it is damaged or not {self._kind}. {GET_IT_AGAIN}")
        member = self._members[name.lower()]
        if is_locked(member):
            raise UnreadableSource(LOCKED)
        return member


def is_locked(member: zipfile.ZipInfo) -> bool:
    return bool(member.flag_bits & _ENCRYPTED)


def is_locked_office_file(data: bytes) -> bool:
    return data.startswith(COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data


def too_large(size: int, what: str, setting: str, settings: ReadSettings) -> UnreadableSource:
    return UnreadableSource(
        f"{what} {size / MB:,.1f} MB, over the limit of {getattr(settings, setting):,} MB. Split it, raise "
        f"sources.{setting}, or list it in .brainignore."
    )
