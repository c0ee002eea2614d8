"""Edges that people declare with links: a property named after an edge type, and a link to a page of the wiki."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from brain_pipeline.core.names import fold, slug, split_qualifier
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.kinds import guess_kind
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.extraction.structure import property_links
from brain_pipeline.linking.keys import IS_SUBJECT
from brain_pipeline.schema.facts import ABOUT, LINKS_TO, MENTIONS, Standing

Row = dict[str, Any]
IMPLIED_TYPE, LIKELY_TYPE = 0.85, 0.45
"""The votes for an end's type, when the edge allows one type or several."""
_IS_OWN_NODE = (pl.col("ordinal") == 0) & (pl.col("kind") == "node") & pl.col("edge_type").is_null()
_PAGE_ENDING = re.compile(r"(?: \([0-9a-f]{8}\))?(?:\.md)?$")


class End(NamedTuple):
    name: str
    key: str | None = None
    type: str | None = None
    id: str | None = None


def with_declared(facts: pl.DataFrame, sources: pl.DataFrame, links: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    declaring = sources.filter(pl.col("properties").str.contains("[[", literal=True))
    loose = links.filter(pl.col("to_source_id").is_null())
    if declaring.is_empty() and loose.is_empty():
        return facts
    declared, link_facts = _DeclaredEdges(facts, domain), facts.filter(kind="link")
    placed = link_facts.join(links, left_on=["source_id", "name"], right_on=["source_id", "target"])
    of_properties = placed.filter(pl.col("chunk_id").is_null()).rows_by_key(
        ["source_id", "name"], named=True, unique=True, include_key=True
    )
    rows = [
        row
        for source_id, properties in declaring.select("source_id", "properties").iter_rows()
        for name, value in json.loads(properties).items()
        for target in property_links(value)
        if (link := of_properties.get((source_id, target)))
        for row in declared.by_property(name, link)
    ]
    rows += (
        row for link in placed.filter(pl.col("to_source_id").is_null()).to_dicts() for row in declared.by_link(link)
    )
    return pl.concat([facts, pl.DataFrame(rows, schema=facts.schema)])


class _DeclaredEdges:
    def __init__(self, facts: pl.DataFrame, domain: Domain) -> None:
        self._facts, self._domain = facts, domain
        self._folders = {fold(spec.plural): name for name, spec in domain.nodes.items()}
        self._edges = {slug(spec.name): (spec, False) for spec in domain.edges.values()}
        # Other inverse labels, such as "People", are too common as the names of properties.
        self._edges |= {
            slug(spec.inverse): (spec, True) for spec in domain.edges.values() if spec.inverse[-3:] == " by"
        }

    def by_property(self, name: str, link: Row) -> Iterator[Row]:
        """`works_for: "[[Quillon Works]]"` starts at what the note is about, and ends at what its target is about."""
        spec, backwards = self._edges.get(slug(name), (None, False))
        if spec is None or spec.name == LINKS_TO:
            return
        near, far = (spec.to_types, spec.from_types) if backwards else (spec.from_types, spec.to_types)
        own = link["source_id"]
        here = self._documents[own] if spec.name in (ABOUT, MENTIONS) else self._of_source(own, near)
        there = self._of_source(link["to_source_id"], far) if link["to_source_id"] else self._of_page(link["name"])
        ends = []
        for end, allowed in ((here, near), (there, far)):
            node_type, confidence = self._type_of(end, allowed)
            ends.append(end._replace(type=node_type))
            if end.id is None and node_type:
                yield _mention(link, ends[-1], confidence, Standing.NAME)
        yield _edge(link, spec.name, *(reversed(ends) if backwards else ends))

    def by_link(self, link: Row) -> Iterator[Row]:
        """A link that leads to no source may lead to a node's page. It makes no node."""
        end = self._of_page(link["name"])
        if end.id:
            edge_type = LINKS_TO if end.type == self._domain.document.name else MENTIONS
            yield _edge(link, edge_type, self._documents[link["source_id"]], end)
        elif node_type := end.type or self._domain.type_of("thing"):
            yield _mention(link, end._replace(type=node_type), 0.9 if end.type else 0.0, Standing.POSSIBLE)

    def _of_source(self, source_id: str, allowed: tuple[str, ...]) -> End:
        document = self._documents.get(source_id, End(source_id, id=source_id))
        return document if document.type in allowed else self._subjects.get(source_id, document)

    def _of_page(self, target: str) -> End:
        folder, stem = posixpath.split(target)
        name, node_type = _PAGE_ENDING.sub("", stem), self._folders.get(fold(posixpath.basename(folder)))
        stated = self._titled if node_type == self._domain.document.name else self._stated
        found = [end for end in stated.get(slug(name), []) if node_type in (None, end.type)]
        return found[0] if len(found) == 1 else End(name, slug(name), node_type)

    def _type_of(self, end: End, allowed: tuple[str, ...]) -> tuple[str | None, float]:
        if end.id or (end.type and end.type in allowed) or not allowed:
            return end.type or self._domain.type_of("thing"), LIKELY_TYPE if end.type in allowed else 0.0
        guess = guess_kind(fold(end.name).split(), "", "", lexicon_for("en"))
        kinds = (self._domain.type_of(kind) for kind in (guess.kind, "thing", "organization"))
        chosen = next((kind for kind in kinds if kind in allowed), allowed[0])
        return chosen, IMPLIED_TYPE if len(allowed) == 1 else LIKELY_TYPE

    @cached_property
    def _documents(self) -> dict[str, End]:
        own = self._facts.filter(_IS_OWN_NODE)
        rows = own.select("source_id", "name", "node_type", "node_id").iter_rows()
        return {source_id: End(name, None, node_type, node_id) for source_id, name, node_type, node_id in rows}

    @cached_property
    def _subjects(self) -> dict[str, End]:
        """Of namesakes such as "Mercury (planet)", the key is that of the whole title."""
        is_parted = pl.col("to_key").n_unique().over("node_key") > 1
        subjects = self._facts.filter(IS_SUBJECT).sort("source_id", "ordinal", descending=True)
        key = pl.when(is_parted).then("to_key").otherwise("node_key")
        rows = subjects.select("source_id", "name", key, "node_type", "node_id").iter_rows()
        return {source_id: End(split_qualifier(name)[0], *rest) for source_id, name, *rest in rows}

    @cached_property
    def _titled(self) -> dict[str, list[End]]:
        return _by_slug(end for source_id, end in self._documents.items() if not source_id.startswith("@"))

    @cached_property
    def _stated(self) -> dict[str, list[End]]:
        """The nodes whose ids their sources state, but for documents and tags."""
        apart = [self._domain.document.name, *(self._domain.tagging or ())[:1]]
        stated = self._facts.filter(pl.col("node_id").is_not_null(), ~pl.col("node_type").is_in(apart), kind="node")
        rows = stated.group_by("node_id").agg(pl.min("name", "node_type")).iter_rows()
        return _by_slug(End(name, None, node_type, node_id) for node_id, name, node_type in rows)


def _by_slug(ends: Iterator[End]) -> dict[str, list[End]]:
    found = defaultdict(list)
    for end in ends:
        found[slug(end.name)].append(end)
    return found


def _mention(link: Row, end: End, type_confidence: float, standing: Standing) -> Row:
    names = {"name": end.name, "full_name": end.name, "node_key": end.key, "node_type": end.type}
    rest = {"type_confidence": type_confidence, "standing": standing.value, "edge_type": MENTIONS}
    return link | {"kind": "node"} | names | rest


def _edge(link: Row, edge_type: str, start: End, end: End) -> Row:
    starts = {"node_key": start.key, "node_type": start.type, "node_id": start.id}
    return (
        link
        | {"kind": "edge", "edge_type": edge_type, "to_key": end.key, "to_type": end.type, "to_id": end.id}
        | starts
    )
