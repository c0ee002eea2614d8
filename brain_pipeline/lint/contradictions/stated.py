"""Conflicts that need no model: two ends of a single-valued relation, and two values of one property."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import Any

import polars as pl

from brain_pipeline.core.names import fold
from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.properties import agree
from brain_pipeline.lint.contradictions.rows import CitedSentence, contradiction

CONTAINMENT = ("LOCATED_IN", "PART_OF")
MAX_VALUES = 6
"""Of the values that sources give one thing, only so many are set against each other."""


def relation_conflicts(tables: Frames, domain: Domain) -> Iterator[dict[str, Any]]:
    """Warsaw and Poland are no two birthplaces, if the graph or either sentence puts one in the other."""
    single = [name for name, spec in domain.edges.items() if spec.single_valued and spec.policy == "flag"]
    edges = (
        tables["edges"].filter(pl.col("edge_type").is_in(single)).filter(pl.len().over("from_node", "edge_type") > 1)
    )
    if edges.is_empty():
        return
    cited = (
        edges.join(tables["evidence"], left_on="edge_id", right_on="subject_id")
        .join(tables["nodes"].select("name", to_node="canonical_id"), on="to_node")
        .sort("edge_id", pl.col("quote").is_null(), "source_id", "chunk_id", "char_start")
        .unique("edge_id", keep="first", maintain_order=True)
    )
    wholes = defaultdict(list)
    containing = tables["edges"].filter(pl.col("edge_type").is_in(CONTAINMENT))
    for part, whole in containing.select("from_node", "to_node").iter_rows():
        wholes[part].append(whole)

    def lies_in(inner: dict[str, Any], outer: dict[str, Any]) -> bool:
        reached = [inner["to_node"]]
        for node_id in reached:
            reached += (whole for whole in wholes.get(node_id, []) if whole not in reached)
        return outer["to_node"] in reached or fold(outer["name"]) in fold(inner["quote"] or inner["name"])

    for (node_id, edge_type), ends in cited.rows_by_key(["from_node", "edge_type"], named=True).items():
        label = domain.edges[edge_type].label(outgoing=True)
        for one, other in combinations(ends[:MAX_VALUES], 2):
            if one["source_id"] != other["source_id"] and not lies_in(one, other) and not lies_in(other, one):
                both = (_said(end, f"{label}: {end['name']}") for end in (one, other))
                yield contradiction(node_id, "relation", 1.0, "warning", *both)


def property_conflicts(tables: Frames, domain: Domain) -> Iterator[dict[str, Any]]:
    """A conflict over an edge's property counts as one about the edge's start."""
    disputed = tables["property_values"].filter(pl.col("value").n_unique().over("subject_id", "name") > 1)
    if disputed.is_empty():
        return
    owners = [
        tables[table]
        .filter(pl.col(kind).is_in([name for name, spec in specs.items() if spec.policy == "flag"]))
        .select(subject_id=key, node_id=node)
        for table, kind, specs, key, node in (
            ("nodes", "node_type", domain.nodes, "canonical_id", "canonical_id"),
            ("edges", "edge_type", domain.edges, "edge_id", "from_node"),
        )
    ]
    values = disputed.join(pl.concat(owners), on="subject_id").sort("value", "source_id")
    distinct = values.unique(["subject_id", "name", "value"], keep="first", maintain_order=True)
    for (_, name), rows in distinct.rows_by_key(["subject_id", "name"], named=True).items():
        # Sorting puts "1950" just before "1950-01-02", which stands for both.
        fullest = [*(row for row, after in pairwise(rows) if not _agree(row, after)), rows[-1]]
        for one, other in combinations(fullest[:MAX_VALUES], 2):
            if one["source_id"] != other["source_id"] and not _agree(one, other):
                both = (_said(row, f"{name}: {json.loads(row['value'])}") for row in (one, other))
                yield contradiction(one["node_id"], "property", 1.0, "warning", *both)


def _agree(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return agree(json.loads(one["value"]), json.loads(other["value"]))


def _said(row: dict[str, Any], as_metadata: str) -> CitedSentence:
    return CitedSentence(row["source_id"], row["chunk_id"], row["quote"] or as_metadata)
