"""Turns a snapshot's nodes, edges and evidence into the `Graph` that search walks.

Every compile does this for the whole graph, so ids are turned into numbers first, and the work is left to Polars.
"""

import numpy as np
import polars as pl

from brain_pipeline.core.names import split_qualifier
from brain_pipeline.lake.frames import looked_up
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.facts import ABOUT
from brain_pipeline.search.index.arrays import Ints, Lists, Texts
from brain_pipeline.search.index.facts_builder import FIELDS, fact_rows
from brain_pipeline.search.index.graph import Graph, name_key

_OFFSETS = 2**31
"""More than any place in a passage."""


def build_graph(tables: Frames, sources: pl.DataFrame, chunks: pl.DataFrame) -> Graph:
    """`sources` and `chunks` are in the order of the segment, whose row numbers the graph uses."""
    nodes = _numbered_nodes(tables, sources)
    number = nodes.select("canonical_id", "node")
    sources = sources.select("source_id", "canonical_id").with_row_index("source")
    sources = sources.join(number, on="canonical_id", maintain_order="left")
    sources = sources.select("source_id", "source", document="node")
    chunks = chunks.select("chunk_id", "source_id").with_row_index("row").join(sources, on="source_id")
    edge_types = sorted(tables["edges"]["edge_type"].unique())
    evidence = _placed(tables["evidence"], chunks)
    ends = _ends(number, tables["edges"], edge_types)
    evidence = looked_up(evidence, ends, "subject_id").drop("subject_id").drop_nulls("start")
    stated = evidence.drop_nulls("type")
    thing_of_node = pl.lit(nodes["thing"]).gather("node")

    mentions = _mentions(evidence, stated)
    holders = mentions.select("row", "source", thing=thing_of_node)
    is_title = pl.col("is_metadata") & (pl.col("start") == pl.col("document")) & (pl.col("type") == ABOUT)
    titled = stated.filter(is_title if ABOUT in edge_types else False).select("source", node="end")
    subjects = pl.concat([titled, sources.select("source", node="document")])
    about = subjects.select("source", thing=thing_of_node).unique().join(chunks.select("source", "row"), on="source")
    relations = stated.filter(pl.col("start") != pl.col("document"), pl.col("end") != pl.col("document"))
    names = _names(nodes)
    keys = names["key"].unique(maintain_order=True)
    return Graph(
        ids=_texts(nodes["canonical_id"]),
        type_names=_texts(type_names := nodes["node_type"].unique().sort()),
        types=_ints(nodes["node_type"].cast(pl.Enum(type_names))),
        names=_texts(nodes["name"]),
        pages=_texts(nodes["path"].fill_null("")),
        thing=_ints(nodes["thing"]),
        keys=_texts(keys),
        named=_sets(names.with_columns(pl.col("key").rle_id()), len(keys), "key", "node"),
        document=_ints(sources["document"]),
        mentions=_lists(mentions, chunks.height, "row", "char_start", "char_end", "node"),
        holders=_sets(holders, nodes.height, "thing", "row"),
        source_counts=np.diff(_sets(holders, nodes.height, "thing", "source").offsets).astype(np.int32),
        subjects=_sets(subjects, sources.height, "source", "node"),
        about=_sets(about, nodes.height, "thing", "row"),
        edge_types=Texts(edge_types),
        relations=_lists(relations, chunks.height, "row", "start", "type", "end"),
        facts=_lists(fact_rows(tables, number, chunks), chunks.height, "row", *FIELDS),
    )


def name_keys(names: pl.Series) -> pl.Series:
    """`name_key` of each. For most names it comes down to their runs of letters and digits, which Polars finds."""
    keys = names.str.to_lowercase().str.replace_all("[^a-z0-9]+", " ").str.strip_chars().str.strip_prefix("the ")
    others = names.str.contains(r"[^[:ascii:]]|[+#]").arg_true()
    return keys.scatter(others, pl.Series(map(name_key, names.gather(others).to_list()), dtype=pl.String))


def _numbered_nodes(tables: Frames, sources: pl.DataFrame) -> pl.DataFrame:
    nodes = (
        tables["nodes"]
        .select("canonical_id", "node_type", "name", "aliases")
        .join(tables["wiki_pages"].select("canonical_id", "path"), on="canonical_id", how="left")
        .sort("canonical_id")
        .with_row_index("node")
        .with_columns(is_document=pl.col("canonical_id").is_in(sources["canonical_id"].implode()))
    )
    qualified = nodes["name"].str.ends_with(")").arg_true()
    bare = pl.Series([split_qualifier(name)[0] for name in nodes["name"].gather(qualified)], dtype=pl.String)
    # Documents that share a title, such as README, are not namesakes: a link means one of them.
    stands_alone = pl.col("is_document") | (pl.col("key") == "")
    return nodes.with_columns(key=name_keys(nodes["name"].clone().scatter(qualified, bare))).with_columns(
        thing=pl.when(stands_alone).then("node").otherwise(pl.min("node").over("key", "is_document"))
    )


def _names(nodes: pl.DataFrame) -> pl.DataFrame:
    """Sorted by key. A node answers to its name, with and without a qualifier, and to its aliases."""
    qualified = nodes.select("node", "name").filter(pl.col("name").str.ends_with(")"))
    aliases = nodes.select("node", name="aliases").explode("name").drop_nulls()
    others = pl.concat([qualified, aliases])
    names = pl.concat([nodes.select("node", "key"), others.select("node", key=name_keys(others["name"]))])
    return names.filter(pl.col("key").str.contains(r"\D")).sort("key")


def _ends(number: pl.DataFrame, edges: pl.DataFrame, edge_types: list[str]) -> pl.DataFrame:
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


def _texts(column: pl.Series) -> Texts:
    return Texts(column.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest()))


def _ints(column: pl.Series) -> Ints:
    return column.to_physical().cast(pl.Int32).to_numpy()


def _sets(frame: pl.DataFrame, size: int, row: str, value: str) -> Lists:
    """For each row, its distinct values in order."""
    pairs = np.sort(_ints(frame[row]).astype(np.int64) << 32 | _ints(frame[value]))
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return Lists.sized(np.bincount(pairs >> 32, minlength=size), pairs & 0xFFFFFFFF)


def _lists(frame: pl.DataFrame, size: int, row: str, *values: str) -> Lists:
    """For each row, its distinct tuples of values in order."""
    table = frame.select(pl.col(row, *values).to_physical().cast(pl.Int32)).unique().sort(row, *values).to_numpy()
    return Lists.sized(np.bincount(table[:, 0], minlength=size), table[:, 1:])
