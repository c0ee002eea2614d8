"""Puts an array together from the last index's and from one of fresh rows. Rows are numbered through both."""

from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
import pyarrow as pa

from brain_pipeline.search.index.arrays import Ints, Lists, Mask, Texts

GONE = -1
ROWS_AT_ONCE = 1 << 14
"""NumPy copies the numbers that it looks up, and a copy of so few stays in the processor's cache."""


class Merge(NamedTuple):
    rows: Ints
    """Those that stay, in their new order."""
    numbers: Ints
    """Each row's new number, or `GONE`. One more stands at the end, so that -1, which means none, stays -1."""

    @classmethod
    def of_rows(cls, rows: Ints, count: int) -> Self:
        numbers = np.full(count + 1, GONE, np.int32)
        numbers[rows] = np.arange(len(rows))
        return cls(rows, numbers)

    @classmethod
    def by_key(cls, old: pl.Series, is_dropped: Mask, fresh: pl.Series) -> Self:
        """Both are sorted and distinct. A fresh row replaces an old one of its key, and takes over its references."""
        start, end = old.search_sorted(fresh, "left").to_numpy(), old.search_sorted(fresh, "right").to_numpy()
        is_kept, fresh_rows, replaces = ~is_dropped, len(old) + np.arange(len(fresh)), start < end
        is_kept[start[replaces]] = False
        kept = np.flatnonzero(is_kept)
        merge = cls.of_rows(np.insert(kept, np.searchsorted(kept, start), fresh_rows), len(old) + len(fresh))
        merge.numbers[start[replaces]] = merge.numbers[fresh_rows[replaces]]
        return merge


def taken(old: Any, fresh: Any, rows: Ints) -> Any:
    """Those rows of two `Texts`, `Lists` or arrays. Runs are copied whole, so it is quick if most keep their order."""
    if isinstance(old, Texts):
        parts = [(old, fresh)[side].array[start:end] for side, start, end in _runs(rows, len(old))]
        return Texts(pa.concat_arrays([old.array[:0], *parts], pa.system_memory_pool()))
    if isinstance(old, Lists):
        sizes = np.concatenate([np.diff(old.offsets), np.diff(fresh.offsets)])
        runs = _runs(rows, len(old.offsets) - 1)
        parts = [(old, fresh)[side].between(start, end) for side, start, end in runs]
        return Lists.sized(sizes[rows], np.concatenate([fresh.values[:0], *parts]))
    return np.concatenate([fresh[:0], *((old, fresh)[side][start:end] for side, start, end in _runs(rows, len(old)))])


def renumber(numbers: Ints, *columns: Ints) -> None:
    """Replace the values in these columns by their new numbers."""
    for column in columns:
        for start in range(0, len(column), ROWS_AT_ONCE):
            column[start : start + ROWS_AT_ONCE] = numbers.take(column[start : start + ROWS_AT_ONCE])


def new_positions(old: Texts, new: pl.Series) -> Ints:
    """The new number of each name of a type."""
    positions = as_texts(new).positions()
    return np.array([positions.get(name, GONE) for name in old], np.int32)


def as_ints(column: pl.Series) -> Ints:
    return column.to_physical().cast(pl.Int32).to_numpy()


def as_series(texts: Texts) -> pl.Series:
    """Given the array itself, Polars would spend 30 ms on importing `pyarrow.compute`."""
    return pl.DataFrame(pa.table({"": texts.array}).to_reader()).to_series()


def as_texts(column: pl.Series) -> Texts:
    return Texts(column.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest()))


def _runs(rows: Ints, old_count: int) -> list[tuple[int, int, int]]:
    """For each run of consecutive rows: whether they are fresh, and where they start and end among those."""
    firsts = np.flatnonzero((np.diff(rows, prepend=-2) != 1) | (rows == old_count))
    is_fresh = rows[firsts] >= old_count
    starts = rows[firsts] - is_fresh * old_count
    ends = starts + np.diff(firsts, append=len(rows))
    return list(zip(is_fresh.tolist(), starts.tolist(), ends.tolist(), strict=True))
