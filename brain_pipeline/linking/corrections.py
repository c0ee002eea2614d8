"""Applies people's corrections, after their merges and splits: aliases, types, and what they marked as wrong."""

from collections.abc import Sequence

import polars as pl

from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain
from brain_pipeline.linking.assemble import EDGE_ID_SEPARATOR
from brain_pipeline.linking.decisions import Alias, Decisions
from brain_pipeline.linking.ids import id_of, key_of
from brain_pipeline.linking.resolution import successors

MARKED_WRONG = "marked_wrong"
_ID = pl.col("canonical_id")


def corrected(
    facts: pl.DataFrame, became: dict[str, str], decisions: Decisions, domain: Domain
) -> tuple[pl.DataFrame, dict[str, str], list[tuple[str, str, str]]]:
    """Return the node and alias facts, what each id has become, and the wrong edges by the ids of today's nodes."""
    if not (decisions.aliases or decisions.retypes or decisions.wrong_nodes or decisions.wrong_edges):
        return facts, became, []
    ends = [end for edge in decisions.wrong_edges for end in (edge.from_node, edge.to_node)]
    recorded = {*ends, *(each.node_id for each in decisions.aliases), *(each.node_id for each in decisions.retypes)}
    now = successors(facts, recorded) | became
    for alias in decisions.aliases:
        facts, joined = _with_alias(facts, alias, now.get(alias.node_id, alias.node_id))
        now = _chained(now, joined)

    for retype in decisions.retypes:
        node_id = now.get(retype.node_id, retype.node_id)
        # What is merged into another node takes that one's type.
        is_its_own = key_of(retype.node_id) not in decisions.settled_keys or key_of(node_id) == key_of(retype.node_id)
        if retype.node_type in domain.nodes and node_id not in retype.namesakes and is_its_own:
            new_id = id_of(domain, retype.node_type, key_of(node_id))
            facts = _set(facts, _ID.eq(node_id), canonical_id=new_id, canonical_type=retype.node_type)
            now = _chained(now, {node_id: new_id})

    of_names = pl.col("canonical_type").is_in([spec.name for spec in domain.node_types])
    for wrong in decisions.wrong_nodes:
        # Its key must be one that the person saw: to mark "Nora" as wrong says nothing against "Nora Quill".
        is_alike = (
            of_names & _ID.str.replace(r"^[^:]*:", "").is_in(list(wrong.keys)) & ~_ID.is_in(list(wrong.namesakes))
        )
        facts = facts.filter(wrong.node_id != _ID, ~is_alike)
    edges = [
        (now.get(edge.from_node, edge.from_node), edge.edge_type, now.get(edge.to_node, edge.to_node))
        for edge in decisions.wrong_edges
    ]
    return facts, now, edges


def without_wrong_edges(
    allowed: pl.DataFrame, refused: pl.DataFrame, wrong: Sequence[tuple[str, str, str]], domain: Domain
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Move the facts of wrong edges to the refused."""
    if not wrong:
        return allowed, refused
    undirected = {name for name, spec in domain.edges.items() if not spec.directed}
    both_ways = [*wrong, *(edge[::-1] for edge in wrong if edge[1] in undirected)]
    is_wrong = pl.col("edge_id").is_in([EDGE_ID_SEPARATOR.join(edge) for edge in both_ways])
    marked = allowed.filter(is_wrong).with_columns(reason=pl.lit(MARKED_WRONG)).select(refused.columns)
    return allowed.filter(~is_wrong), pl.concat([refused, marked])


def _with_alias(facts: pl.DataFrame, alias: Alias, node_id: str) -> tuple[pl.DataFrame, dict[str, str]]:
    """The mentions of the alias go to the node. Also returns the ids that they had."""
    own = facts.filter(node_id == _ID).sort("source_id", "ordinal", "chunk_id", "char_start", "name_start").head(1)
    if own.is_empty():
        return facts, {}
    is_moved = pl.col("key").eq_missing(slug(alias.alias)) & (node_id != _ID)
    joined = dict.fromkeys(facts.filter(is_moved)["canonical_id"], node_id)
    facts = _set(facts, is_moved, canonical_id=node_id, canonical_type=own["canonical_type"].item(), is_alias=True)
    return pl.concat([facts, own.with_columns(kind=pl.lit("alias"), name=pl.lit(alias.alias))]), joined


def _set(facts: pl.DataFrame, where: pl.Expr, **values: object) -> pl.DataFrame:
    return facts.with_columns(
        pl.when(where).then(pl.lit(value)).otherwise(name).alias(name) for name, value in values.items()
    )


def _chained(first: dict[str, str], then: dict[str, str]) -> dict[str, str]:
    return then | {old: then.get(new, new) for old, new in first.items()}
