"""`[sources]`: how files are read, for all of them or for those that a pattern names."""

from fnmatch import fnmatchcase
from typing import Any, Literal

from pydantic import Field, field_serializer, field_validator

from brain_pipeline.config.sections import Section


class ReadSettings(Section):
    date_order: Literal["auto", "dmy", "mdy", "ymd"] = "auto"
    """How to read a date such as 03/04/2026 when nothing in its file decides."""
    decimal_mark: Literal["auto", ".", ","] = "auto"
    """How to read a number such as 1,234 when nothing in its file decides."""
    encoding: str | None = None
    """The encoding of text that is not Unicode, such as `cp1250`. Unset, it is guessed, with a warning."""
    max_file_mb: int = Field(default=500, gt=0)
    """A larger file is refused."""
    max_text_mb: int = Field(default=100, gt=0)
    """A larger text file is refused, and so is a document whose text unpacks to more. Mail and chats are exempt."""
    max_archive_mb: int = Field(default=2000, gt=0)
    """A zip is refused if the files that would be read in it unpack to more."""
    timeout_seconds: int = Field(default=300, gt=0)
    """How long a parser may take over one file, or over each 50 MB of a larger one."""
    ocr_max_pages: int = Field(default=1000, gt=0)
    """A file with more pages that need OCR is refused."""
    options: dict[str, str | int | bool | list[str]] = {}
    """Settings for a plugin's parser, which its own docs list."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError("use the name of a text encoding, such as cp1252 or shift_jis") from None
        return name


class SourcesSection(ReadSettings):
    files: dict[str, ReadSettings] = {}
    """The settings above for some files only, by pattern: `{"visa/*.csv" = {date_order = "mdy"}}`."""
    ocr: Literal["auto", "on", "off"] = "auto"
    """Whether scans and pictures are read. `auto` is on, unless `compiler.extractor` is `rules`."""
    ocr_model: str | None = Field(default=None, min_length=1)
    """A PP-OCR recognition model for another script: a folder or Hugging Face name with `model.onnx` and `keys.txt`."""

    @field_serializer("files")
    def _as_written(self, files: dict[str, ReadSettings]) -> dict[str, Any]:
        """What a pattern leaves out follows the section, so it must not be shown as a default."""
        return {pattern: settings.model_dump(exclude_unset=True) for pattern, settings in files.items()}

    def for_source(self, source_id: str) -> ReadSettings:
        """A pattern may match from any folder down, in any case. Later ones win."""
        settings: ReadSettings = self
        for pattern, own in self.files.items():
            if fnmatchcase(f"/{source_id}".lower(), f"*/{pattern}".lower()):
                changes = own.model_dump(exclude_unset=True) | {"options": settings.options | own.options}
                settings = settings.model_copy(update=changes)
        return settings
