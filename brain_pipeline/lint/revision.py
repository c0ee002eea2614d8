"""The checks whose findings depend only on a node's neighbours, so that an edit redoes them for the nodes near it."""

from collections import ChainMap
from collections.abc import Iterator
from typing import Any, cast

import polars as pl

from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.lint.links import missing_xrefs
from brain_pipeline.lint.structure import orphans
from brain_pipeline.schema.facts import ABOUT
from brain_pipeline.schema.findings import Finding

_ENDS = ("from_node", "to_node")
_CHECKS_BY_KIND = {"orphan": orphans, "missing_xref": missing_xrefs}


def local_findings(tables: Frames, before: pl.DataFrame, delta: Delta | None) -> tuple[pl.DataFrame, Iterator[Finding]]:
    """The rows of `before` that stand, and the findings that take the place of the rest."""
    kept = before.clear()
    if delta:
        due = _due_nodes(tables, delta).implode()
        kept = before.filter(pl.col("kind").is_in(list(_CHECKS_BY_KIND)), ~pl.col("subject_id").is_in(due))
        near = {
            "nodes": tables["nodes"].select("canonical_id", "name").filter(pl.col("canonical_id").is_in(due)),
            "edges": tables["edges"].filter(pl.any_horizontal(pl.col(_ENDS).is_in(due))),
        }
        tables = ChainMap(near, cast("Any", tables))
    return kept, (found for check in _CHECKS_BY_KIND.values() for found in check(tables))


def _due_nodes(tables: Frames, delta: Delta) -> pl.Series:
    """Those that changed or that a changed source names, with all documents about them and all that those are about."""
    sources, edges = tables["sources"].select("source_id", "canonical_id"), tables["edges"].select("edge_type", *_ENDS)
    reread = among(sources, source_id=delta.sources)["canonical_id"]
    # A link needs its folder once another file has the same name.
    moved, name = pl.concat(delta["sources"].only("source_id")), pl.col("source_id").str.split("/").list.last()
    namesakes = sources.filter(name.is_in(moved.select(name).to_series().implode()))
    changed = [
        *(delta[name].values("canonical_id") for name in ("sources", "nodes", "mentions")),
        delta["edges"].values(*_ENDS),
        delta["evidence"].values("subject_id"),
        among(edges.select(_ENDS), from_node=reread)["to_node"],
        *(reread, namesakes["canonical_id"]),
    ]
    due, about = pl.concat(changed).drop_nulls(), edges.filter(edge_type=ABOUT).select(_ENDS)
    while (is_near := about.select(pl.any_horizontal(pl.all().is_in(due.implode()))).to_series()).any():
        due, about = pl.concat([due, *about.filter(is_near)]), about.filter(~is_near)
    return due
