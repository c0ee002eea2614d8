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


class FileRows:
    """Reads each data file once for all the snapshots that share it. Its name is its digest, so it never changes."""

    def __init__(self, lake: Lake) -> None:
        self._lake, self._rows = lake, dict[str, pl.DataFrame]()

    def read(self, name: str, files: Sequence[DataFile]) -> pl.DataFrame:
        table, start = STORED_TABLES[name], 0
        files = [file for file in files if file.rows]
        if unread := [file for file in files if file.path not in self._rows]:
            rows = read_files(table, [self._lake.root / file.path for file in unread])
            for file in unread:
                self._rows[file.path], start = rows.slice(start, file.rows), start + file.rows
        return pl.concat([self._rows[file.path] for file in files] or [table.frame()])

    def keep_only(self, version: Draft) -> None:
        wanted = {file.path for files in version.tables.values() for file in files}
        self._rows = {path: rows for path, rows in self._rows.items() if path in wanted}


class Tables(Frames):
    """The tables of one snapshot or draft, each read when it is first asked for. None stands for an empty lake."""

    def __init__(
        self, lake: Lake, version: Draft | None, known: Frames | None = None, files: FileRows | None = None
    ) -> None:
        self._files, self._version, self._frames = files or FileRows(lake), version, dict(known or {})

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._frames:
            self._frames[name] = self._files.read(name, self._version.tables.get(name, []) if self._version else [])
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


def write_table(
    lake: Lake, table: Table, frame: pl.DataFrame, base: Draft | None, touched: pl.Series | None = None
) -> list[DataFile]:
    """Store a table, sharing with `base` each file whose rows are unchanged. An empty table has one empty file.

    A caller that knows which rows may differ from `base` gives their values of `split_by` as `touched`. The other
    files' rows are then not even compared.
    """
    before = base.tables.get(table.name, []) if base else []
    frame, count = table.conform(frame), _file_count(table, frame.height)
    numbers, files = _file_numbers(frame[table.split_by or table.key[0]], count), {}
    if touched is not None and len(before) == count == _file_count(table, sum(file.rows for file in before)):
        due = _file_numbers(touched, count).unique().to_list()
        files = {number: file for number, file in enumerate(before) if number not in due}
        frame, numbers = frame.filter(is_due := numbers.is_in(due)), numbers.filter(is_due)
    shared = {file.rows_digest: file for file in before}
    is_empty = frame.is_empty() and not files
    for number, rows, summed in [(0, 0, 0)] if is_empty else _sums(table, frame, numbers):
        if (rows_digest := digest(table.column_names, rows, summed)) not in shared:
            part = frame.filter(numbers == number).sort(table.key)
            shared[rows_digest] = DataFile(path=_store(lake, table, part), rows=rows, rows_digest=rows_digest)
        files[number] = shared[rows_digest]
    return [files[number] for number in sorted(files)]


def _file_count(table: Table, rows: int) -> int:
    """It doubles as a table grows."""
    wanted = 1 << (rows * table.row_weight // ROWS_PER_FILE).bit_length()
    return min(MAX_FILES_PER_TABLE, wanted) if table.split_by else 1


def _file_numbers(values: pl.Series, count: int) -> pl.Series:
    """The hash may change with Polars, and `touched` is given only for a `base` of the same version."""
    return (values.hash() % count).cast(pl.UInt8)


def _sums(table: Table, frame: pl.DataFrame, numbers: pl.Series) -> list[tuple[int, int, int]]:
    """Each file's number, with the count of its rows and the sum of their hashes. No row is copied."""
    hashes = frame.select(column.name for column in table.columns if not column.of_run).hash_rows()
    return pl.DataFrame({"number": numbers, "hash": hashes}).group_by("number").agg(pl.len(), pl.sum("hash")).rows()


def _store(lake: Lake, table: Table, rows: pl.DataFrame) -> str:
    content = to_parquet(rows)
    path = lake.data / table.name / f"{digest_bytes(content)}.parquet"
    write_atomically(path, content)
    if os.name == "posix":
        # An analyst's tool that wrote to a hard link in `graph/tables/` would write to this file.
        path.chmod(path.stat().st_mode & ~0o222)
    return path.relative_to(lake.root).as_posix()
