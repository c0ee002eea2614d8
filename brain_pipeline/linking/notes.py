"""Ties what a person wrote on a wiki page to that page's node, by its id and not by the look of its title."""

import json
import re
from collections import defaultdict
from functools import cached_property
from typing import Any

import polars as pl

from brain_pipeline.core.names import slug, split_qualifier
from brain_pipeline.domains.spec import COMMON_NODES, Domain
from brain_pipeline.linking.keys import IS_SUBJECT
from brain_pipeline.schema.facts import ABOUT, ASSERTED
from brain_pipeline.schema.human import HUMAN, PAGE_OF, PAGE_TYPE

IS_NOTE_SUBJECT = (
    pl.col("source_id").str.starts_with(f"@{HUMAN}/")
    & pl.col("node_id").is_not_null()
    & (IS_SUBJECT | (pl.col("kind") == "alias"))
)
"""Of a fact: it names the node whose page holds the notes."""
IS_PAGE_NOTE = (pl.col("origin") == HUMAN) & pl.col("properties").str.contains(f'"{PAGE_OF}":', literal=True)
"""Of a source: it holds the notes on a generated page, and is no page of a person's own."""
TYPE_CONFIDENCE = 0.6

_SUFFIXED = re.compile(r" \([0-9a-f]{8}\)\.md$")
"""The page of a document that shared its title with another."""


def with_notes(facts: pl.DataFrame, sources: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    notes = sources.filter(IS_PAGE_NOTE).rows_by_key("source_id", named=True, unique=True)
    if not notes:
        return facts
    is_note, documents = pl.col("source_id").is_in(list(notes)), _Documents(sources)
    by_source = facts.filter(is_note, ~IS_SUBJECT).partition_by("source_id", as_dict=True)
    rows = [
        row
        for (source_id,), own in by_source.items()
        for row in _tied(own.sort("ordinal").to_dicts(), notes[source_id], documents, domain)
    ]
    return pl.concat([facts.filter(~is_note), pl.DataFrame(rows, schema=facts.schema)])


class _Documents:
    def __init__(self, sources: pl.DataFrame) -> None:
        self._sources, self.ids = sources, set(sources["canonical_id"])

    def of_page(self, node_id: str, note: dict[str, Any]) -> str:
        """The document whose page holds a note, or "". One that has moved has a new id, and its old title and page."""
        if node_id in self.ids:
            return node_id
        heirs = self._by_title.get(slug(note["title"]), set())
        return next(iter(heirs)) if len(heirs) == 1 and not _SUFFIXED.search(note["path"]) else ""

    @cached_property
    def _by_title(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        files = self._sources.filter(origin="file").drop_nulls("canonical_id")
        for title, node_id in files.select("title", "canonical_id").iter_rows():
            found[slug(title)].add(node_id)
        return found


def _tied(rows: list[dict[str, Any]], note: dict[str, Any], documents: _Documents, domain: Domain) -> list[Any]:
    properties = json.loads(note["properties"])
    node_id, spec = str(properties[PAGE_OF]), domain.nodes.get(str(properties.get(PAGE_TYPE)))
    own, rest = rows[0], [row for row in rows[1:] if row["kind"] != "alias" or row["chunk_id"]]
    # Notes keep a person or a place in the graph after its sources have gone, but not a document.
    if spec == domain.document:
        node_id = documents.of_page(node_id, note)
    if not spec or not node_id or (spec in COMMON_NODES and node_id not in documents.ids):
        return [own, *rest]
    subject = own | {"node_id": node_id, "node_type": spec.name, "properties": None}
    aliases = [subject | {"kind": "alias", "name": alias, "to_key": slug(alias)} for alias in note["aliases"]]
    if spec.name in domain.name_types.values():
        key, typed = slug(split_qualifier(note["title"])[0]), {"node_type": spec.name}
        for row in rest:
            if row["node_key"] == key:
                row |= typed | ({} if row["type_confidence"] == ASSERTED else {"type_confidence": TYPE_CONFIDENCE})
            if row["kind"] == "edge" and row["to_key"] == key:
                row["to_type"] = spec.name
        # Under the node's key, an alias also draws in the sources that use it.
        by_key = {"node_id": None, "node_key": node_id.partition(":")[2], "type_confidence": 0.0}
        aliases += [alias | by_key for alias in aliases]
    return [own, subject | {"edge_type": ABOUT}, *aliases, *rest]
