"""The user's brains by name, kept under BRAIN_HOME. Dagster knows a brain only by its name."""

import json
import os
import shlex
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from brain_pipeline.config.folder import CONFIG_FILE, BrainFolder
from brain_pipeline.core.errors import BrainError, DamageError, FormatVersionError, UsageError
from brain_pipeline.core.files import write_atomically

FORMAT_VERSION = 1


def brain_home() -> Path:
    return Path(os.environ.get("BRAIN_HOME") or user_data_path("brain-pipeline")).expanduser().absolute()


class Registry:
    def __init__(self, home: Path | None = None) -> None:
        self.home = home or brain_home()
        self._file = self.home / "brains.json"

    def brains(self) -> dict[str, Path]:
        if not self._file.exists():
            return {}
        try:
            listing = json.loads(self._file.read_bytes())
            if listing["format_version"] > FORMAT_VERSION:
                raise FormatVersionError(self._file, listing["format_version"], FORMAT_VERSION)
            return {name: Path(path) for name, path in listing["brains"].items()}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise DamageError(f"{self._file} is damaged. Delete it: each brain registers when it compiles.") from None

    def locate(self, folder_or_name: str | Path) -> Path:
        """A folder that holds a brain wins over a registered name."""
        folder = Path(folder_or_name).expanduser()
        return folder if _holds_a_brain(folder) else self.brains().get(str(folder_or_name), folder)

    def find(self, name: str) -> Path:
        """The folder of a registered brain, which is still there."""
        brains = self.brains()
        if name not in brains:
            raise UsageError(f"no brain is called {name}. Known: {', '.join(brains) or 'none'}.")
        if not _holds_a_brain(brains[name]):
            raise UsageError(
                f"the brain {name} is no longer at {brains[name]}. If it was moved, run `brain status` in its new "
                f"folder once. If it is gone, run `brain list --forget {shlex.quote(name)}`."
            )
        return brains[name]

    def open(self, name: str) -> BrainFolder:
        folder = BrainFolder.open(self.find(name))
        if (found := folder.config.brain.name) != name:
            raise UsageError(f"the brain at {folder.root} is now called {found}, not {name}. Compile it once.")
        return folder

    def register(self, name: str, root: Path) -> None:
        """Record where a brain is. A name passes to a new folder only when the old one has given it up."""
        if self.brains().get(name) == root:
            return
        self.home.mkdir(parents=True, exist_ok=True)
        with FileLock(self.home / "brains.lock"):
            brains = self.brains()
            holder = brains.get(name, root)
            if holder != root and _still_called(holder, name):
                raise UsageError(
                    f"the brain at {holder} is already called {name}. Give this one another name: "
                    "`brain init DIR --name NAME`, or `brain config set brain.name NAME` if it exists."
                )
            self._save({other: path for other, path in brains.items() if path != root} | {name: root})

    def follow_move(self, root: Path) -> None:
        """Take note of a brain that turns up here while its registered folder is gone."""
        brains = self.brains()
        if root not in brains.values():
            for name, old in brains.items():
                if not _holds_a_brain(old) and _name_at(root) == name:
                    self.register(name, root)

    def follow_renames(self) -> None:
        """Take note of names that were changed by editing config.toml, unless another brain has the new one."""
        for name, root in (brains := self.brains()).items():
            if (found := _name_at(root)) and found != name and found not in brains:
                self.register(found, root)
                return self.follow_renames()
        return None

    def forget(self, name: str) -> None:
        """Take a brain off the list. Its folder is not touched."""
        self.home.mkdir(parents=True, exist_ok=True)
        with FileLock(self.home / "brains.lock"):
            brains = self.brains()
            if brains.pop(name, None) is None:
                raise UsageError(f"no brain is called {name}. Known: {', '.join(brains) or 'none'}.")
            self._save(brains)

    def _save(self, brains: dict[str, Path]) -> None:
        listing = {"format_version": FORMAT_VERSION, "brains": {name: str(brains[name]) for name in sorted(brains)}}
        write_atomically(self._file, json.dumps(listing, indent=2))


def _holds_a_brain(root: Path) -> bool:
    return os.path.isfile(root / CONFIG_FILE)


def _name_at(root: Path) -> str | None:
    """None if the folder is gone or its settings are broken, which opening the brain reports."""
    try:
        return BrainFolder.open(root).config.brain.name
    except (BrainError, OSError):
        return None


def _still_called(root: Path, name: str) -> bool:
    """A brain whose settings are broken for the moment keeps its name."""
    return _holds_a_brain(root) and _name_at(root) in (name, None)
