"""A lake's past: labels, and the ways to name a snapshot."""

import json
import re

from brain_pipeline.core.errors import DamageError, FormatVersionError, UsageError
from brain_pipeline.core.files import write_atomically
from brain_pipeline.lake.manifest import FORMAT_VERSION, Manifest
from brain_pipeline.lake.store import Lake
from brain_pipeline.schema.maintenance import SnapshotInfo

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

    def _save(self, labels: dict[str, str]) -> None:
        write_atomically(self._file, json.dumps({"format_version": FORMAT_VERSION, "labels": labels}, indent=1))
