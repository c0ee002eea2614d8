"""Gathers one document's facts: those of its structure, of the rules, of the domain's hooks and of a model."""

from dataclasses import dataclass

from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.bodies import Bodies
from brain_pipeline.extraction.fields import field_facts
from brain_pipeline.extraction.lexicon import Lexicon, lexicon_for
from brain_pipeline.extraction.names import (
    names_in_title,
    note_acronyms,
    overlap,
    reconcile,
    rule_names,
)
from brain_pipeline.extraction.people import is_only_a_label, people_in_layout, with_people
from brain_pipeline.extraction.phrases import readable_text
from brain_pipeline.extraction.recipes import Result, Results
from brain_pipeline.extraction.records import record_facts
from brain_pipeline.extraction.relations import is_head_fitted_to, tied_edges
from brain_pipeline.extraction.structure import document_node, tag_nodes
from brain_pipeline.extraction.subject import Subject
from brain_pipeline.extraction.validation import validate
from brain_pipeline.schema.documents import Chunk, Document
from brain_pipeline.schema.facts import Facts


@dataclass(frozen=True)
class FactBatch:
    """Facts from one place and one extractor."""

    facts: Facts
    chunk: Chunk | None
    """None for the document's name and metadata."""
    result: Result | None = None
    """None for the rules."""


def gather_facts(document: Document, results: Results, domain: Domain) -> list[FactBatch]:
    """The document's own node is the first fact."""
    lexicon = lexicon_for(document.language)
    subject = Subject(document, domain, lexicon)
    own = Facts([document_node(document, domain), *tag_nodes(document, None, domain)])
    own.nodes += names_in_title(document, domain, lexicon)
    people = people_in_layout(document, domain, lexicon)
    own.nodes += people[None].nodes
    own.edges += people[None].edges
    found = [FactBatch(own, None)]
    bodies = Bodies(
        document, (edge.start.name or "" for each in people.values() for edge in each.edges), domain, lexicon
    )
    for chunk in document.chunks:
        batches = _chunk_facts(document, chunk, results, people[chunk.chunk_id], subject, domain, lexicon)
        held = bodies.facts(chunk, [name for each in batches for name in each.facts.nodes])
        batches[0].facts.nodes += held.nodes
        batches[0].facts.edges += held.edges
        found += batches
        if subject.exists and (stated := field_facts(subject.name, chunk, domain)).edges:
            found.append(FactBatch(stated, chunk))
    if subject.exists and (about := subject.fact()):
        own.nodes.append(about)
    return [FactBatch(validate(each.facts, domain), each.chunk, each.result) for each in found]


def _chunk_facts(
    document: Document,
    chunk: Chunk,
    results: Results,
    people: Facts,
    subject: Subject,
    domain: Domain,
    lexicon: Lexicon,
) -> list[FactBatch]:
    if stated := record_facts(document, chunk, domain):
        return [FactBatch(stated, chunk)]
    text, result = readable_text(chunk), results.get(chunk.text_key)
    names = list(rule_names(chunk, text, domain, document.language, lexicon))
    by_rule, by_model = reconcile(names, result.facts.nodes, chunk, text, domain, lexicon) if result else (names, [])
    names, from_model = [*by_model, *by_rule], set(map(id, by_model))
    names = with_people(names, people.nodes, chunk, text, domain, lexicon)
    if subject.exists:
        names = subject.mark(chunk, text, names)
    names.sort(key=lambda name: name.span or (0, 0))
    note_acronyms(names, text)

    worded = (name for name in reversed(names) if not is_only_a_label(name))
    once_each = list({name.span: name for name in worded}.values())[::-1]
    has_llm = result.is_llm if result else chunk.text_key in results
    has_head = bool(result and is_head_fitted_to(result.model_id, document.language))
    rules = domain.apply_rules(document, chunk, once_each, has_llm=has_llm, has_head=has_head)
    settled = {node.span for node in rules.nodes if node.id and node.span}
    names = [name for name in names if not any(overlap(name.span, span) for span in settled)]
    rules.nodes[:0] = [*(name for name in names if id(name) not in from_model), *tag_nodes(document, chunk, domain)]
    rules.edges += people.edges
    if not result:
        return [FactBatch(rules, chunk)]
    model = Facts([name for name in names if id(name) in from_model], rejects=result.facts.rejects)
    model.statements = result.facts.statements
    if any(edge.ends for edge in result.facts.edges):
        tied = tied_edges(result.facts.edges, chunk, names, subject, domain)
        model.nodes, model.edges = model.nodes + tied.nodes, tied.edges
    else:
        model.edges = result.facts.edges
    batches = [FactBatch(rules, chunk), FactBatch(model, chunk, result)]
    if local := result.local:
        batches.append(FactBatch(tied_edges(local.facts.edges, chunk, names, subject, domain), chunk, local))
    return batches
