"""A named node's id is its type's pattern around its key. Both can change, and an earlier id must still find it."""

from collections.abc import Iterable

import polars as pl

from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain


def id_of(domain: Domain, node_type: str, key: str) -> str:
    return domain.nodes[node_type].id_format.replace("{slug}", key)


def key_of(node_id: str) -> str:
    return node_id.partition(":")[2]


def keys_of(node_id: str, spellings: Iterable[str]) -> set[str]:
    """The keys that a node has, or can have had: one for each way in which it is written."""
    return {key_of(node_id), *map(slug, spellings)}


def once_called(nodes: pl.DataFrame, old_id: str, domain: Domain) -> list[str]:
    """The ids of the nodes that an id which is gone can mean: by their keys, or else by any of their names."""
    prefix, _, key = old_id.partition(":")
    if key != slug(key) or not any(id_of(domain, spec.name, key) == old_id for spec in domain.node_types):
        return []
    named = nodes.filter(pl.col("node_type").is_in([spec.name for spec in domain.node_types]))
    found = [each for each in named["canonical_id"] if key_of(each) == key]
    rows = named.select("canonical_id", "name", "aliases").iter_rows()
    found = found or [each for each, name, aliases in rows if key in keys_of(each, [name, *aliases])]
    return sorted([each for each in found if each.startswith(f"{prefix}:")] or found)
