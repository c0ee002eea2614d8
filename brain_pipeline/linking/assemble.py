"""Folds identified facts into nodes and edges."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from brain_pipeline.domains.spec import Domain, EdgeSpec, NodeSpec
from brain_pipeline.lake.frames import looked_up
from brain_pipeline.linking.keys import IS_SUBJECT
from brain_pipeline.linking.properties import merged_properties, split_overridden

EDGE_ID_SEPARATOR = " > "


def assemble_nodes(mentions: pl.DataFrame, spellings: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    """`mentions` are node facts with a `canonical_id`. `spellings` has each `name` that they or aliases give one."""
    nodes = _asserted(mentions, "canonical_id", "canonical_type", domain.nodes, node_type=pl.min("canonical_type"))
    named = nodes.join(_best_names(mentions), on="canonical_id")
    return named.join(_aliases(spellings, named), on="canonical_id", how="left").with_columns(
        pl.col("aliases").fill_null([])
    )


def occasion_counts(mentions: pl.DataFrame) -> pl.DataFrame:
    """One file may hold a year of meetings, so each `day` of it counts."""
    days = mentions.group_by("canonical_id", "source_id").agg(pl.col("day").drop_nulls().n_unique().clip(1))
    return days.group_by("canonical_id").agg(occasion_count=pl.sum("day"))


def check_edges(facts: pl.DataFrame, nodes: pl.DataFrame, domain: Domain) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Split edge facts into those that the domain allows, with their `edge_id`, and the rest, with a `reason`."""
    facts = looked_up(facts, nodes.select(from_node="canonical_id", from_type="node_type"), "from_node")
    facts = looked_up(facts, nodes.select(to_node="canonical_id", to_type="node_type"), "to_node")
    shape = ["edge_type", "from_type", "to_type"]
    shapes = facts.select(shape).unique()
    reasons = [_fault(domain, *row) for row in shapes.iter_rows()]
    facts = looked_up(facts, shapes.with_columns(reason=pl.Series(reasons, dtype=pl.String)), *shape)

    undirected = [name for name, spec in domain.edges.items() if not spec.directed]
    turn = pl.col("edge_type").is_in(undirected) & (pl.col("from_node") > pl.col("to_node"))
    allowed = (
        facts.filter(pl.col("reason").is_null(), pl.col("from_node") != pl.col("to_node"))
        .with_columns(
            from_node=pl.when(turn).then("to_node").otherwise("from_node"),
            to_node=pl.when(turn).then("from_node").otherwise("to_node"),
        )
        .with_columns(edge_id=pl.concat_str("from_node", "edge_type", "to_node", separator=EDGE_ID_SEPARATOR))
    )
    standing, overridden = split_overridden(allowed, domain)
    return standing, pl.concat([facts.drop_nulls("reason"), overridden])


def assemble_edges(facts: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    ends = {name: pl.first(name) for name in ("edge_type", "from_node", "to_node")}
    return _asserted(facts, "edge_id", "edge_type", domain.edges, **ends)


def property_values(
    facts: pl.DataFrame, key: str, type_column: str, specs: Mapping[str, NodeSpec | EdgeSpec]
) -> Iterator[dict[str, Any]]:
    """Rows of `property_values`. Each source's first statement of a value stands for its others."""
    declaring = [name for name, spec in specs.items() if spec.properties]
    stated = facts.drop_nulls("properties").filter(pl.col(type_column).is_in(declaring)).sort("source_id", "ordinal")
    columns = (key, type_column, "properties", "source_id", "chunk_id", "quote")
    seen = set()
    for subject_id, kind, properties, source_id, chunk_id, quote in stated.select(columns).iter_rows():
        for name, value in json.loads(properties).items():
            row = {"subject_id": subject_id, "name": name, "value": json.dumps(value), "source_id": source_id}
            if name in specs[kind].properties and (identity := tuple(row.values())) not in seen:
                seen.add(identity)
                yield row | {"chunk_id": chunk_id, "quote": quote}


def _fault(domain: Domain, edge_type: str, from_type: str | None, to_type: str | None) -> str | None:
    if edge_type not in domain.edges:
        return "unknown_type"
    if from_type is None or to_type is None:
        return "unknown_endpoint"
    return None if domain.edges[edge_type].allows(from_type, to_type) else "wrong_endpoints"


def _asserted(
    facts: pl.DataFrame, key: str, stated_type: str, specs: Mapping[str, NodeSpec | EdgeSpec], **columns: pl.Expr
) -> pl.DataFrame:
    """What nodes and edges have alike. The first of `columns` is the type."""
    thresholds = {name: spec.threshold for name, spec in specs.items()}
    threshold = pl.col(next(iter(columns))).replace_strict(thresholds, return_dtype=pl.Float64)
    return (
        facts.group_by(key)
        .agg(**columns, confidence=pl.max("confidence"), source_count=pl.col("source_id").n_unique())
        .join(merged_properties(facts, key, stated_type, specs), on=key, how="left")
        .with_columns(pl.col("properties").fill_null("{}"), low_confidence=pl.col("confidence") < threshold)
    )


def _best_names(mentions: pl.DataFrame) -> pl.DataFrame:
    """A node is named as its own document's title has it, else as most sources do; accents break a tie."""
    name = pl.col("name")
    is_plain = (name == name.str.to_lowercase()) | ((name == name.str.to_uppercase()) & name.str.contains(" "))
    spelled = mentions.select("canonical_id", name="full_name").unique()
    is_disputed = spelled["canonical_id"].is_duplicated()
    best = (
        mentions.select("canonical_id", "full_name", "is_alias", "source_id", is_title=IS_SUBJECT)
        .filter(pl.col("canonical_id").is_in(spelled["canonical_id"].filter(is_disputed).implode()))
        .group_by("canonical_id", name="full_name")
        .agg(pl.all("is_alias"), pl.any("is_title"), sources=pl.col("source_id").n_unique())
        .sort(
            "is_alias",
            is_plain,
            ~pl.col("is_title"),
            -pl.col("sources").cast(pl.Int64),
            name.str.len_chars().cast(pl.Int64) - name.str.len_bytes(),
            name.str.len_chars(),
            name,
        )
        .unique("canonical_id", keep="first")
        .select("canonical_id", "name")
    )
    return pl.concat([spelled.filter(~is_disputed), best])


def _aliases(spellings: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """Every other way in which a node is written, apart from case."""
    return (
        spellings.select("canonical_id", alias="name")
        .unique()
        .join(nodes.select("canonical_id", "name"), on="canonical_id")
        .with_columns(lower=pl.col("alias").str.to_lowercase())
        .filter(pl.col("lower") != pl.col("name").str.to_lowercase())
        .group_by("canonical_id", "lower")
        .agg(pl.min("alias"))
        .group_by("canonical_id")
        .agg(aliases=pl.col("alias").sort())
    )
