"""A named node's id is its type's pattern around its key. Both can change, and an earlier id must still find it."""

from collections.abc import Iterable

from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain


def id_of(domain: Domain, node_type: str, key: str) -> str:
    return domain.nodes[node_type].id_format.replace("{slug}", key)


def key_of(node_id: str) -> str:
    return node_id.partition(":")[2]


def keys_of(node_id: str, spellings: Iterable[str]) -> set[str]:
    """The keys that a node has, or can have had: one for each way in which it is written."""
    return {key_of(node_id), *map(slug, spellings)}
