"""Attaches each memory and rollup to the entities and people that its own metadata names.

It needs the whole graph: a name means a node that is there already, whatever its type, before it makes a new one.
"""

import json
from collections.abc import Iterator

import polars as pl

from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import COMMON_NODES, Domain
from brain_pipeline.schema.facts import MENTIONS

Node = tuple[str, str, str]
"""An id, a type and a name."""

UNATTRIBUTED: Node = ("rollup:unattributed", "Rollup", "Unattributed activity")
"""What a rollup is attached to if its metadata names nothing that the domain can hold."""

_NODE = ("canonical_id", "canonical_type", "full_name")


def with_attachments(facts: pl.DataFrame, sources: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    """`facts` are node and alias facts with their ids. Each added fact has the provenance of its source's own node."""
    generated = sources.filter(pl.col("origin").is_in([spec.name.lower() for spec in COMMON_NODES]), status="ok")
    named = {
        source_id: list(_named(text)) for source_id, text in generated.select("source_id", "properties").iter_rows()
    }
    if not named:
        return facts
    graph = _Graph(facts, {name for names in named.values() for name, _ in names}, domain)
    rows: list[tuple[str, ...]] = []
    for source_id, origin in generated.select("source_id", "origin").iter_rows():
        nodes = {node for name, is_person in named[source_id] if (node := graph.resolve(name, is_person))}
        rows += ((source_id, *node) for node in nodes or [UNATTRIBUTED] * (origin == "rollup"))
    attached = pl.DataFrame(rows, schema=dict.fromkeys(("source_id", *_NODE), pl.String), orient="row")
    own = facts.filter(kind="node").join(generated, on=["source_id", "canonical_id"], how="semi")
    added = (
        own.unique("source_id")
        .drop(_NODE)
        .join(attached, on="source_id")
        # As an alias, it never outvotes the name that a document or a record gives the node.
        .with_columns(name="full_name", is_alias=True, edge_type=pl.lit(MENTIONS), properties=pl.lit(None, pl.String))
    )
    return pl.concat([facts, added.select(facts.columns)])


def _named(properties: str) -> Iterator[tuple[str, bool]]:
    values = json.loads(properties)
    for key in ("entities", "people"):
        if isinstance(names := values.get(key), list):
            yield from ((str(name), key == "people") for name in names)


class _Graph:
    """The nodes that some names could mean."""

    def __init__(self, facts: pl.DataFrame, names: set[str], domain: Domain) -> None:
        self._domain = domain
        self._of_sources = {spec.name for spec in (domain.document, *COMMON_NODES)}
        self._prefixes = {
            spec.id_format.partition(":")[0]: name
            for name, spec in domain.nodes.items()
            if name not in self._of_sources
        }
        keys = [slug(self._bare(name)) for name in names]
        spellings = [self._bare(name).lower() for name in names]
        node_id = pl.col("canonical_id")
        is_thing = ~pl.col("canonical_type").is_in(self._of_sources)
        alike = node_id.str.splitn(":", 2).struct[1].is_in(keys) | pl.col("name").str.to_lowercase().is_in(spellings)
        alike |= pl.col("node_key").is_in(keys)
        found = facts.filter(node_id.is_in(list(names)) | (is_thing & alike)).select(*_NODE, "name").unique()
        self._by_id: dict[str, Node] = {}
        self._by_key: dict[str, set[str]] = {}
        for canonical_id, node_type, full_name, name in found.sort(found.columns).iter_rows():
            self._by_id.setdefault(canonical_id, (canonical_id, node_type, full_name))
            if node_type not in self._of_sources:
                for key in (canonical_id.partition(":")[2], slug(name)):
                    self._by_key.setdefault(key, set()).add(canonical_id)

    def resolve(self, given: str, is_person: bool) -> Node | None:
        """By id; else by name, the type that the domain lists first winning; else as a new node."""
        if given in self._by_id:
            return self._by_id[given]
        name, prefix = self._bare(given), given.partition(":")[0]
        if name != given and not is_person and prefix in self._prefixes and ">" not in given and given.isprintable():
            by_slug = self._by_id.get(f"{prefix}:{slug(name)}")
            heirs = {each for each in self._by_key.get(slug(name), ()) if each.startswith(f"{prefix}:")}
            if not by_slug and len(heirs) == 1 and self._prefixes[prefix] in self._domain.name_types.values():
                return self._by_id[heirs.pop()]  # The id is one that the node once had.
            return by_slug or (given, self._prefixes[prefix], name)
        new_type, order = self._domain.type_of("person" if is_person else "thing"), list(self._domain.nodes)
        known = [self._by_id[each] for each in self._by_key.get(slug(name), ())]
        if fitting := [node for node in known if not is_person or node[1] == new_type]:
            return min(fitting, key=lambda node: (order.index(node[1]), node))
        if new_type is None:
            return None
        return self._domain.nodes[new_type].id_format.replace("{slug}", slug(name)), new_type, name

    @staticmethod
    def _bare(given: str) -> str:
        """`repo:atlas-api` gives `atlas-api`, and a name stays as it is."""
        prefix, _, rest = given.partition(":")
        return rest if prefix.isidentifier() and prefix.islower() and rest[:1].strip() else given
