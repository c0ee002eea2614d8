"""The user's brains by name, kept under BRAIN_HOME. Dagster knows a brain only by its name."""

import json
import os
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from brain_pipeline.config.folder import CONFIG_FILE, BrainFolder
from brain_pipeline.core.errors import BrainError, DamageError, UsageError
from brain_pipeline.core.files import write_atomically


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
            return {name: Path(path) for name, path in json.loads(self._file.read_bytes())["brains"].items()}
        except (ValueError, KeyError, TypeError):
            raise DamageError(f"{self._file} is damaged. Delete it: each brain registers when it compiles.") from None

    def locate(self, folder_or_name: str | Path) -> Path:
        """A folder that holds a brain wins over a registered name."""
        folder = Path(folder_or_name).expanduser()
        return folder if (folder / CONFIG_FILE).is_file() else self.brains().get(str(folder_or_name), folder)

    def open(self, name: str) -> BrainFolder:
        brains = self.brains()
        if name not in brains:
            raise UsageError(f"no brain is called {name}. Known: {', '.join(brains) or 'none'}.")
        if not (brains[name] / CONFIG_FILE).is_file():
            raise UsageError(
                f"the brain {name} is no longer at {brains[name]}. If it was moved, run `brain compile` in it once."
            )
        return BrainFolder.open(brains[name])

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
            brains = {other: path for other, path in brains.items() if path != root} | {name: root}
            listing = {"format_version": 1, "brains": {other: str(brains[other]) for other in sorted(brains)}}
            write_atomically(self._file, json.dumps(listing, indent=2))


def _still_called(root: Path, name: str) -> bool:
    try:
        return BrainFolder.open(root).config.brain.name == name
    except BrainError:
        # A brain whose settings are broken for the moment keeps its name.
        return (root / CONFIG_FILE).is_file()
