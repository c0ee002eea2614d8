"""The checks of the graph's shape, and of what was kept out of it."""

import json
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import polars as pl

from brain_pipeline.core.errors import describe
from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.tables import Frames
from brain_pipeline.lint.finding import MAX_SOURCES_NAMED, finding, path_of
from brain_pipeline.schema.findings import Finding

HIERARCHY = "PART_OF"
MAX_CYCLES = 50
"""Each takes a search of its own. Further ones show as these are mended."""


def unreadable_sources(tables: Frames) -> Iterator[Finding]:
    sources = tables["sources"]
    for source_id, path, error in sources.filter(status="failed").select("source_id", "path", "error").iter_rows():
        yield finding("unreadable_source", "error", f"cannot read {path}: {error}", [source_id], source_id)
    for source_id, path, warning in sources.select("source_id", "path", "warnings").explode("warnings").iter_rows():
        yield finding("unreadable_source", "warning", f"{path}: {warning}", [source_id], (source_id, warning))


def orphans(tables: Frames) -> Iterator[Finding]:
    """A file of records, a memory or a note on a page need not name or link anything."""
    sources = tables["sources"].select("canonical_id", "format", "origin")
    exempt = sources.filter((pl.col("format") == "graph") | (pl.col("origin") != "file"))["canonical_id"]
    ends = pl.concat([tables["edges"]["from_node"], tables["edges"]["to_node"], exempt.drop_nulls()])
    alone = (
        tables["nodes"]
        .select("canonical_id", "name")
        .filter(~pl.col("canonical_id").hash().is_in(ends.hash().implode()))
    )
    for node_id, name, source_ids in _with_sources(alone.select(subject_id="canonical_id", what="name"), tables):
        message = (
            f'"{name}" has no edges: it names nothing, and no link leads to or from it. Link it to a related note.'
        )
        yield finding("orphan", "info", message, source_ids, node_id, node_id)


def low_confidence(tables: Frames) -> Iterator[Finding]:
    nodes = tables["nodes"].filter("low_confidence").with_columns(what=pl.format('The {} "{}"', "node_type", "name"))
    edges = tables["edges"].filter("low_confidence").with_columns(what=pl.format("The edge {}", "edge_id"))
    doubtful = pl.concat(
        frame.select(subject_id=key, what=pl.format("{} has a confidence of {}", "what", pl.col("confidence").round(2)))
        for frame, key in ((nodes, "canonical_id"), (edges, "edge_id"))
    )
    for subject_id, what, source_ids in _with_sources(doubtful, tables):
        message = f"{what}, under its type's threshold. Check its quote."
        yield finding("low_confidence", "info", message, source_ids, subject_id, subject_id, weight=len(source_ids))


def unknown_types(tables: Frames, domain: Domain) -> Iterator[Finding]:
    """Facts that were refused for their type, by type; and edges that a person or a record stated in vain."""
    payload = pl.col("payload").str
    kind = pl.coalesce(payload.json_path_match("$.type"), payload.json_path_match("$.edge_type"), pl.lit("?"))
    refused = tables["rejects"].filter(pl.col("reason").is_in(["unknown_type", "reserved_type"]))
    by_type = refused.group_by(kind.alias("name")).agg(pl.len(), pl.col("source_id").unique().sort())
    for name, count, source_ids in by_type.iter_rows():
        message = (
            f'The {domain.name} domain does not take the type "{name}" from a source, so {count} facts were left out; '
            "the rejects table has them. Use a type that CLAUDE.md lists, or a domain that has this one."
        )
        yield finding("unknown_type", "warning", message, source_ids[:MAX_SOURCES_NAMED], name, weight=count)


def refused_edges(tables: Frames) -> Iterator[Finding]:
    """A model's wrong edge is routine. One that a property or a record states is a mistake that can be mended.

    An edge that only lacks an unreadable file's node is no mistake: that file has its own finding.
    """
    unreadable = set(tables["sources"].filter(status="failed")["source_id"])
    refused = tables["rejects"].filter(pl.col("reason").is_in(["unknown_endpoint", "wrong_endpoints"]), stage="linking")
    records = tables["sources"].filter(format="graph")["source_id"]
    stated = refused.filter(pl.col("chunk_id").is_null() | pl.col("source_id").is_in(records.implode()))
    for source_id, reason, payload in stated.select("source_id", "reason", "payload").iter_rows():
        edge = json.loads(payload)
        if any(edge[end].partition(":")[2] in unreadable for end in ("from_node", "to_node")):
            continue
        name = f"{edge['from_node']} > {edge['edge_type']} > {edge['to_node']}"
        why = (
            "one of its ends is no node"
            if reason == "unknown_endpoint"
            else "its type does not join nodes of these types"
        )
        message = f"{path_of(source_id)} states the edge {name}, but {why}. Correct it; CLAUDE.md lists the types."
        yield finding("integrity", "warning", message, [source_id], (source_id, name))


def cycles(tables: Frames) -> Iterator[Finding]:
    """Nothing can be a part of its own part."""
    edges = tables["edges"].filter(edge_type=HIERARCHY).select("edge_id", "from_node", "to_node").sort("edge_id")
    edges = edges.filter(pl.col("from_node").is_in(pl.col("to_node").implode()))
    wholes = edges.rows_by_key("from_node", named=True)
    graph = {part: [row["to_node"] for row in rows] for part, rows in wholes.items()}
    for _ in range(MAX_CYCLES):
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            ring = error.args[1][::-1]
        ids = [row["edge_id"] for part, whole in pairwise(ring) for row in wholes[part] if row["to_node"] == whole]
        cited = tables["evidence"].filter(pl.col("subject_id").is_in(ids))["source_id"].unique().sort()
        message = f"{HIERARCHY} runs in a circle: {' > '.join(ring)}. Correct the source that has it backwards."
        yield finding("integrity", "warning", message, cited.head(MAX_SOURCES_NAMED).to_list(), sorted(ids), ring[0])
        graph[ring[0]].remove(ring[1])


def domain_problems(tables: Frames, domain: Domain) -> Iterator[Finding]:
    for check in domain.checks:
        try:
            problems = list(check(tables))
        except Exception as error:  # A plugin's fault must not keep the brain from being published.
            name = getattr(check, "__name__", "?")
            message = f"the check {name} of the {domain.name} domain failed ({describe(error)}). Tell its author."
            yield finding("integrity", "error", message, [], name)
            continue
        for kind, severity, message, source_ids, subject_id in problems:
            yield finding(kind, severity, message, source_ids, (message, list(source_ids)), subject_id)


def _with_sources(subjects: pl.DataFrame, tables: Frames) -> Iterator[tuple[str, str, list[str]]]:
    if subjects.is_empty():
        return iter(())
    evidence = tables["evidence"].select("subject_id", "source_id")
    cited = subjects.join(
        evidence.filter(pl.col("subject_id").is_in(subjects["subject_id"].implode())), on="subject_id"
    )
    return (
        cited.group_by("subject_id", "what")
        .agg(pl.col("source_id").unique().sort().head(MAX_SOURCES_NAMED))
        .iter_rows()
    )
