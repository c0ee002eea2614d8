"""A brain's folder with its settings: the one place that knows the layout on disk."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from brain_pipeline.config.settings import Config
from brain_pipeline.config.toml_file import read_config
from brain_pipeline.core.errors import UsageError

CONFIG_FILE = "config.toml"
WIKI_MARKER = ".brain-wiki"
"""A file that marks a folder as a wiki, and holds the id of its brain. No scan enters such a folder."""


def is_a_brain(folder: Path) -> bool:
    """Other programs have a config.toml too. A brain whose settings are broken for the moment still counts."""
    try:
        return b"[brain]" in (folder / CONFIG_FILE).read_bytes().split()
    except OSError:
        return False


@dataclass(frozen=True)
class BrainFolder:
    root: Path
    config: Config

    @classmethod
    def open(cls, root: Path) -> Self:
        cls.require(root)
        folder = cls(root.resolve(), read_config(root / CONFIG_FILE))
        folder.check_places()
        return folder

    @staticmethod
    def require(root: Path) -> None:
        if not (root / CONFIG_FILE).is_file():
            raise UsageError(
                f"{root} is no brain: it has no {CONFIG_FILE}. Name one with --brain, or make one with `brain init`."
            )

    def check_places(self) -> None:
        """Pages must never be written among sources, and no file may be read twice."""
        folders, wiki = list(self.source_folders.values()), self.wiki.resolve()
        for path in folders:
            if path.is_relative_to(wiki):
                raise UsageError(
                    f"the source folder {path} lies in the wiki, {wiki}. Change brain.sources or brain.vault_namespace."
                )
            if path == self.root:
                raise UsageError(
                    f"the brain's own folder, {path}, cannot be a source. Put the brain in a folder of its own, "
                    f"such as --brain {path / 'brain'}."
                )
            if folders.count(path) > 1:
                raise UsageError(f"brain.sources names {path} twice. Keep one of the two.")
            if wiki.is_relative_to(path) and _holds_other_files(wiki):
                raise UsageError(
                    f"{wiki} holds sources, which would no longer be read if it became the wiki. Set "
                    f"brain.vault_namespace to a new folder, or put an empty file {WIKI_MARKER} in this one to give it "
                    "to the wiki."
                )

    def resolve(self, path: str) -> Path:
        """Locate a path from the settings. A relative one starts at the brain, so that the brain can be moved."""
        return (self.root / Path(path).expanduser()).resolve()

    @property
    def source_folders(self) -> dict[str, Path]:
        """Those of `brain.sources`, and the folder of each sync job that has written files."""
        named = {folder.name: self.resolve(folder.path) for folder in self.config.brain.source_folders}
        synced = {job.folder_name: self.synced(job.name) for job in self.config.sync.jobs}
        return named | {name: path for name, path in synced.items() if path.is_dir() and path not in named.values()}

    def synced(self, job: str) -> Path:
        return self.root / "raw" / "sync" / job

    @property
    def vault(self) -> Path:
        return self.resolve(self.config.brain.vault)

    @property
    def wiki(self) -> Path:
        return self.vault / self.config.brain.vault_namespace

    @property
    def lake(self) -> Path:
        return self.root / "lake"

    @property
    def journal(self) -> Path:
        return self.root / "journal.sqlite"

    @property
    def graph(self) -> Path:
        return self.root / "graph"

    @property
    def cache(self) -> Path:
        """Model results. Whatever is lost here is computed, or paid for, again."""
        return self.root / "cache"

    @property
    def state(self) -> Path:
        """Notes that save time, such as the last scan. All of it can be deleted."""
        return self.root / "state"


def _holds_other_files(wiki: Path) -> bool:
    """A sync tool may drop the marker, as it does other hidden files. The seal on the index still tells a wiki."""
    index = wiki / "index.md"
    if (wiki / WIKI_MARKER).exists() or (index.is_file() and b"brain_seal" in index.read_bytes()):
        return False
    return any(path.is_file() for path in wiki.rglob("[!.]*"))
