"""Turns a snapshot's nodes, edges and evidence into the `Graph` that search walks."""

import polars as pl

from brain_pipeline.core.names import split_qualifier
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.facts import ABOUT
from brain_pipeline.search.index.arrays import Lists, Texts
from brain_pipeline.search.index.graph import Graph, name_key


def build_graph(tables: Frames, sources: pl.DataFrame, chunks: pl.DataFrame) -> Graph:
    """`sources` and `chunks` are in the order of the segment, whose row numbers the graph uses."""
    nodes = _numbered_nodes(tables, sources)
    number = nodes.select("canonical_id", "node", "thing")
    sources = sources.with_row_index("source").join(number, on="canonical_id", maintain_order="left")
    sources = sources.select("source_id", "source", document="node")
    chunks = chunks.select("chunk_id", "source_id").with_row_index("row").join(sources, on="source_id")
    edges = tables["edges"].select("edge_id", "edge_type", "from_node", "to_node")
    for end, column in (("start", "from_node"), ("end", "to_node")):
        edges = edges.join(number.select(pl.col("canonical_id").alias(column), pl.col("node").alias(end)), on=column)
    evidence = _placed(tables["evidence"], chunks)
    stated = evidence.join(edges, left_on="subject_id", right_on="edge_id")
    things = nodes.select("node", "thing")

    mentions = _mentions(evidence.join(number, left_on="subject_id", right_on="canonical_id"), stated)
    holders = mentions.join(things, on="node").unique(["thing", "row"])
    titled = stated.filter(pl.col("edge_type") == ABOUT, pl.col("start") == pl.col("document"), "is_metadata")
    subjects = pl.concat([titled.select("source", node="end"), sources.select("source", node="document")]).unique()
    about = subjects.join(things, on="node").join(chunks, on="source").unique(["thing", "row"])
    edge_types = sorted(edges["edge_type"].unique())
    relations = stated.filter(pl.col("start") != pl.col("document"), pl.col("end") != pl.col("document")).select(
        "row", "start", "end", type=pl.col("edge_type").cast(pl.Enum(edge_types)).to_physical()
    )
    names = _names(nodes)
    keys = names["key"].unique().sort()
    source_counts = nodes.select(thing="node").join(
        holders.group_by("thing").agg(pl.col("source").n_unique()), on="thing", how="left", maintain_order="left"
    )
    return Graph(
        ids=Texts(nodes["canonical_id"].to_list()),
        type_names=Texts(nodes["node_type"].unique().sort()),
        types=(nodes["node_type"].rank("dense").cast(pl.Int32) - 1).to_numpy(),
        names=Texts(nodes["name"].to_list()),
        pages=Texts(nodes["path"].fill_null("").to_list()),
        thing=nodes["thing"].cast(pl.Int32).to_numpy(),
        keys=Texts(keys.to_list()),
        named=_lists(names.with_columns(pl.col("key").rank("dense") - 1), len(keys), "key", "node"),
        document=sources["document"].cast(pl.Int32).to_numpy(),
        mentions=_lists(mentions, chunks.height, "row", "char_start", "char_end", "node"),
        holders=_lists(holders, nodes.height, "thing", "row"),
        source_counts=source_counts["source"].fill_null(0).cast(pl.Int32).to_numpy(),
        subjects=_lists(subjects, sources.height, "source", "node"),
        about=_lists(about, nodes.height, "thing", "row"),
        edge_types=Texts(edge_types),
        relations=_lists(relations.unique(), chunks.height, "row", "start", "type", "end"),
    )


def _numbered_nodes(tables: Frames, sources: pl.DataFrame) -> pl.DataFrame:
    nodes = (
        tables["nodes"]
        .select("canonical_id", "node_type", "name", "aliases")
        .join(tables["wiki_pages"].select("canonical_id", "path"), on="canonical_id", how="left")
        .sort("canonical_id")
        .with_row_index("node")
        .with_columns(is_document=pl.col("canonical_id").is_in(sources["canonical_id"].implode()))
    )
    nodes = nodes.with_columns(key=_keys(nodes["name"], bare=True))
    # Documents that share a title, such as README, are not namesakes: a link means one of them.
    stands_alone = pl.col("is_document") | (pl.col("key") == "")
    return nodes.with_columns(
        thing=pl.when(stands_alone).then("node").otherwise(pl.min("node").over("key", "is_document"))
    )


def _keys(names: pl.Series, *, bare: bool = False) -> pl.Series:
    plain = (split_qualifier(name)[0] if bare and name.endswith(")") else name for name in names.to_list())
    return pl.Series(list(map(name_key, plain)), dtype=pl.String)


def _names(nodes: pl.DataFrame) -> pl.DataFrame:
    """A node answers to its name, with and without a qualifier, and to its aliases."""
    qualified = nodes.filter(pl.col("name").str.ends_with(")")).select("node", "name")
    aliases = nodes.select("node", name="aliases").explode("name").drop_nulls()
    others = pl.concat([qualified, aliases])
    names = pl.concat([nodes.select("node", "key"), others.select("node", key=_keys(others["name"]))])
    return names.filter(pl.col("key").str.contains(r"\D")).unique()


def _placed(evidence: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    """Evidence with its passage's row. What a file's name or metadata says goes to its first passage."""
    first = chunks.group_by("source_id").agg(first=pl.col("chunk_id").sort_by("row").first())
    return (
        evidence.join(first, on="source_id")
        .select(
            "subject_id",
            pl.col("char_start", "char_end").fill_null(0),
            chunk_id=pl.coalesce("chunk_id", "first"),
            is_metadata=pl.col("chunk_id").is_null(),
        )
        .join(chunks, on="chunk_id")
    )


def _mentions(of_nodes: pl.DataFrame, of_edges: pl.DataFrame) -> pl.DataFrame:
    """A passage mentions each node that it is evidence for, and both ends of each such edge."""
    columns = ("row", "source", "document", "is_metadata", "char_start", "char_end")
    found = [of_nodes.select(*columns, "node"), *(of_edges.select(*columns, node=end) for end in ("start", "end"))]
    return (
        pl.concat(found)
        .filter(pl.col("node") != pl.col("document"))
        .sort("is_metadata", "char_start", "char_end")
        .unique(["row", "node"], keep="first")
    )


def _lists(frame: pl.DataFrame, size: int, row: str, *values: str) -> Lists:
    table = frame.select(pl.col(row, *values).cast(pl.Int32)).sort(row, *values).to_numpy()
    return Lists.grouped(table[:, 0], table[:, 1:] if len(values) > 1 else table[:, 1], size)
