"""Copies a snapshot out of the brain, into a folder that says what it holds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import duckdb
import polars as pl

from brain_pipeline.analytics.graphml import write_graphml
from brain_pipeline.analytics.sql import ALL_TABLES, READ_LIVE, open_tables
from brain_pipeline.analytics.table_files import write_result
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.files import replacing, write_atomically
from brain_pipeline.graph.arguments import Names, chosen
from brain_pipeline.graph.projection import undirected_types
from brain_pipeline.schema.analytics import ExportFormat, ExportReport, TableFormat
from brain_pipeline.snapshot import Snapshot

REPORT = "brain-export.json"
"""Marks a folder as an export, whose files a later one may replace."""
DICTIONARY = "data_dictionary.csv"
GRAPHML = "graph.graphml"


def export(snapshot: Snapshot, folder: Path, format: ExportFormat, tables: Names) -> ExportReport:
    if format not in ("parquet", "csv", "graphml"):
        raise UsageError(f"the format cannot be {format!r}. Allowed: parquet, csv, graphml.")
    names = chosen("table", tables, list(ALL_TABLES))
    if format == "graphml" and names:
        raise UsageError("GraphML holds the nodes and edges, so no tables can be chosen. Use parquet or csv.")
    names = names or list(ALL_TABLES)
    files = [GRAPHML] if format == "graphml" else [*(f"{name}.{format}" for name in names), DICTIONARY]
    _claim(snapshot.brain, folder, files)
    rows = _write_graph(snapshot, folder) if format == "graphml" else _write_tables(snapshot, folder, format, names)
    report = ExportReport(snapshot=snapshot.manifest.id, format=format, path=str(folder), files=files, rows=rows)
    write_atomically(folder / REPORT, report.model_dump_json(indent=1, exclude={"path"}), durable=False)
    return report


@contextmanager
def writing_to(path: Path) -> Iterator[BinaryIO]:
    with replacing(path, durable=False) as temporary, temporary.open("wb") as file:
        yield file


def refuse_own_files(brain: BrainFolder, path: Path) -> None:
    """Output must not land among what the brain keeps."""
    path = path.resolve()
    for own in (
        brain.lake,
        brain.cache,
        brain.graph,
        brain.state,
        brain.wiki,
        brain.journal,
        brain.root / "config.toml",
    ):
        if path.is_relative_to(own.resolve()):
            raise UsageError(f"cannot write to {path}: {own} is the brain's own. Choose another place.")


def _claim(brain: BrainFolder, folder: Path, files: Sequence[str]) -> None:
    refuse_own_files(brain, folder)
    if any(folder.resolve().is_relative_to(source) for source in brain.source_folders.values()):
        raise UsageError(f"{folder} lies in a source folder, so the brain would read its own export. Choose another.")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder for the export.")
    if not (folder / REPORT).exists():
        if taken := [name for name in files if (folder / name).exists()]:
            raise UsageError(f"{folder / taken[0]} exists, and is from no export. Choose another folder.")
        write_atomically(folder / REPORT, "{}", durable=False)


def _write_graph(snapshot: Snapshot, folder: Path) -> dict[str, int]:
    nodes, edges = snapshot.tables["nodes"], snapshot.tables["edges"]
    with writing_to(folder / GRAPHML) as file:
        write_graphml(nodes, edges, undirected_types(snapshot.domain), file)
    return {"nodes": nodes.height, "edges": edges.height}


def _write_tables(snapshot: Snapshot, folder: Path, format: TableFormat, names: Sequence[str]) -> dict[str, int]:
    rows = {}
    with open_tables(snapshot.brain, snapshot.manifest, READ_LIVE.intersection(names)) as connection:
        for name in names:
            with writing_to(folder / f"{name}.{format}") as file:
                rows[name] = write_result(_in_order(connection, name), format, file)
    with writing_to(folder / DICTIONARY) as file:
        _dictionary(names).write_csv(file)
    return rows


def _in_order(connection: duckdb.DuckDBPyConnection, name: str) -> duckdb.DuckDBPyRelation:
    """So that two exports can be compared line by line."""
    key = ", ".join(f'"{column}"' for column in ALL_TABLES[name].key)
    return connection.sql(f"from {name} order by {key}")


def _dictionary(names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(
        [
            (table.name, table.grain, c.name, c.type.value, c.name in table.key, c.nullable, c.references, c.meaning)
            for table in (ALL_TABLES[name] for name in names)
            for c in table.columns
        ],
        schema=["table", "grain", "column", "type", "in_key", "nullable", "references", "meaning"],
        orient="row",
        infer_schema_length=None,
    )
