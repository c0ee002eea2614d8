"""The kinds of array that an index is made of, and a file that holds nested dataclasses of them.

The file is Arrow IPC with one row and a list column per array, so reading it copies nothing.
"""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, Self, TypeVar, get_type_hints

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from brain_pipeline.core.files import replacing

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Stored = TypeVar("Stored")

NO_ROWS: Ints = np.zeros(0, np.int32)
LEAST_KEPT = 0.01


class Texts:
    """Strings that stay in the file until one is asked for."""

    def __init__(self, values: "Iterable[str] | pa.Array") -> None:
        self.array = values if isinstance(values, pa.Array) else pa.array(list(values), pa.large_string())

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, row: int | np.integer[Any]) -> str:
        return str(self.array[int(row)].as_py())

    def __iter__(self) -> Iterator[str]:
        return iter(self.array.to_pylist())

    def positions(self) -> dict[str, int]:
        return dict(zip(self, range(len(self)), strict=True))


@dataclass(frozen=True)
class Lists:
    """A list of values for each row number: a compressed sparse row matrix. A value is a number or several."""

    offsets: Ints
    values: Ints

    @classmethod
    def sized(cls, sizes: Ints, values: Ints) -> Self:
        """Cut values that stand in the order of their rows into lists of these sizes."""
        return cls(np.concatenate([[0], np.cumsum(sizes)]), np.ascontiguousarray(values, np.int32))

    @classmethod
    def grouped(cls, rows: Ints, values: Ints, size: int) -> Self:
        """Put each value in the list of its row, keeping their order."""
        # Sorting each row number with its position in one integer is several times faster than a stable argsort.
        order = rows.astype(np.int64) << 32
        order |= np.arange(len(rows), dtype=np.uint32)
        order.sort()
        order &= 0xFFFFFFFF
        return cls.sized(np.bincount(rows, minlength=size), values.take(order, axis=0))

    @classmethod
    def distinct(cls, rows: Ints, values: Ints, size: int) -> Self:
        """For each row, its distinct values in order."""
        pairs = np.sort(rows.astype(np.int64) << 32 | values)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        return cls.sized(np.bincount(pairs >> 32, minlength=size), pairs & 0xFFFFFFFF)

    def __getitem__(self, row: int | np.integer[Any]) -> Ints:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def sizes(self, rows: Ints) -> Ints:
        return self.offsets[rows + 1] - self.offsets[rows]

    def owners(self) -> Ints:
        """The row of each value."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.int32), np.diff(self.offsets))

    def between(self, start: int, end: int) -> Ints:
        """The values of a run of rows."""
        return self.values[self.offsets[start] : self.offsets[end]]

    def gather(self, rows: Ints) -> tuple[Ints, Ints]:
        """The values of these rows, end to end, after the position in `rows` that each comes from."""
        sizes = self.sizes(rows)
        origin = np.repeat(np.arange(len(rows)), sizes)
        shift = self.offsets[rows] - (np.cumsum(sizes) - sizes)
        return origin, self.values.take(np.arange(len(origin)) + shift[origin], axis=0)


def best_rows(scores: Floats, count: int) -> Ints:
    """The positions of the highest scores above zero, best first. Of equal ones, the earlier comes first."""
    # The zeros go first, because partitioning is slow on many equal values.
    if len(rows := np.flatnonzero(scores > 0)) > count:
        rows = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


def spread(scores: Floats, groups: Ints, discount: float) -> Floats:
    """Discount each score once for each better one of its group, so that no source or day fills the result."""
    rows, discounted = np.flatnonzero(scores > 0), scores.copy()
    rows = rows[np.lexsort((-scores[rows], groups[rows]))]
    better = np.arange(len(rows)) - np.searchsorted(groups[rows], groups[rows])
    discounted[rows] *= np.maximum(discount**better, LEAST_KEPT)
    return discounted


def save(path: Path, stored: Any) -> None:
    columns: dict[str, pa.Array] = {}
    notes: dict[str, object] = {}
    for name, value in _leaves(stored):
        if isinstance(value, str | int):
            notes[name] = value
            continue
        flat = value.array if isinstance(value, Texts) else pa.array(value.ravel())
        columns[name] = pa.LargeListArray.from_arrays([0, len(flat)], flat)
        notes[name] = None if isinstance(value, Texts) else value.shape
    batch = pa.record_batch(columns, metadata={"notes": json.dumps(notes)})
    with replacing(path) as temporary, pa.OSFile(str(temporary), "wb") as file:  # noqa: SIM117
        with pa.ipc.new_file(file, batch.schema) as writer:
            writer.write_batch(batch)


def load(path: Path, kind: type[Stored]) -> Stored | None:
    """None if the file is missing, cut short or of another layout: whoever asked can make its content again."""
    # Windows cannot replace a file that is mapped.
    opener = pa.memory_map if os.name == "posix" else pa.OSFile
    try:
        with opener(str(path)) as file:
            batch = pa.ipc.open_file(file).get_batch(0)
        batch.validate()
        stored: Stored = _restore(kind, "", batch, json.loads(batch.schema.metadata[b"notes"]))
    except (OSError, ValueError, KeyError):
        return None
    return stored


def are_equal(one: Any, other: Any) -> bool:
    return all(
        ours.array.equals(theirs.array) if isinstance(ours, Texts) else np.array_equal(ours, theirs)
        for (_, ours), (_, theirs) in zip(_leaves(one), _leaves(other), strict=True)
    )


def _leaves(stored: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in fields(stored):
        value = getattr(stored, field.name)
        yield from _leaves(value, f"{prefix}{field.name}.") if is_dataclass(value) else [(prefix + field.name, value)]


def _restore(kind: Any, name: str, batch: pa.RecordBatch, notes: dict[str, Any]) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        parts = get_type_hints(kind).items()
        return kind(**{part: _restore(of, f"{name}.{part}".lstrip("."), batch, notes) for part, of in parts})
    if kind in (str, int):
        return notes[name]
    flat = batch[name].values
    return Texts(flat) if kind is Texts else flat.to_numpy().reshape(notes[name])
