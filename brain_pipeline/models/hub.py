"""Finds a model's files: in a folder, or on Hugging Face at a pinned revision. Nothing here runs a model."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from brain_pipeline.core.errors import ModelError
from brain_pipeline.core.hashing import digest, digest_file
from brain_pipeline.core.progress import Progress

PINNED_REVISIONS = {
    "dslim/bert-base-NER": "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
}
CONVERSION_VERSION = 1
"""Raise this when a conversion would give other numbers."""


@dataclass(frozen=True)
class ModelFiles:
    name: str
    """As the settings spell it."""
    folder: Path | None
    remedy: str
    """How to do without this model; it ends every error."""

    @classmethod
    def named(cls, name: str, brain_root: Path, remedy: str) -> "ModelFiles":
        folder = brain_root / Path(name).expanduser()
        return cls(name, folder if folder.is_dir() else None, remedy)

    @property
    def revision(self) -> str:
        """What tells this model from another of its name, without a download or a read of its weights."""
        if self.folder:
            files = sorted(path for path in self.folder.iterdir() if path.is_file())
            return digest([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])
        repository, _, revision = self.name.partition("@")
        return revision or PINNED_REVISIONS.get(repository, "main")

    def is_at_hand(self) -> bool:
        """Whether its weights are on this machine. Nothing is downloaded."""
        from huggingface_hub.constants import HF_HUB_CACHE

        cached = Path(HF_HUB_CACHE, "--".join(["models", *self.name.partition("@")[0].split("/")]))
        # A revision that is no commit, such as `main`, is a file that names one.
        branch = cached / "refs" / self.revision
        commit = branch.read_text(encoding="utf-8").strip() if branch.is_file() else self.revision
        files = (self.folder or cached / "snapshots" / commit).rglob("*")
        return any(file.suffix in (".onnx", ".safetensors") and file.is_file() for file in files)

    def find(self, *filenames: str, progress: Progress | None = None) -> Path | None:
        """The first of these files that is at hand, or else the first that can be downloaded; None if there is none."""
        if self.folder:
            return next((self.folder / name for name in filenames if (self.folder / name).is_file()), None)
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.utils.tqdm import disable_progress_bars

        repository = self.name.partition("@")[0]
        disable_progress_bars()
        try:
            cached = (try_to_load_from_cache(repository, name, revision=self.revision) for name in filenames)
            at_hand = next((path for path in cached if isinstance(path, str)), None)
            if progress and not at_hand:
                progress.start(self._fetching)
            return Path(at_hand or hf_hub_download(repository, filenames[0], revision=self.revision))
        except Exception as error:  # The hub client raises its own errors, its HTTP library's and the system's.
            if _is_not_found(error):
                return self.find(*filenames[1:]) if filenames[1:] else None
            cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
            raise self.error(f"cannot be downloaded ({cause}). Check the name and the network") from error

    def optional(self, *filenames: str) -> Path | None:
        """As `find`, for files that a model may lack. Offline, a model that was fetched before has what is cached."""
        from huggingface_hub import try_to_load_from_cache

        try:
            return self.find(*filenames)
        except ModelError:
            cached = try_to_load_from_cache(self.name.partition("@")[0], "config.json", revision=self.revision)
            if isinstance(cached, str):
                return None
            raise

    def require(self, *filenames: str, progress: Progress | None = None) -> Path:
        if path := self.find(*filenames, progress=progress):
            return path
        raise self.error(f"cannot be found, or has no {' or '.join(filenames)}. Check the name")

    def onnx(self, progress: Progress, layers: Sequence[int] = (), *, states_only: bool = False) -> Path:
        """The model as ONNX: a folder's own `model.onnx`, or else its safetensors, converted once and cached."""
        if self.folder and not states_only and (own := self.find("model.onnx")):
            return own
        config = self.require("config.json")
        key = digest(
            self.name, self.revision, digest_file(config), CONVERSION_VERSION, *layers, *["states"] * states_only
        )
        converted = cache_folder() / f"{Path(self.name).name}-{key[:12]}.onnx"
        converted.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(converted.with_suffix(".lock")):
            if not converted.exists():
                from brain_pipeline.models.convert import convert

                progress.start(self._fetching)
                weights = self.require("model.safetensors")
                try:
                    convert(config, weights, converted, layers=layers, states_only=states_only)
                except (KeyError, ValueError) as error:
                    raise self.error(f"cannot be converted ({error}). Use a folder with a model.onnx") from error
        return converted

    @property
    def _fetching(self) -> str:
        return f"Fetching {self.name} (once)"

    def error(self, problem: str) -> ModelError:
        return ModelError(f"the model {self.name} {problem}, or {self.remedy}.")


def cache_folder() -> Path:
    return Path(os.environ.get("BRAIN_MODEL_CACHE") or user_cache_path("brain-pipeline") / "models")


def _is_not_found(error: BaseException) -> bool:
    """A mirror answers a plain 404, which the client wraps as if the network were down."""
    responses = (getattr(each, "response", None) for each in (error, error.__cause__))
    return any(getattr(response, "status_code", None) == 404 for response in responses)
