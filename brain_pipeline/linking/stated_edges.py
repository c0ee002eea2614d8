"""The edges that sources state, as relations or as links, with the ids of their ends."""

import polars as pl

from brain_pipeline.lake.frames import SPAN, looked_up
from brain_pipeline.linking.context import with_quotes
from brain_pipeline.schema.facts import LINKS_TO

_ENDS = {"from_node": ("node_key", "node_type", "node_id"), "to_node": ("to_key", "to_type", "to_id")}


def relations(facts: pl.DataFrame, node_facts: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    """An end that is given by name means the node that this name became in the same chunk, or else source.

    The names in a sentence that many sources repeat count in one of them, and mean the same nodes in the others.
    """
    keys = pl.concat([facts["node_key"], facts["to_key"]])
    named = node_facts.select("kind", "source_id", *SPAN, "node_key", "node_type", "canonical_id").filter(
        pl.col("source_id").is_in(facts["source_id"].implode()), pl.col("node_key").is_in(keys.implode()), kind="node"
    )
    for end, (key, node_type, node_id) in _ENDS.items():
        facts = facts.with_columns(pl.col(node_id).alias(end))
        for place in ("chunk_id", "source_id"):
            facts = _with_end(facts, end, named, {place: place, key: "node_key", node_type: "node_type"})
    is_open = pl.any_horizontal(pl.col(*_ENDS).is_null())
    rest = with_quotes(facts.filter(is_open), chunks)
    for end, (key, *_) in _ENDS.items():
        alike = with_quotes(named.filter(pl.col("node_key").is_in(rest[key].implode())), chunks)
        rest = _with_end(rest, end, alike, {"quote": "quote", key: "node_key"}).with_columns(pl.coalesce(end, key))
    return pl.concat([facts.filter(~is_open), rest.drop("quote")])


def _with_end(facts: pl.DataFrame, end: str, named: pl.DataFrame, on: dict[str, str]) -> pl.DataFrame:
    """Fill an end that is still null. `on` pairs the columns of `facts` with those of `named`."""
    wanted = facts.filter(pl.col(end).is_null()).select(pl.struct(*on).hash()).to_series()
    found = named.select("canonical_id", **on).drop_nulls()
    found = found.filter(pl.struct(*on).hash().is_in(wanted.implode())).group_by(*on).agg(id=pl.min("canonical_id"))
    return looked_up(facts, found, *on).with_columns(pl.coalesce(end, "id")).drop("id")


def link_edges(facts: pl.DataFrame, links: pl.DataFrame, sources: pl.DataFrame) -> pl.DataFrame:
    """`facts` have the id of their own `document`."""
    targets = sources.select(to_source_id="source_id", to_node="canonical_id").drop_nulls()
    return (
        facts.join(links, left_on=["source_id", "name"], right_on=["source_id", "target"])
        .join(targets, on="to_source_id")
        .with_columns(from_node="document", edge_type=pl.lit(LINKS_TO))
    )
