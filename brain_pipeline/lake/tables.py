"""Reads and writes whole tables as content-addressed Parquet files."""

import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from brain_pipeline.core.errors import DamageError
from brain_pipeline.core.files import write_atomically
from brain_pipeline.core.hashing import digest, digest_bytes
from brain_pipeline.lake.manifest import DataFile, Draft
from brain_pipeline.lake.store import Lake
from brain_pipeline.schema.table import Table

ROWS_PER_FILE = 8192
MAX_FILES_PER_TABLE = 64

Frames = Mapping[str, pl.DataFrame]
"""Tables by name."""


class Tables(Frames):
    """The tables of one snapshot or draft, each read when it is first asked for. None stands for an empty lake."""

    def __init__(self, lake: Lake, version: Draft | None, known: Frames | None = None) -> None:
        from brain_pipeline.schema.tables import TABLES

        self._declared, self._lake, self._version, self._frames = TABLES, lake, version, dict(known or {})

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._frames:
            paths = self._lake.paths(self._version, name) if self._version else []
            self._frames[name] = read_files(self._declared[name], paths)
        return self._frames[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __len__(self) -> int:
        return len(self._declared)


def read_files(table: Table, paths: Sequence[Path]) -> pl.DataFrame:
    """Columns that were declared after a file was written read as null."""
    frames = [table.frame()]
    for path in paths:
        try:
            frames.append(table.conform(pl.read_parquet(path, glob=False)))
        except (FileNotFoundError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise DamageError(
                f"cannot read {path}: it is missing or damaged. Restore it from a backup, or move the lake folder "
                "aside and compile again; stored model results are reused."
            ) from error
    return pl.concat(frames)


def to_parquet(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression="zstd", compression_level=1)
    return buffer.getvalue()


def write_table(lake: Lake, table: Table, frame: pl.DataFrame, base: Draft | None) -> list[DataFile]:
    """Store a table, sharing with `base` each file whose rows are unchanged. An empty table has one empty file."""
    shared = {file.rows_digest: file for file in base.tables.get(table.name, [])} if base else {}
    files = []
    for part in _split(table, table.conform(frame)):
        rows_digest = _rows_digest(table, part)
        if rows_digest not in shared:
            content = to_parquet(part.sort(table.key))
            path = lake.data / table.name / f"{digest_bytes(content)}.parquet"
            write_atomically(path, content)
            relative = path.relative_to(lake.root).as_posix()
            shared[rows_digest] = DataFile(path=relative, rows=part.height, rows_digest=rows_digest)
        files.append(shared[rows_digest])
    return files


def _split(table: Table, frame: pl.DataFrame) -> list[pl.DataFrame]:
    """The number of files doubles as a table grows. Nothing looks a row up by this hash, so it need not be stable."""
    count = min(MAX_FILES_PER_TABLE, 1 << (frame.height // ROWS_PER_FILE).bit_length())
    if table.split_by is None or count == 1:
        return [frame]
    parts = frame.with_columns(_part=pl.col(table.split_by).hash() % count).partition_by(
        "_part", as_dict=True, include_key=False
    )
    return [parts[number] for number in sorted(parts)]


def _rows_digest(table: Table, frame: pl.DataFrame) -> str:
    lasting = [column.name for column in table.columns if not column.of_run]
    return digest(table.column_names, frame.height, frame.select(lasting).hash_rows().sum())
