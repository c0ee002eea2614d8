"""Querying the tables."""

from typing import Any

from brain_pipeline.api.base import BrainBase
from brain_pipeline.lake.store import Lake


class Analysis(BrainBase):
    def sql(self, query: str) -> list[dict[str, Any]]:
        """Run one read-only DuckDB query over the current snapshot."""
        from brain_pipeline.graph.sql import run_sql

        lake = Lake(self._folder().lake)
        head = lake.head()
        return run_sql({name: lake.paths(head, name) for name in head.tables} if head else {}, query)
