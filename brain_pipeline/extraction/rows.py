"""Turns documents into rows of `extractions` and `rejects`. It runs in worker processes, so it keeps no state."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.agenda import AgendaItem, agenda_items
from brain_pipeline.extraction.coreference import Entities
from brain_pipeline.extraction.document import FactBatch, gather_facts
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.extraction.outline import outline
from brain_pipeline.extraction.recipes import Result, Results
from brain_pipeline.extraction.structure import link_targets
from brain_pipeline.schema.documents import Chunk, Document, Range
from brain_pipeline.schema.facts import ABOUT, AGENDA_ITEM, STATEMENTS, EdgeFact, NodeFact, Ref, Reject, Standing

Row = dict[str, Any]
Job = tuple[Sequence[Document], Results]
"""Some documents, and the model results for their chunks by text key."""


@dataclass
class ExtractionRows:
    extractions: list[Row] = field(default_factory=list)
    rejects: list[Row] = field(default_factory=list)
    node_ids: dict[str, str] = field(default_factory=dict)
    """The node that stands for each source."""


@dataclass(frozen=True)
class RowMaker:
    domain: Domain
    run_id: str
    at: datetime

    def extract(self, job: Job) -> ExtractionRows:
        documents, results = job
        extracted = ExtractionRows()
        for document in documents:
            self._add(document, gather_facts(document, results, self.domain), extracted)
        return extracted

    def _add(self, document: Document, found: list[FactBatch], extracted: ExtractionRows) -> None:
        names = [node for each in found for node in each.facts.nodes if node.id is None]
        entities = Entities(names, self.domain, lexicon_for(document.language))
        extracted.node_ids[document.source_id] = self.domain.node_of(document)[1]
        ordinal = 0
        for each in found:
            place = {"source_id": document.source_id, "chunk_id": each.chunk and each.chunk.chunk_id}
            common, rejects = place | self._provenance(each.result), list(each.facts.rejects)
            rows = [row for node in each.facts.nodes for row in _node_rows(node, each.chunk, entities, document)]
            rows += (row for edge in each.facts.edges for row in _edge_rows(edge, each.chunk, entities, rejects))
            if each.facts.statements is not None:
                listed = [statement._asdict() for statement in each.facts.statements]
                rows.append({"kind": STATEMENTS, "properties": _json({STATEMENTS: listed}), "confidence": 1.0})
            if each.result is None:
                links = link_targets(document, each.chunk)
                rows += ({"kind": "link", "name": to, "confidence": 1.0, **_quote(each.chunk, at)} for to, at in links)
            for row in rows:
                extracted.extractions.append(row | common | {"ordinal": ordinal})
                ordinal += 1
            distinct = dict.fromkeys((reason, json.dumps(payload, sort_keys=True)) for reason, payload in rejects)
            extracted.rejects += (common | {"stage": "extraction", "reason": r, "payload": p} for r, p in distinct)
        if self.domain.tagging and document.origin == "file":
            origin = {"source_id": document.source_id} | self._provenance(None)
            for number, item in enumerate(agenda_items(outline(document.chunks)), ordinal):
                extracted.extractions.append(_item_row(item) | origin | {"ordinal": number})

    def _provenance(self, result: Result | None) -> Row:
        if result is None:
            return {"model_id": "rules", "run_id": self.run_id, "extracted_at": self.at}
        return {
            "model_id": result.model_id,
            "prompt_version": result.prompt_version,
            "run_id": result.run_id,
            "extracted_at": datetime.fromisoformat(result.extracted_at),
        }


def _node_rows(node: NodeFact, chunk: Chunk | None, entities: Entities, document: Document) -> Iterator[Row]:
    name = " ".join(node.name.split())
    identity: Row = {"node_id": node.id, "node_type": node.type, "full_name": name, "type_confidence": 1.0}
    if node.id is None and (entity := entities.of(node.name, node.type)):
        identity = {
            "node_key": entity.key,
            "node_type": entity.type,
            "full_name": " ".join(entity.full_name.split()),
            "type_confidence": entity.type_confidence,
        }
    identity["confidence"] = node.confidence
    yield identity | {
        "kind": "node",
        "name": name,
        "standing": str(node.standing),
        "edge_type": node.via,
        "to_key": slug(document.title) if node.via == ABOUT and chunk is None else None,
        "properties": _json(node.properties),
        "name_start": node.span and node.span[0],
        "name_end": node.span and node.span[1],
        "role": node.role and str(node.role),
        "scope_start": node.scope and node.scope[0],
        "scope_end": node.scope and node.scope[1],
        **_quote(chunk, node.quote or node.span),
    }
    for alias in node.aliases:
        yield identity | {"kind": "alias", "name": alias, "to_key": slug(alias), **_quote(chunk, node.span)}


def _item_row(item: AgendaItem) -> Row:
    return {
        "kind": AGENDA_ITEM,
        "chunk_id": item.chunk.chunk_id,
        "name": item.title,
        "to_key": item.ticket,
        "standing": str(Standing.NAME if item.is_heading else Standing.LIKELY),
        **dict(zip(("name_start", "name_end"), item.head or (), strict=False)),
        **dict(zip(("scope_start", "scope_end"), item.scope, strict=True)),
        "confidence": 1.0,
    }


def _edge_rows(edge: EdgeFact, chunk: Chunk | None, entities: Entities, rejects: list[Reject]) -> Iterator[Row]:
    start, end = _resolve(edge.start, entities), _resolve(edge.end, entities)
    if start is None or end is None:
        rejects.append(Reject("unknown_endpoint", asdict(edge)))
    elif start != end:
        yield {
            "kind": "edge",
            "edge_type": edge.type,
            **dict(zip(("node_key", "node_type", "node_id"), start, strict=True)),
            **dict(zip(("to_key", "to_type", "to_id"), end, strict=True)),
            "properties": _json(edge.properties),
            "confidence": edge.confidence,
            **_quote(chunk, edge.quote),
        }


def _resolve(end: Ref, entities: Entities) -> tuple[str | None, str | None, str | None] | None:
    """An end's key, type and id."""
    if end.id:
        return None, None, end.id
    entity = entities.of(end.name, end.type) if end.name else None
    return entity and (entity.key, entity.type, None)


def _quote(chunk: Chunk | None, span: Range | None) -> Row:
    """A fact that stands only in the title has no chunk, although a chunk's result holds it."""
    if chunk is None or span is None:
        return {}
    start, end = chunk.widen(*span)
    return {"char_start": start, "char_end": end}


def _json(properties: Mapping[str, Any]) -> str | None:
    return json.dumps(properties, ensure_ascii=False, sort_keys=True) if properties else None
