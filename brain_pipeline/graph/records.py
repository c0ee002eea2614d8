"""Validates nodes and edges sent through the API, and stores them in the journal as a source of graph records."""

import json
from collections.abc import Sequence

import polars as pl

from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.records import check_records
from brain_pipeline.journal.store import Journal
from brain_pipeline.schema.events import RejectedLine
from brain_pipeline.schema.records import ENDING, NodeRecord, parse_record, record_lines
from brain_pipeline.schema.server import GraphWritten, RecordsRefused
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.sources.generated import JOURNAL_KIND, changed_sources, write_source

ORIGIN = "graph"


def write_records(
    journal: Journal, domain: Domain, snapshot: Snapshot | None, records: Sequence[object], ref: str | None
) -> GraphWritten:
    if not records and not ref:
        raise UsageError("there are no records to write. Give some, or the ref of a batch to withdraw.")
    known = _node_types(journal, snapshot, replaced=f"@{ORIGIN}/{_path(ref)}" if ref else None)
    if faults := check_records(records, domain, known.get):
        raise RecordsRefused([RejectedLine(line=line, reason=reason) for line, reason in faults])
    text = record_lines(records) or None
    path = _path(ref) if ref else f"batch-{digest(text)[:16]}{ENDING}"
    latest = "select json_extract(payload, '$.text') from entries where kind = ? and ref = ? order by seq desc limit 1"
    with journal.writing() as connection:
        (stored,) = connection.execute(latest, (JOURNAL_KIND, f"{ORIGIN}/{path}")).fetchone() or (None,)
        if stored != text:
            write_source(connection, ORIGIN, path, text)
    nodes = sum(isinstance(parse_record(record), NodeRecord) for record in records)
    return GraphWritten(source_id=f"@{ORIGIN}/{path}", nodes=nodes, edges=len(records) - nodes, changed=stored != text)


def _path(ref: str) -> str:
    return f"{slug(ref)[:60]}-{digest(ref)[:8]}{ENDING}"


def _node_types(journal: Journal, snapshot: Snapshot | None, replaced: str | None) -> dict[str, str]:
    """The nodes that the next compile will have besides this batch, so that edges can be sent after their ends."""
    changed = changed_sources(journal, snapshot.manifest.journal_seq if snapshot else 0)
    changed |= {replaced: None} if replaced else {}
    types: dict[str, str] = {}
    if snapshot:
        nodes = snapshot.tables["nodes"].select("canonical_id", "node_type")
        if changed:
            lasting = snapshot.tables["evidence"].filter(~pl.col("source_id").is_in(list(changed)))
            nodes = nodes.join(lasting, left_on="canonical_id", right_on="subject_id", how="semi")
        types = dict(nodes.iter_rows())
    texts = [source.content for source in changed.values() if source and source.origin == ORIGIN]
    records = (json.loads(line) for text in texts for line in text.split(b"\n") if line)
    return types | {record["id"]: record["type"] for record in records if "id" in record}
