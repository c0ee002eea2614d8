"""A snapshot's tables without the memories that were forgotten since it was built."""

from collections.abc import Collection, Iterator
from functools import cached_property

import polars as pl

from brain_pipeline.lake.tables import Frames


class TablesWithout(Frames):
    """Leaves out some sources' rows and nodes, and each node and edge for which they are the only evidence."""

    def __init__(self, tables: Frames, source_ids: Collection[str]) -> None:
        self._tables, self._source_ids = tables, list(source_ids)
        self._frames: dict[str, pl.DataFrame] = {}

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._frames:
            rows = self._tables[name]
            for column in {"source_id", "end_source_id"}.intersection(rows.columns):
                rows = rows.filter(~pl.col(column).is_in(self._source_ids, nulls_equal=True))
            if "source_ids" in rows.columns:
                rows = rows.filter(~pl.col("source_ids").list.eval(pl.element().is_in(self._source_ids)).list.any())
            if name == "edge_periods":
                rows = rows.join(self["period_sources"], on=["edge_id", "ordinal"], how="semi")
            keys = {"nodes": ["canonical_id"], "edges": ["edge_id", "from_node", "to_node"]}.get(name, [])
            self._frames[name] = rows.filter(True, *(~pl.col(key).is_in(self._hidden) for key in keys))
        return self._frames[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    @cached_property
    def _hidden(self) -> list[str]:
        is_theirs = pl.col("source_id").is_in(self._source_ids)
        unsupported = self._tables["evidence"].filter(is_theirs).join(self["evidence"], on="subject_id", how="anti")
        return [*unsupported["subject_id"], *self._tables["sources"].filter(is_theirs)["canonical_id"].drop_nulls()]
