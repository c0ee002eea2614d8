"""Ties the relation head's edges to a chunk's names, which the rules may have mended or dropped since it read them."""

from collections.abc import Sequence
from dataclasses import replace

from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.names import overlap
from brain_pipeline.extraction.subject import Subject
from brain_pipeline.schema.documents import Chunk, Range
from brain_pipeline.schema.facts import EdgeFact, Facts, NodeFact, Standing

HEAD_MODEL, HEAD_LANGUAGE = "dslim/bert-base-NER", "en"
SURE_TYPE = 0.9
TYPE_VOTE = 0.8
"""How much of an edge's confidence goes into its vote for the type of an end."""


def is_head_fitted_to(model: str, language: str) -> bool:
    return (model, language.partition("-")[0]) == (HEAD_MODEL, HEAD_LANGUAGE)


def tied_edges(
    edges: Sequence[EdgeFact], chunk: Chunk, names: Sequence[NodeFact], subject: Subject, domain: Domain
) -> Facts:
    """The edges whose ends are both still names, one for each sentence, with what they show about those names."""

    def name_at(span: Range | None) -> NodeFact | None:
        if span:
            return next((name for name in names if overlap(name.span, span)), None)
        return replace(about, via=None) if subject.exists and (about := subject.fact()) else None

    facts, seen = Facts(), set()
    for edge in edges:
        if not edge.ends:  # Its ends are given by name.
            facts.edges.append(edge)
            continue
        start, end = map(name_at, edge.ends)
        if start and end and edge.quote and edge.type in domain.head_relations.keys() & domain.edges.keys():
            key = (edge.type, frozenset((start.name, end.name)), chunk.sentence_at(edge.quote[1] - 1))
            if key not in seen:
                seen.add(key)
                spec, likely = domain.edges[edge.type], domain.head_relations[edge.type]
                start = _as_end(start, likely[0], spec.from_types, edge.confidence, domain)
                end = _as_end(end, likely[1], spec.to_types, edge.confidence, domain)
                facts.nodes += (start, end)
                facts.edges.append(replace(edge, start=start.ref, end=end.ref))
    return facts


def _as_end(name: NodeFact, likely: str | None, allowed: Sequence[str], confidence: float, domain: Domain) -> NodeFact:
    """Taking part in a relation shows that a phrase is a name, and suggests a type for one that has none that fits."""
    name = replace(name, standing=Standing.NAME, aliases=[], role=None, scope=None)
    is_untyped = name.type == domain.type_of("thing") or (name.type not in allowed and name.type_confidence < SURE_TYPE)
    if likely and is_untyped:
        return replace(name, type=likely, type_confidence=round(TYPE_VOTE * confidence, 3))
    return name
