"""The facts that graph records state, in any domain, and a check of records before they are stored."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from brain_pipeline.domains.spec import COMMON_NODES, Domain
from brain_pipeline.extraction.validation import validate
from brain_pipeline.schema.documents import Chunk, Document, Range
from brain_pipeline.schema.facts import EdgeFact, Facts, NodeFact, Ref, Reject
from brain_pipeline.schema.records import FORMAT, EdgeRecord, NodeRecord, Record, parse_record


class RecordFault(NamedTuple):
    line: int
    """The record's position, from 1."""
    reason: str


def record_facts(document: Document, chunk: Chunk, domain: Domain) -> Facts | None:
    """All the facts of a chunk of graph records, or None for any other chunk."""
    if document.format != FORMAT:
        return None
    facts = Facts()
    for span, values in chunk.records():
        _add(facts, parse_record(values), span, domain)
    return facts


def check_records(
    values: Iterable[object], domain: Domain, type_of: Callable[[str], str | None] = lambda node_id: None
) -> list[RecordFault]:
    """What a compile would refuse of these records. `type_of` gives the type of a node that the graph has already."""
    records: dict[int, Record] = {}
    faults = []
    for line, value in enumerate(values, start=1):
        try:
            records[line] = parse_record(value)
        except ValueError as error:
            faults.append(RecordFault(line, str(error)))
    types: dict[str, str] = {}
    for record in records.values():
        if isinstance(record, NodeRecord) and record.id not in types:
            types[record.id] = type_of(record.id) or record.type
    for line, record in records.items():
        ends = (record.start, record.end) if isinstance(record, EdgeRecord) else (record.id,)
        known = {end: found for end in ends if (found := types.get(end) or type_of(end))}
        faults += (RecordFault(line, reason) for reason in _reasons(record, known, domain))
    return sorted(faults)


def _add(facts: Facts, record: Record, span: Range | None, domain: Domain) -> None:
    if isinstance(record, EdgeRecord):
        facts.edges.append(EdgeFact(record.type, Ref(id=record.start), Ref(id=record.end), span, record.stated))
    elif record.type in _types_of_sources(domain):
        facts.rejects.append(Reject("reserved_type", record.to_json()))
    else:
        # No edge from the file: it would put every two of its nodes within two hops of each other.
        node = NodeFact(record.name, record.type, span, id=record.id, properties=record.stated, via=None)
        node.aliases = record.aliases
        facts.nodes.append(node)


def _types_of_sources(domain: Domain) -> set[str]:
    return {spec.name for spec in (domain.document, *COMMON_NODES)}


def _reasons(record: Record, types: Mapping[str, str], domain: Domain) -> Iterator[str]:
    is_node = isinstance(record, NodeRecord)
    allowed = [name for name in domain.nodes if name not in _types_of_sources(domain)] if is_node else [*domain.edges]
    if record.type not in allowed:
        kind = "node" if is_node else "edge"
        yield f"{record.type} is no {kind} type that a record may have in {domain.name}. Allowed: {', '.join(allowed)}"
        return
    _add(facts := Facts(), record, None, domain)
    for reason, payload in validate(facts, domain).rejects:
        fault = "is not declared" if reason == "unknown_property" else "has the wrong type"
        yield f"the property {payload['property']} of {record.type} {fault}"
    if isinstance(record, NodeRecord):
        if types[record.id] != record.type:
            yield f"{record.id} is a {types[record.id]} already"
    elif missing := [end for end in (record.start, record.end) if end not in types]:
        yield f"there is no node {' or '.join(missing)}; send its record too"
    elif not domain.edges[record.type].allows(types[record.start], types[record.end]):
        yield f"{record.type} cannot lead from a {types[record.start]} to a {types[record.end]}"
