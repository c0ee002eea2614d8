"""Nodes and edges from outside. Each batch is checked, and kept in the journal as a source of graph records."""

import json
from collections.abc import Callable, Sequence

from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.records import check_records
from brain_pipeline.journal.store import Journal
from brain_pipeline.schema.events import RejectedLine
from brain_pipeline.schema.records import ENDING, NodeRecord, parse_record, record_lines
from brain_pipeline.schema.serving import GraphWritten, RecordsRefused
from brain_pipeline.sources.generated import JOURNAL_KIND, changed_sources, write_source

ORIGIN = "graph"

TypeOf = Callable[[str], str | None]


def write_records(
    journal: Journal, domain: Domain, records: Sequence[object], ref: str | None, compiled_seq: int, compiled: TypeOf
) -> GraphWritten:
    """`compiled` gives the type of a node in the snapshot, which knows the journal up to `compiled_seq`."""
    if not records and not ref:
        raise UsageError("there are no records to write. Give some, or the ref of a batch to withdraw.")
    waiting = _waiting_types(journal, compiled_seq, without=_path(ref) if ref else None)
    if faults := check_records(records, domain, lambda node_id: waiting.get(node_id) or compiled(node_id)):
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


def _waiting_types(journal: Journal, compiled_seq: int, without: str | None) -> dict[str, str]:
    """The nodes of earlier batches that no compile has read, so that a builder can send edges after their ends."""
    sources = [source for source in changed_sources(journal, compiled_seq).values() if source]
    texts = [source.text for source in sources if source.path.endswith(ENDING) and source.path != without]
    records = (json.loads(line) for text in texts for line in text.split("\n") if line)
    return {record["id"]: record["type"] for record in records if "id" in record}
