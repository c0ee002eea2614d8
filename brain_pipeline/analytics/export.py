"""Copies a snapshot out of the brain, into a folder that says what it holds."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import date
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
from brain_pipeline.domains.spec import Domain
from brain_pipeline.graph.arguments import Names, chosen
from brain_pipeline.graph.connection import connect, typed_columns
from brain_pipeline.graph.projection import undirected_types
from brain_pipeline.lake.tables import Frames
from brain_pipeline.periods.as_of import TABLES_AS_OF, graph_as_of
from brain_pipeline.periods.summary import with_periods
from brain_pipeline.schema.analytics import ExportFormat, ExportReport, TableFormat
from brain_pipeline.snapshot import Snapshot

REPORT = "brain-export.json"
"""Marks a folder as an export, whose files a later one may replace."""
DICTIONARY = "data_dictionary.csv"
GRAPHML = "graph.graphml"


def export(
    snapshot: Snapshot, folder: Path, format: ExportFormat, tables: Names, as_of: date | None = None
) -> ExportReport:
    if format not in ("parquet", "csv", "graphml"):
        raise UsageError(f"the format cannot be {format!r}. Allowed: parquet, csv, graphml.")
    names = chosen("table", tables, list(ALL_TABLES))
    if format == "graphml" and names:
        raise UsageError("GraphML holds the nodes and edges, so no tables can be chosen. Use parquet or csv.")
    if as_of and set(names or ()) - set(TABLES_AS_OF):
        raise UsageError(f"only {', '.join(TABLES_AS_OF)} can be exported as of a day. Choose among those.")
    names = names or list(TABLES_AS_OF if as_of else ALL_TABLES)
    files = [GRAPHML] if format == "graphml" else [*(f"{name}.{format}" for name in names), DICTIONARY]
    _claim(snapshot.brain, folder, files)
    then = graph_as_of(snapshot.tables, as_of) if as_of else {}
    if format == "graphml":
        rows = _write_graph(then or snapshot.tables, snapshot.domain, folder)
    elif then:
        rows = _write_tables(_open_frames(then), folder, format, names)
    else:
        opened = open_tables(snapshot.brain, snapshot.manifest, READ_LIVE.intersection(names))
        rows = _write_tables(opened, folder, format, names)
    report = ExportReport(
        snapshot=snapshot.manifest.id, format=format, path=str(folder), files=files, rows=rows, as_of=as_of
    )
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


def _write_graph(tables: Frames, domain: Domain, folder: Path) -> dict[str, int]:
    nodes, edges = tables["nodes"], with_periods(tables["edges"], tables["edge_periods"])
    with writing_to(folder / GRAPHML) as file:
        write_graphml(nodes, edges, undirected_types(domain), file)
    return {"nodes": nodes.height, "edges": edges.height}


@contextmanager
def _open_frames(frames: Frames) -> Iterator[duckdb.DuckDBPyConnection]:
    with connect() as connection:
        for name, frame in frames.items():
            connection.register("given", frame.to_arrow())
            connection.execute(f"create table {name} as select {typed_columns(ALL_TABLES[name])} from given")
        yield connection


def _write_tables(
    tables: AbstractContextManager[duckdb.DuckDBPyConnection], folder: Path, format: TableFormat, names: Sequence[str]
) -> dict[str, int]:
    rows = {}
    with tables as connection:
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
