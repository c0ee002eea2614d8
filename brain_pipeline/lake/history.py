"""A lake's past: labels, the ways to name a snapshot, and bringing one back."""

import json
import re
from datetime import UTC, datetime

from brain_pipeline.core.errors import DamageError, FormatVersionError, UsageError
from brain_pipeline.core.files import write_atomically
from brain_pipeline.lake.manifest import FORMAT_VERSION, DataFile, Manifest
from brain_pipeline.lake.store import START_AGAIN, Lake
from brain_pipeline.schema.maintenance import SnapshotInfo
from brain_pipeline.schema.reports import FileCounts

_FROM_HEAD = re.compile(r"HEAD(?:~([0-9]{1,9}))?", re.IGNORECASE)
_LABEL = re.compile(r"\w(?:[\w .:+/@-]{0,78}[\w.])?")


class History:
    """Whatever changes something here is called under the lake's lock."""

    def __init__(self, lake: Lake) -> None:
        self._lake, self._file = lake, lake.root / "labels.json"

    def labels(self) -> dict[str, str]:
        """The snapshot that each label names."""
        try:
            stored = json.loads(self._file.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise FormatVersionError(self._file, stored["format_version"], FORMAT_VERSION)
            return dict(stored["labels"])
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError):
            raise DamageError(
                f"{self._file} is damaged. Restore it from a backup, or delete it and label the snapshots again."
            ) from None

    def label(self, label: str, snapshot_id: str) -> None:
        if not _LABEL.fullmatch(label) or label.isdigit() or _FROM_HEAD.fullmatch(label):
            raise UsageError(
                f"{label!r} cannot be a label. Use up to 80 letters, digits, spaces and . _ - : + / @, and neither "
                "HEAD nor a number alone."
            )
        labels = self.labels()
        if labels.setdefault(label, snapshot_id) != snapshot_id:
            raise UsageError(
                f"snapshot {labels[label]} has the label {label}. Choose another, or free it with "
                f"`brain snapshot --unlabel '{label}'`."
            )
        self._save(labels)

    def unlabel(self, label: str) -> str:
        """Returns the snapshot that had it."""
        labels = self.labels()
        if (snapshot_id := labels.pop(label, None)) is None:
            raise UsageError(f"no snapshot has the label {label}. Labels: {', '.join(labels) or 'none'}.")
        self._save(labels)
        return snapshot_id

    def resolve(self, name: str) -> str:
        """An id, with or without its zeros; a label; `HEAD`; or `HEAD~N`, the Nth kept snapshot before it."""
        ids, found = self._lake.ids(), None
        if steps := _FROM_HEAD.fullmatch(name):
            position = ids.index(self._lake.require_head().id) - int(steps[1] or 0)
            found = ids[position] if position >= 0 else None
        elif name.isascii() and name.isdigit():
            found = name.lstrip("0").zfill(6)
        else:
            found = self.labels().get(name)
        if found is None or found not in ids:
            raise UsageError(f"there is no snapshot {name}. `brain snapshots` lists those that are kept.")
        return found

    def readable(self) -> tuple[list[Manifest], dict[str, DamageError]]:
        """The manifests, oldest first, and the error of each one that is damaged."""
        manifests, damaged = [], {}
        for snapshot_id in self._lake.ids():
            try:
                manifests.append(self._lake.manifest(snapshot_id))
            except DamageError as error:
                if snapshot_id in self._lake.ids():  # Or `gc` has just removed it.
                    damaged[snapshot_id] = error
        return manifests, damaged

    def describe(self, manifest: Manifest) -> SnapshotInfo:
        return SnapshotInfo(
            id=manifest.id,
            published_at=manifest.published_at,
            labels=[label for label, labelled in self.labels().items() if labelled == manifest.id],
            current=manifest.id == self._lake.head_id(),
            restores=manifest.restores,
            files=manifest.summary.files,
            sources=manifest.rows("sources"),
            nodes=manifest.rows("nodes"),
            edges=manifest.rows("edges"),
        )

    def restore(self, name: str, run_id: str = "") -> Manifest:
        """Publish a new snapshot over the files of an old one. It works when HEAD is damaged, which it repairs."""
        from brain_pipeline.lake.staging import discard_staging
        from brain_pipeline.lake.tables import is_intact

        lake = self._lake
        old = lake.manifest(self.resolve(name))
        tables = old.tables | self._histories()
        for path in (lake.root / file.path for files in tables.values() for file in files):
            if not is_intact(path):
                raise DamageError(
                    f"snapshot {old.id} needs {path}, which is missing or damaged. Nothing was changed. Restore the "
                    f"file from a backup, choose a snapshot that `brain check` finds whole, or {START_AGAIN}."
                )
        files = FileCounts(failed=old.summary.files.failed, skipped=old.summary.files.skipped)
        manifest = old.model_copy(
            update={
                "id": lake.next_id(),
                "base": lake.head_id(),
                "restores": old.id,
                "published_at": datetime.now(UTC),
                "run_id": run_id,
                "tables": tables,
                "summary": old.summary.model_copy(update={"files": files}),
            }
        )
        lake.swap_head(manifest)
        discard_staging(lake)
        return manifest

    def _histories(self) -> dict[str, list[DataFile]]:
        """What happened stays on record: each history is taken from the newest snapshot that has it whole."""
        from brain_pipeline.lake.tables import is_intact
        from brain_pipeline.schema.tables import TABLES

        newest_first = self.readable()[0][::-1]
        found = {}
        for name in (name for name, table in TABLES.items() if table.history):
            for manifest in newest_first:
                if name in manifest.tables and all(map(is_intact, self._lake.paths(manifest, name))):
                    found[name] = manifest.tables[name]
                    break
        return found

    def _save(self, labels: dict[str, str]) -> None:
        write_atomically(self._file, json.dumps({"format_version": FORMAT_VERSION, "labels": labels}, indent=1))
