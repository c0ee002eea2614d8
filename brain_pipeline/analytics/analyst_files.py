"""`graph/brain.duckdb` and `graph/tables/`: the snapshot at paths that never change."""

import os
import shutil
from pathlib import Path

import duckdb

from brain_pipeline.analytics.database_file import OUR_TABLES, patch, write_whole
from brain_pipeline.analytics.set_aside import log_of, set_aside_if_changed
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.files import TEMPORARY_PREFIX, rename, replacing, signature_of, temporary_beside
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.receipts import Receipt, read_note, write_note
from brain_pipeline.lake.retention import RetainedSnapshots
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.snapshot import ProjectionResult, Snapshot

MAX_GROWTH = 2
"""Patches leave dead space. A file that has grown to this many times its size when whole is written whole again."""


def write_analyst_files(snapshot: Snapshot, progress: Progress) -> ProjectionResult:
    progress.start("Loading DuckDB")
    folder, database = snapshot.brain.graph, AnalystDatabase(snapshot.brain)
    for leftover in folder.glob(f"{TEMPORARY_PREFIX}*"):
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
    return ProjectionResult(
        warnings=database.show(snapshot.manifest, snapshot.delta),
        files=[database.path, log_of(database.path), *_link_tables(snapshot, folder / "tables")],
        counts={name: snapshot.manifest.rows(name) for name in ("nodes", "edges")},
    )


def sweep(brain: BrainFolder, kept: RetainedSnapshots) -> list[str]:
    """The rows that a patch deleted stay in the file's dead space, so `gc` has it written whole."""
    database, head = AnalystDatabase(brain), kept.lake.head()
    if head is None or not database.is_patched:
        return []
    warnings, receipt = database.show(head), Receipt(brain, "graph_load")
    receipt.renew(database.path) if receipt.snapshot_id() == head.id else receipt.revoke()
    return warnings


class AnalystDatabase:
    """`graph/brain.duckdb`. The next one is made aside, from a copy if few rows changed, and renamed into place."""

    def __init__(self, brain: BrainFolder) -> None:
        self.path = brain.graph / "brain.duckdb"
        self._brain, self._note_file = brain, brain.state / "database.json"
        self._note = read_note(self._note_file)

    @property
    def is_patched(self) -> bool:
        return bool(self._note.get("patched")) and self.path.exists()

    def show(self, manifest: Manifest, delta: Delta | None = None) -> list[str]:
        """Returns the warnings to give."""
        warnings: list[str] = []
        with replacing(self.path, durable=False) as new:
            patched = False
            if delta and self._is_untouched() and self.path.stat().st_size < MAX_GROWTH * self._note["whole_bytes"]:
                try:
                    patched = self._patch_copy(new, manifest, delta)
                except (duckdb.Error, OSError) as error:
                    cause = str(error).splitlines()[0]
                    warnings.append(f"{self.path} was written whole, because a copy could not be updated: {cause}")
            if patched:
                # Before the swap, so that no kill hides a patched file from `gc`.
                write_note(self._note_file, note := self._note | {"patched": True})
            else:
                new.unlink(missing_ok=True)
                write_whole(new, self._brain, manifest)
                note = {"patched": False, "whole_bytes": new.stat().st_size}
            if log_of(self.path).exists() or not self._is_untouched():
                warnings += set_aside_if_changed(self.path, OUR_TABLES)
        self._note = note | {"signature": signature_of(self.path)}
        write_note(self._note_file, self._note)
        return warnings

    def _patch_copy(self, copy: Path, manifest: Manifest, delta: Delta) -> bool:
        shutil.copyfile(self.path, copy)
        if not self._is_untouched():
            return False  # Someone wrote to it meanwhile.
        patch(copy, self._brain, manifest, delta)
        return True

    def _is_untouched(self) -> bool:
        return bool(signature_of(self.path) == self._note.get("signature", ""))


def _link_tables(snapshot: Snapshot, folder: Path) -> list[Path]:
    """The folder is made aside and swapped whole, so that a glob never reads parts of two snapshots."""
    new, old, linked = temporary_beside(folder), temporary_beside(folder), []
    for name in TABLES:
        (new / name).mkdir(parents=True)
        for number, file in enumerate(snapshot.files(name)):
            part = Path(name, f"part-{number:02}.parquet")
            try:
                os.link(file, new / part)
            except OSError:  # FAT and some network drives have no hard links.
                shutil.copyfile(file, new / part)
            linked.append(folder / part)
    if folder.exists():
        rename(folder, old)
    rename(new, folder)
    if old.exists():
        shutil.rmtree(old)
    return linked
