"""`brain diff`: the sources, nodes and edges of a delta, counted and listed."""

import polars as pl

from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.store import Lake
from brain_pipeline.schema.maintenance import Change, SnapshotDiff, TableDiff
from brain_pipeline.schema.tables import TABLES

TYPE_COLUMNS = {"sources": "format", "nodes": "node_type", "edges": "edge_type"}
BOOKKEEPING = {"version_id", "rules_id"}
"""These follow the code's version, and say nothing of a source."""
CHANGES = ("added", "removed", "changed")


def diff_snapshots(lake: Lake, before: Manifest, after: Manifest, limit: int | None) -> SnapshotDiff:
    delta = Delta(lake, before, after)
    tables = {name: _diff_table(name, *delta[name], limit) for name in TYPE_COLUMNS}
    return SnapshotDiff(before=before.id, after=after.id, **tables)


def _diff_table(name: str, old: pl.DataFrame, new: pl.DataFrame, limit: int | None) -> TableDiff:
    table = TABLES[name]
    (key,) = table.key
    compared = [column.name for column in table.columns if not column.of_run and column.name not in {key, *BOOKKEEPING}]
    differing = pl.concat_list(pl.when(pl.col(c).ne_missing(pl.col(f"{c}_old"))).then(pl.lit(c)) for c in compared)
    nothing = pl.lit([], dtype=pl.List(pl.String))
    changed = new.join(old, on=key, suffix="_old").with_columns(columns=differing.list.drop_nulls())
    parts = (
        new.join(old, on=key, how="anti").with_columns(columns=nothing),
        old.join(new, on=key, how="anti").with_columns(columns=nothing),
        changed.filter(pl.col("columns").list.len() > 0),
    )
    by_type: dict[str, dict[str, int]] = {}
    rows: list[Change] = []
    for change, part in zip(CHANGES, parts, strict=True):
        for type_name, count in part.group_by(pl.col(TYPE_COLUMNS[name]).fill_null("unknown")).len().iter_rows():
            by_type.setdefault(type_name, dict.fromkeys(CHANGES, 0))[change] = count
        listed = part.sort(key).select("columns", id=key, change=pl.lit(change)).slice(0, limit)
        rows += (Change(**row) for row in listed.iter_rows(named=True))
    added, removed, altered = (part.height for part in parts)
    return TableDiff(added=added, removed=removed, changed=altered, by_type=dict(sorted(by_type.items())), rows=rows)
