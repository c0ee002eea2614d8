"""`[brain]`: what the brain is called, what it reads and where its wiki goes."""

import re
from pathlib import PurePath
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, field_validator

from brain_pipeline.config.sections import Section

INBOX = "raw/inbox"
# A brain's name is a Dagster partition key and a run tag, and may be typed where a folder is expected.
_NAME = re.compile(r"\w(?:(?!\.\.\.)[\w .'+&@-]){0,62}(?<! )")
_NAMESPACE_PART = re.compile(r'[^\\/:*?"<>|#^\[\]%.\s][^\\/:*?"<>|#^\[\]%\n]*(?<![. ])')


class SourceFolder(Section):
    name: str = Field(pattern=r"^[^/\\@][^/\\]*$")
    path: str = Field(min_length=1)


class BrainSection(Section):
    name: str
    """What Dagster and `--brain NAME` call this brain. At first, the folder's name."""
    id: str = Field(min_length=1)
    """Marks what this brain owns outside its folder, such as a wiki in your vault. `brain init` makes it."""
    domain: str = "general"
    """The set of node and edge types."""
    language: str = Field(default="en", pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$")
    """The main language of the sources, as a code such as `en` or `es`."""
    timezone: str = "UTC"
    """An IANA zone, for the times that people read and the days of messages. At first, the machine's."""
    sources: list[str | SourceFolder] = Field(default=[INBOX])
    """The folders to read: paths, or `{name = "...", path = "..."}`. The name begins each `source_id`."""
    vault: str = Field(default="vault", min_length=1)
    """The Obsidian vault that holds the wiki. It may be your own."""
    vault_namespace: str = Field(default="Second-Brain", max_length=60)
    """The folder inside the vault that holds the wiki. Nothing is written outside it."""
    graph_backend: Literal["duckdb", "neo4j"] = "duckdb"
    """`duckdb`, or `neo4j` to load the graph into that server too and traverse it there. See `brain migrate`."""

    @property
    def source_folders(self) -> list[SourceFolder]:
        return [_named(entry) for entry in self.sources]

    @field_validator("name")
    @classmethod
    def _usable_name(cls, name: str) -> str:
        if not _NAME.fullmatch(name):
            raise ValueError("use up to 63 letters, digits, spaces and . _ - ' + & @, starting with a letter or digit")
        return name

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        try:
            ZoneInfo(zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("use an IANA zone such as UTC or Europe/Madrid") from None
        return zone

    @field_validator("sources", mode="before")
    @classmethod
    def _distinct_folders(cls, entries: object) -> object:
        if not isinstance(entries, list) or not all(isinstance(entry, str | dict) and entry for entry in entries):
            raise ValueError('use a list of folders, such as ["raw/inbox", "~/notes"]')
        names = [default_folder_name(entry) if isinstance(entry, str) else entry.get("name") for entry in entries]
        if repeated := [name for name in names if name and names.count(name) > 1]:
            raise ValueError(f'two folders are called {repeated[0]}; write one as {{name = "other", path = "..."}}')
        return entries

    @field_validator("vault_namespace")
    @classmethod
    def _inside_the_vault(cls, namespace: str) -> str:
        if not all(_NAMESPACE_PART.fullmatch(part) for part in namespace.split("/")):
            raise ValueError("use a folder inside the vault, such as Second-Brain, without dots at either end")
        return namespace


def default_folder_name(path: str) -> str:
    # "@" begins the names of generated sources.
    return PurePath(path).name.lstrip("@.").replace("\\", "-") or "root"


def _named(entry: str | SourceFolder) -> SourceFolder:
    return entry if isinstance(entry, SourceFolder) else SourceFolder(name=default_folder_name(entry), path=entry)
