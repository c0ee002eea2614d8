"""Turns a snapshot's nodes, edges and evidence into the `Graph` that search walks.

What concerns one node, passage or source is taken over from the last index, unless the delta touches it. What ties
them together is then found again, from numbers.
"""

from copy import deepcopy
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import polars as pl

from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.frames import looked_up
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.facts import ABOUT
from brain_pipeline.search.index.arrays import Ints, Lists, Mask
from brain_pipeline.search.index.facts import Field
from brain_pipeline.search.index.facts_builder import FIELDS, fact_rows
from brain_pipeline.search.index.file import Index
from brain_pipeline.search.index.graph import Graph
from brain_pipeline.search.index.merge import as_ints, as_series, as_texts, new_positions, renumber, taken
from brain_pipeline.search.index.nodes_builder import index_names, numbered_nodes, spliced_nodes
from brain_pipeline.search.index.segment import Segment

_OFFSETS = 2**31
"""More than any place in a passage."""
_BY_SOURCE = ("evidence", "mentions", "times", "statements")


class _Stated(NamedTuple):
    """The lists of `Graph` that each source has to itself."""

    mentions: Lists
    relations: Lists
    facts: Lists
    subjects: Lists


def build_graph(tables: Frames, segment: Segment, before: tuple[Index, Delta] | None = None) -> Graph:
    """The graph uses the segment's row numbers. The delta of `before` leads from that index to the tables."""
    type_names, edge_types = tables["nodes"]["node_type"].unique().sort(), tables["edges"]["edge_type"].unique().sort()
    if before:
        nodes, node_numbers = spliced_nodes(tables, type_names, *before)
    else:
        nodes = numbered_nodes(tables["nodes"], tables["wiki_pages"], type_names)
    number = as_series(nodes.ids).to_frame("canonical_id").with_row_index("node")
    sources = as_series(segment.sources.ids).to_frame("source_id").with_row_index("source")
    documents = tables["sources"].select("source_id", "canonical_id").join(number, on="canonical_id")
    sources = looked_up(sources, documents.select("source_id", document="node"), "source_id")
    chunks = sources[segment.source].with_columns(chunk_id=as_series(segment.chunk_ids)).with_row_index("row")
    if before:
        due, touched = _touched(tables, before[1])
        fresh = _stated(touched, number, sources, chunks, edge_types)
        stated = _spliced_stated(fresh, due, segment, before[0], node_numbers, edge_types)
    else:
        stated = _stated(tables, number, sources, chunks, edge_types)

    count, document = number.height, as_ints(sources["document"])
    keys, named, thing = index_names(tables["nodes"], nodes, document)
    held, holding = thing[stated.mentions.values[:, 2]], stated.mentions.owners()
    passages = Lists.sized(np.bincount(segment.source, minlength=sources.height), np.arange(len(segment)))
    subject, rows = passages.gather(stated.subjects.owners())
    return Graph(
        **nodes._asdict(),
        **stated._asdict(),
        type_names=as_texts(type_names),
        edge_types=as_texts(edge_types),
        thing=thing,
        keys=keys,
        named=named,
        document=document,
        holders=Lists.distinct(held, holding, count),
        source_counts=np.diff(Lists.distinct(held, segment.source[holding], count).offsets).astype(np.int32),
        about=Lists.distinct(thing[stated.subjects.values[subject]], rows, count),
    )


def _stated(
    tables: Frames, number: pl.DataFrame, sources: pl.DataFrame, chunks: pl.DataFrame, edge_types: pl.Series
) -> _Stated:
    ends = _ends(number, tables["edges"], edge_types)
    evidence = _placed(tables["evidence"], chunks).join(ends, on="subject_id").drop("subject_id")
    stated = evidence.drop_nulls("type")
    is_title = pl.col("is_metadata") & (pl.col("start") == pl.col("document")) & (pl.col("type") == ABOUT)
    titled = stated.filter(is_title if ABOUT in edge_types else False).select("source", node="end")
    subjects = pl.concat([titled, sources.select("source", node="document")])
    relations = stated.filter(pl.col("start") != pl.col("document"), pl.col("end") != pl.col("document"))
    return _Stated(
        mentions=_lists(_mentions(evidence, stated), chunks.height, "row", "char_start", "char_end", "node"),
        relations=_lists(relations, chunks.height, "row", "start", "type", "end"),
        facts=_lists(fact_rows(tables, number, chunks), chunks.height, "row", *FIELDS),
        subjects=Lists.distinct(as_ints(subjects["source"]), as_ints(subjects["node"]), sources.height),
    )


def _touched(tables: Frames, delta: Delta) -> tuple[pl.Series, Frames]:
    """The ids of the sources whose lists may have changed, and the rows that those lists are made from."""
    retimed = pl.col("subject_id").is_in(delta["edge_periods"].values("edge_id").implode())
    stating = tables["evidence"].select("subject_id", "source_id").filter(retimed)["source_id"]
    due = pl.concat([delta.sources, stating, *(delta[name].values("source_id") for name in _BY_SOURCE)])
    rows = {name: tables[name].filter(pl.col("source_id").is_in(due.implode())) for name in _BY_SOURCE}
    is_cited = pl.col("edge_id").is_in(rows["evidence"]["subject_id"].implode())
    return due, rows | {name: tables[name].filter(is_cited) for name in ("edges", "edge_periods")}


def _spliced_stated(
    fresh: _Stated, due: pl.Series, segment: Segment, index: Index, node_numbers: Ints, edge_types: pl.Series
) -> _Stated:
    """`fresh` has a list for every passage and source, which counts only if the source is `due`."""
    was_due, is_due = (as_series(each.sources.ids).is_in(due.implode()).to_numpy() for each in (index.segment, segment))
    sources = _kept_or_fresh(was_due, is_due)
    rows = _kept_or_fresh(was_due[index.segment.source], is_due[segment.source])
    old = deepcopy(_Stated(*attrgetter(*_Stated._fields)(index.graph)))
    renumber(node_numbers, old.mentions.values[:, 2], old.relations.values[:, ::2], old.facts.values[:, Field.NODE])
    renumber(node_numbers, old.subjects.values)
    renumber(new_positions(index.graph.edge_types, edge_types), old.relations.values[:, 1])
    return _Stated(*map(taken, old, fresh, (rows, rows, rows, sources)))


def _kept_or_fresh(was_due: Mask, is_due: Mask) -> Ints:
    """The rows for `taken`. Those that are not due have kept their order."""
    rows = len(was_due) + np.arange(len(is_due))
    rows[~is_due] = np.flatnonzero(~was_due)
    return rows


def _ends(number: pl.DataFrame, edges: pl.DataFrame, edge_types: pl.Series) -> pl.DataFrame:
    """The `start`, `type` and `end` of all that evidence can be for. A node is its own start, and has no other."""
    edges = edges.select(
        "from_node", "to_node", subject_id="edge_id", type=pl.col("edge_type").cast(pl.Enum(edge_types))
    )
    for end, column in (("start", "from_node"), ("end", "to_node")):
        edges = edges.join(number.rename({"canonical_id": column, "node": end}), on=column).drop(column)
    return pl.concat([edges, number.select(subject_id="canonical_id", start="node")], how="diagonal")


def _placed(evidence: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    """Evidence with its passage's row. What a file's name or metadata says goes to its first passage."""
    first = chunks.group_by("source_id").agg(pl.min("row", "source", "document"))
    is_metadata = pl.col("chunk_id").is_null()
    columns = ("subject_id", pl.col("char_start", "char_end").fill_null(0), is_metadata.alias("is_metadata"))
    quoted = evidence.select(*columns, "chunk_id").join(chunks.drop("source_id"), on="chunk_id")
    unquoted = evidence.select(*columns, "source_id").filter("is_metadata").join(first, on="source_id")
    return pl.concat([quoted.drop("chunk_id"), unquoted.drop("source_id")])


def _mentions(evidence: pl.DataFrame, stated: pl.DataFrame) -> pl.DataFrame:
    """A passage mentions each node that it is evidence for, and both ends of each such edge, at its first quote."""
    start, end, is_metadata = (pl.col(name).cast(pl.UInt64) for name in ("char_start", "char_end", "is_metadata"))
    # The least of one number is found far sooner than the first row by three.
    place = (is_metadata * _OFFSETS + start) * _OFFSETS + end
    columns = ("row", "source", "document", place.alias("place"))
    return (
        pl.concat([evidence.select(*columns, node="start"), stated.select(*columns, node="end")])
        .filter(pl.col("node") != pl.col("document"))
        .group_by("row", "node")
        .agg(pl.min("source", "place"))
        .with_columns(char_start=pl.col("place") // _OFFSETS % _OFFSETS, char_end=pl.col("place") % _OFFSETS)
    )


def _lists(frame: pl.DataFrame, size: int, row: str, *values: str) -> Lists:
    """For each row, its distinct tuples of values in order."""
    table = frame.select(pl.col(row, *values).to_physical().cast(pl.Int32)).unique().sort(row, *values).to_numpy()
    return Lists.sized(np.bincount(table[:, 0], minlength=size), table[:, 1:])
