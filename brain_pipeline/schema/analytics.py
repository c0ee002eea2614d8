"""What exporting, migrating and building the marts return."""

from datetime import date
from typing import Literal

from brain_pipeline.schema.reports import Report

TableFormat = Literal["parquet", "csv"]
ExportFormat = Literal["parquet", "csv", "graphml"]

SNAPSHOT_TABLE = "snapshot"
"""One row that says which snapshot a DuckDB file shows."""


class GraphStats(Report):
    node_types: dict[str, int]
    """The number of nodes of each type."""
    edge_types: dict[str, int]

    @property
    def nodes(self) -> int:
        return sum(self.node_types.values())

    @property
    def edges(self) -> int:
        return sum(self.edge_types.values())


class MigrationReport(Report):
    backend: str
    previous: str
    snapshot: str
    nodes: int
    """As the backend counts them. They equal the snapshot's, type by type."""
    edges: int
    warnings: list[str] = []


class ExportReport(Report):
    snapshot: str
    format: ExportFormat
    path: str
    files: list[str]
    rows: dict[str, int]
    as_of: date | None = None


class AnalyticsReport(Report):
    snapshot: str
    path: str
    marts: dict[str, int]
    """The number of rows in each."""
    tests_passed: int
    warnings: list[str] = []
