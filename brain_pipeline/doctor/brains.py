"""The probes of one brain: its settings and format, its folders, its lock and its models."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import BrainError, DamageError, FormatVersionError
from brain_pipeline.core.plurals import counted
from brain_pipeline.doctor.disk import require_locks, room
from brain_pipeline.doctor.probe import Caution, Probe, run_probes
from brain_pipeline.doctor.servers import has_embedding_server, server_probes
from brain_pipeline.domains.registry import load_domain
from brain_pipeline.journal.migrations import MIGRATIONS
from brain_pipeline.lake.store import Lake
from brain_pipeline.models.embedding.sentences import SENTENCE_FILES, has_sentence_vectors
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.schema.doctor import Diagnosis


def diagnose_brain(root: Path, opening: Callable[[], BrainFolder]) -> list[Diagnosis]:
    """Without its settings, nothing else of a brain can be looked at."""
    settings = run_probes([("Settings", lambda: _settings(opening()))], root)
    return settings if settings[0].status == "failed" else settings + run_probes(_probes(opening()), root)


def _probes(brain: BrainFolder) -> Iterator[Probe]:
    yield "Snapshot", partial(_snapshot, Lake(brain.lake))
    yield "Journal", partial(_journal, brain.journal)
    yield "Sources", partial(_sources, brain)
    yield "Disk", partial(room, brain.root, "move the brain; `brain gc` drops old snapshots")
    yield "Lock", partial(_lock, brain)
    config = brain.config
    reads_names = config.compiler.extractor in ("local", "hybrid")
    models = {
        "compiler.names_model": config.compiler.names_model if reads_names else None,
        "search.embedder": None if has_embedding_server(config) else config.search.embedder,
        "lint.nli_model": config.lint.nli_model,
        "sources.ocr_model": config.sources.ocr_model,
    }
    for setting, name in models.items():
        if name and name != "none":
            yield "Model", partial(_model, ModelFiles.named(name, brain.root, f"change {setting}"))
    if has_sentence_vectors(brain) and SENTENCE_FILES.name not in models.values():
        yield "Model", partial(_model, SENTENCE_FILES)  # The heads read it, whichever embedder searches.
    yield from server_probes(config)


def _settings(brain: BrainFolder) -> str:
    return f"{brain.config.brain.name}, in the domain {load_domain(brain).name}"


def _snapshot(lake: Lake) -> str:
    if (head := lake.head()) is None:
        raise Caution("nothing is published yet. Run `brain compile`.")
    if missing := [path for table in head.tables for path in lake.paths(head, table) if not path.is_file()]:
        raise DamageError(f"{missing[0]} is missing. `brain check` names the repair.")
    return f"{head.id}, in format {head.format_version}; `brain check` verifies its contents"


def _journal(path: Path) -> str:
    """It is opened without the migrations, which would change it."""
    if not path.exists():
        return "empty"
    try:
        with closing(sqlite3.connect(path)) as connection:
            (found,) = connection.execute("pragma user_version").fetchone()
    except sqlite3.OperationalError as error:
        raise BrainError(f"cannot open {path}: {error}. Check the disk's free space and the permissions.") from error
    except sqlite3.DatabaseError as error:
        raise DamageError(f"{path} is damaged: {error}. Restore it from a backup.") from error
    if found > len(MIGRATIONS):
        raise FormatVersionError(path, found, len(MIGRATIONS))
    upgrade = f", which its next use upgrades to {len(MIGRATIONS)}" if found < len(MIGRATIONS) else ""
    return f"format {found}{upgrade}"


def _sources(brain: BrainFolder) -> str:
    folders = [brain.resolve(folder.path) for folder in brain.config.brain.source_folders]
    for folder in folders:
        try:
            os.scandir(folder).close()
        except OSError as error:
            remedy = "Mount or restore it, or take it out of brain.sources."
            raise BrainError(f"cannot list {folder}: {error.strerror}. {remedy}") from error
    return f"{counted(len(folders), 'folder')} can be listed"


def _lock(brain: BrainFolder) -> str:
    require_locks(brain.root)
    if Lake(brain.lake).is_locked():
        raise Caution(
            "a run is writing to this brain, and others wait. Its lock ends with it; `brain status` shows it."
        )
    return "free"


def _model(files: ModelFiles) -> str:
    if files.is_at_hand():
        return f"{files.name} is on this machine"
    from huggingface_hub import is_offline_mode

    if files.folder:
        raise files.error("has no .onnx or .safetensors file in its folder. Put one there")
    if is_offline_mode():
        raise files.error("is not on this machine, and HF_HUB_OFFLINE is set. Compile once without that")
    raise Caution(f"{files.name} is not on this machine. The first compile that needs it must reach Hugging Face.")
