"""Facts that a document's structure states outright: its own node, its tags and its links."""

from collections.abc import Iterator
from typing import Any

from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain
from brain_pipeline.schema.documents import Chunk, Document, Range
from brain_pipeline.schema.facts import NodeFact
from brain_pipeline.sources.parsers.markdown_inline import WIKILINK, link_target


def document_node(document: Document, domain: Domain) -> NodeFact:
    spec, node_id = domain.node_of(document)
    own = {"path": document.path, "format": document.format}
    dated = {"date": document.stated_on.isoformat()} if document.stated_on else {}
    properties = document.properties | own | dated if spec.open else {}
    return NodeFact(document.title, spec.name, id=node_id, aliases=document.aliases, properties=properties, via=None)


def tag_nodes(document: Document, chunk: Chunk | None, domain: Domain) -> Iterator[NodeFact]:
    """The tags in a chunk, or with None those of the frontmatter."""
    if not domain.tagging:
        return
    node_type, edge_type = domain.tagging
    tags: list[tuple[str, Range | None]] = [(tag, None) for tag in document.tags]
    if chunk:
        tags = [(mark.target, mark[1:3]) for mark in chunk.marks if mark.kind == "tag" and mark.target]
    for tag, span in tags:
        node_id = domain.nodes[node_type].id_format.replace("{slug}", slug(tag))
        yield NodeFact(tag, node_type, span, id=node_id, via=edge_type)


def link_targets(document: Document, chunk: Chunk | None) -> Iterator[tuple[str, Range | None]]:
    """The links and embeds in a chunk, or with None those in the frontmatter's properties."""
    if chunk:
        yield from ((mark.target, mark[1:3]) for mark in chunk.marks if mark.kind in ("link", "embed") and mark.target)
    else:
        yield from ((target, None) for target in property_links(document.properties))


def property_links(value: Any) -> Iterator[str]:
    """As in Obsidian, a property is a link only when its whole value is one."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from property_links(item)
    elif isinstance(value, str) and (found := WIKILINK.fullmatch(value.strip())) and (target := link_target(found[2])):
        yield target
