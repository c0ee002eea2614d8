"""Writes a query's result as CSV or Parquet, a batch at a time."""

from collections.abc import Iterator
from typing import BinaryIO

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from brain_pipeline.core.errors import UsageError
from brain_pipeline.graph.connection import distinct_names
from brain_pipeline.schema.analytics import TableFormat

BATCH_ROWS = 65536
FORMULA_START = r"^([\t\r]|\s*[=+\-@＝＋－＠])"
"""A spreadsheet would compute a cell that begins so. An apostrophe before it keeps it text."""

_NUMBERS = ("INT", "DOUBLE", "FLOAT", "DECIMAL", "BIGNUM")


def write_result(result: duckdb.DuckDBPyRelation, format: TableFormat, file: BinaryIO) -> int:
    """Returns the number of rows."""
    return _write_csv(result, file) if format == "csv" else _write_parquet(result, file)


def _write_parquet(result: duckdb.DuckDBPyRelation, file: BinaryIO) -> int:
    batches, rows = result.to_arrow_reader(BATCH_ROWS), 0
    names = distinct_names(result.columns)
    schema = pa.schema(field.with_name(name) for field, name in zip(batches.schema, names, strict=True))
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for batch in _fetched(batches):
            writer.write_batch(batch.rename_columns(names))
            rows += batch.num_rows
    return rows


def _write_csv(result: duckdb.DuckDBPyRelation, file: BinaryIO) -> int:
    kinds, rows = list(map(str, result.types)), 0
    names = [f"c{place}" for place in range(len(kinds))]
    cells = (f"{_as_text(f'#{place + 1}', kind)} as c{place}" for place, kind in enumerate(kinds))
    texts = [name for name, kind in zip(names, kinds, strict=True) if not _is_number(kind)]
    _write_cells(pl.DataFrame([distinct_names(result.columns)], schema=names, orient="row"), names, file)
    for batch in _fetched(result.project(", ".join(cells)).to_arrow_reader(BATCH_ROWS)):
        _write_cells(pl.DataFrame(batch), texts, file)
        rows += batch.num_rows
    return rows


def _fetched(batches: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    """Arrow reports a query that fails part of the way as if a disk had."""
    try:
        yield from batches
    except OSError as error:
        raise UsageError(f"the query failed. {error}") from error


def _write_cells(cells: pl.DataFrame, texts: list[str], file: BinaryIO) -> None:
    guarded = cells.with_columns(pl.col(name).str.replace(FORMULA_START, "'${1}") for name in texts)
    file.write(guarded.write_csv(include_header=False).encode())


def _is_nested(kind: str) -> bool:
    return kind.endswith("]") or kind.startswith(("STRUCT", "MAP", "UNION"))


def _is_number(kind: str) -> bool:
    return not _is_nested(kind) and not kind.startswith(("INTERVAL", "ENUM")) and any(n in kind for n in _NUMBERS)


def _as_text(column: str, kind: str) -> str:
    """Lists and structures are JSON, times RFC 3339 and bytes Base64, as in `--json`."""
    if _is_nested(kind):
        return f"to_json({column})::varchar"
    if kind.startswith("TIMESTAMP"):
        return f"replace({column}::timestamp::varchar, ' ', 'T') || 'Z'"
    return f"to_base64({column})" if kind == "BLOB" else f"{column}::varchar"
