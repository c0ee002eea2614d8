"""Edges that a note's inline fields state: `works_for:: [[Mill]]` in the note `Ada` says whom Ada works for."""

import re
from collections.abc import Iterator

from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain, EdgeSpec, NameKind
from brain_pipeline.schema.documents import FIELD, Chunk, Range, Span
from brain_pipeline.schema.facts import ASSERTED, EdgeFact, Facts, NodeFact

LIKELY = 0.3
"""The confidence in a node's type where the edge allows several, which any other evidence outweighs."""

_PLAIN_NAME = re.compile(r"[^\W\d_][^,;:()\n]{0,60}")


def field_facts(subject: str, chunk: Chunk, domain: Domain) -> Facts:
    """A field counts if its name is that of an edge type, or of its inverse, such as `founded by`."""
    facts = Facts()
    for mark in chunk.marks:
        if mark.kind == FIELD and (found := _edge_named(mark.target or "", domain)) and _is_the_notes(mark, chunk):
            spec, is_inverse = found
            for name, span in _values(mark, chunk):
                ends: list[tuple[str, Range | None]] = [(subject, None), (name, span)]
                first, second = reversed(ends) if is_inverse else ends
                start = _node(*first, spec.from_types, "person", domain)
                end = _node(*second, spec.to_types, "organization", domain)
                if start and end:
                    facts.nodes += (start, end)
                    facts.edges.append(EdgeFact(spec.name, start.ref, end.ref, span))
    return facts


def _edge_named(name: str, domain: Domain) -> tuple[EdgeSpec, bool] | None:
    for is_inverse in (False, True):
        for spec in domain.edges.values():
            if slug(name.replace("_", " ")) == slug(spec.label(outgoing=not is_inverse)):
                return spec, is_inverse
    return None


def _is_the_notes(mark: Span, chunk: Chunk) -> bool:
    """A field in a row, or inside a list item's words, is about that row or item."""
    sentence = chunk.sentence_at(mark.char_start)
    return sentence.kind == "prose" or (
        sentence.kind == "item" and chunk.text.startswith(mark.target or "", sentence.char_start)
    )


def _values(mark: Span, chunk: Chunk) -> Iterator[tuple[str, Range]]:
    """The notes that it links, or else its whole value if that looks like one name."""
    links = [each for each in chunk.marks if each.kind == "link" and mark.char_start <= each.char_start < mark.char_end]
    for link in links:
        yield (link.target or "").rpartition("/")[2].removesuffix(".md"), (link.char_start, link.char_end)
    value = chunk.text[mark.char_start : mark.char_end]
    if not links and _PLAIN_NAME.fullmatch(value) and not value[0].islower():
        yield value, (mark.char_start, mark.char_end)


def _node(name: str, span: Range | None, allowed: tuple[str, ...], usual: NameKind, domain: Domain) -> NodeFact | None:
    """`usual` is the kind of name to assume where the edge allows several types."""
    preferred = domain.type_of(usual)
    node_type = preferred if preferred in allowed else allowed[0] if allowed else domain.type_of("thing")
    confidence = ASSERTED if len(allowed) == 1 else LIKELY if allowed else 0
    return NodeFact(name, node_type, span, type_confidence=confidence) if node_type else None
