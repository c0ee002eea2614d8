"""Reads and writes whole tables as content-addressed Parquet files."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from brain_pipeline.core.errors import DamageError
from brain_pipeline.core.files import write_atomically
from brain_pipeline.core.hashing import digest, digest_bytes, digest_file
from brain_pipeline.lake.manifest import DataFile, Draft
from brain_pipeline.lake.store import Lake
from brain_pipeline.schema.memo_tables import MEMO_TABLES
from brain_pipeline.schema.table import Table
from brain_pipeline.schema.tables import TABLES

ROWS_PER_FILE = 8192
MAX_FILES_PER_TABLE = 64
STORED_TABLES = TABLES | MEMO_TABLES

Frames = Mapping[str, pl.DataFrame]
"""Tables by name."""


class Tables(Frames):
    """The tables of one snapshot or draft, each read when it is first asked for. None stands for an empty lake."""

    def __init__(self, lake: Lake, version: Draft | None, known: Frames | None = None) -> None:
        self._lake, self._version, self._frames = lake, version, dict(known or {})

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._frames:
            paths = self._lake.paths(self._version, name) if self._version else []
            self._frames[name] = read_files(STORED_TABLES[name], paths)
        return self._frames[name]

    def __iter__(self) -> Iterator[str]:
        return iter(TABLES)

    def __len__(self) -> int:
        return len(TABLES)


def among(rows: pl.DataFrame, **wanted: pl.Series) -> pl.DataFrame:
    """The rows that have one of the values in each of these columns. A left join is quicker after it."""
    if any(values.is_empty() for values in wanted.values()):
        return rows.clear()
    return rows.filter(pl.col(name).is_in(values.implode()) for name, values in wanted.items())


def read_files(table: Table, paths: Sequence[Path]) -> pl.DataFrame:
    """The files are of one writing, so they have the same columns. Those that were declared later read as null."""
    if not paths:
        return table.frame()
    with _naming_damage(*paths):
        stored = pl.scan_parquet(list(paths), glob=False, hive_partitioning=False)
        return table.conform(stored.select(cs.by_name(table.column_names, require_all=False)).collect())


def read_column(path: Path, column: str) -> list[Any]:
    """The distinct values of one column of one file."""
    with _naming_damage(path):
        rows = pl.scan_parquet(path, glob=False)
        if column not in rows.collect_schema():
            return []
        return rows.select(pl.col(column).drop_nulls().unique()).collect().to_series().to_list()


def is_intact(path: Path) -> bool:
    """A data file is named by the digest of its bytes."""
    return path.is_file() and digest_file(path) == path.stem


@contextmanager
def _naming_damage(*paths: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        if isinstance(error, PermissionError):
            raise
        path = next((each for each in paths if not is_intact(each)), paths[0])
        raise DamageError(f"cannot read {path}: it is missing or damaged. `brain check` names the repair.") from error


def to_parquet(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression="zstd", compression_level=1)
    return buffer.getvalue()


def write_table(lake: Lake, table: Table, frame: pl.DataFrame, base: Draft | None) -> list[DataFile]:
    """Store a table, sharing with `base` each file whose rows are unchanged. An empty table has one empty file."""
    shared = {file.rows_digest: file for file in base.tables.get(table.name, [])} if base else {}
    frame = table.conform(frame)
    numbers = _file_numbers(table, frame)
    digests = _rows_digests(table, frame, numbers)
    for number, rows_digest in digests.items():
        if rows_digest not in shared:
            part = frame.filter(numbers == number).sort(table.key)
            shared[rows_digest] = DataFile(path=_store(lake, table, part), rows=part.height, rows_digest=rows_digest)
    return [shared[rows_digest] for rows_digest in digests.values()]


def _file_numbers(table: Table, frame: pl.DataFrame) -> pl.Series:
    """The number of files doubles as a table grows. Nothing looks a row up by this hash, so it need not be stable."""
    count = min(MAX_FILES_PER_TABLE, 1 << (frame.height * table.row_weight // ROWS_PER_FILE).bit_length())
    if table.split_by is None or count == 1:
        return pl.zeros(frame.height, pl.UInt8, eager=True)
    return (frame[table.split_by].hash() % count).cast(pl.UInt8)


def _rows_digests(table: Table, frame: pl.DataFrame, numbers: pl.Series) -> dict[int, str]:
    """For each file, in order. They are found without copying a row."""
    hashes = frame.select(column.name for column in table.columns if not column.of_run).hash_rows()
    sums = pl.DataFrame({"number": numbers, "hash": hashes}).group_by("number").agg(pl.len(), pl.sum("hash"))
    files = sums.sort("number").rows() or [(0, 0, 0)]
    return {number: digest(table.column_names, rows, summed) for number, rows, summed in files}


def _store(lake: Lake, table: Table, rows: pl.DataFrame) -> str:
    content = to_parquet(rows)
    path = lake.data / table.name / f"{digest_bytes(content)}.parquet"
    write_atomically(path, content)
    if os.name == "posix":
        # An analyst's tool that wrote to a hard link in `graph/tables/` would write to this file.
        path.chmod(path.stat().st_mode & ~0o222)
    return path.relative_to(lake.root).as_posix()
