"""`Brain.init`, and the methods that read and change settings."""

import os
import re
import unicodedata
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from brain_pipeline.api.base import BrainBase
from brain_pipeline.config.folder import CONFIG_FILE, BrainFolder
from brain_pipeline.config.machine import machine_timezone
from brain_pipeline.config.registry import Registry
from brain_pipeline.config.sections.brain import INBOX, default_folder_name
from brain_pipeline.config.sections.search import embedder_for
from brain_pipeline.config.settings import Config, known_keys
from brain_pipeline.config.toml_file import write_settings
from brain_pipeline.core.errors import UsageError
from brain_pipeline.domains.registry import load_domain
from brain_pipeline.journal.store import Journal

NO_MODELS = {"compiler.extractor": "rules", "search.embedder": "none", "lint.nli_model": "none"}


class SetupApi(BrainBase):
    @classmethod
    def init(
        cls,
        folder: str | Path,
        *,
        sources: Iterable[str | Path] = (),
        name: str | None = None,
        domain: str = "general",
        language: str = "en",
        vault: str | Path | None = None,
        backend: str = "duckdb",
        models: bool = True,
        settings: Mapping[str, Any] | None = None,
    ) -> Self:
        """Make a brain in a folder. `settings` are further keys of config.toml."""
        root = Path(folder).expanduser().resolve()
        if (root / CONFIG_FILE).exists():
            raise UsageError(f"{root} already has a {CONFIG_FILE}. Change a brain's settings with `brain config set`.")
        if root.exists() and not root.is_dir():
            raise UsageError(f"{root} is a file. Name a folder for the brain.")
        chosen = {
            "brain.name": name or _usable_name(root.name),
            "brain.id": uuid.uuid4().hex,
            "brain.domain": _stored_path(root, domain) if domain.lower().endswith(".toml") else domain,
            "brain.language": language,
            "brain.timezone": machine_timezone(),
            "brain.sources": _with_sources(root, [INBOX], sources),
            "brain.vault": _stored_path(root, vault) if vault else "vault",
            "brain.graph_backend": backend,
            "search.embedder": embedder_for(language),
        }
        _write(root, chosen | ({} if models else NO_MODELS) | dict(settings or {}), Registry())
        (root / INBOX).mkdir(parents=True, exist_ok=True)
        with Journal(BrainFolder.open(root).journal).connect():
            return cls(root)

    def get_config(self, key: str) -> Any:
        """The value in force for a dotted key, such as `compiler.extractor`."""
        return self._folder().config.get(key)

    def settings(self) -> dict[str, Any]:
        """Every key with its value in force."""
        config = self._folder().config
        return {key: config.get(key) for key in known_keys()}

    def set_config(self, key: str, value: Any) -> None:
        """Change one setting; None restores its default. A value that is not allowed changes nothing."""
        self.update_config({key: value})

    def update_config(self, settings: Mapping[str, Any]) -> None:
        """Change several settings, all of them or none."""
        _write(self.path, settings, self._registry)

    def add_source(self, *folders: str | Path) -> None:
        """Read these folders too, from the next compile on."""
        self.set_config("brain.sources", self._sources_with(folders))

    def _sources_with(self, folders: Iterable[str | Path]) -> list[Any]:
        return _with_sources(self.path, self.get_config("brain.sources"), folders)


def _write(root: Path, settings: Mapping[str, Any], registry: Registry) -> None:
    def check(config: Config) -> None:
        folder = BrainFolder(root, config)
        folder.check_places()
        load_domain(folder)
        if "brain.name" in settings:
            registry.register(config.brain.name, root)

    write_settings(root / CONFIG_FILE, settings, check)


def _with_sources(root: Path, entries: list[Any], folders: Iterable[str | Path]) -> list[Any]:
    """Add each folder that is not there yet. One whose name is taken gets a number."""
    entries = list(entries)
    for folder in folders:
        path = _stored_path(root, folder)
        if not (root / path).is_dir() and path != INBOX:
            raise UsageError(f"the source {folder} is not a folder. Name the folder that holds the files.")
        named = [(default_folder_name(e), e) if isinstance(e, str) else (e["name"], e["path"]) for e in entries]
        if all((root / Path(known).expanduser()).resolve() != (root / path).resolve() for _, known in named):
            base, taken = default_folder_name(path), {name for name, _ in named}
            name = next(
                name for n in range(1, len(taken) + 2) if (name := f"{base}-{n}" if n > 1 else base) not in taken
            )
            entries.append(path if name == base else {"name": name, "path": path})
    return entries


def _stored_path(root: Path, folder: str | Path) -> str:
    """A path inside the brain is stored relative, so that it moves with the brain."""
    path = Path(os.path.abspath(Path(folder).expanduser()))
    inside = path.resolve().is_relative_to(root)
    return (path.resolve().relative_to(root) if inside else path).as_posix()


def _usable_name(folder_name: str) -> str:
    """A folder's name without what a partition key cannot hold: "Notes, 2024 (old)" gives "Notes 2024 old"."""
    words = re.sub(r"[^\w.'+&@-]+|\.{2,}", " ", unicodedata.normalize("NFC", folder_name))
    return " ".join(words.split()).lstrip(".'+&@- ")[:63].rstrip() or "brain"
