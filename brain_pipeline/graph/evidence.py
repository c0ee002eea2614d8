"""The quotes behind nodes and edges, read from a snapshot's files."""

from collections import defaultdict
from collections.abc import Sequence

from brain_pipeline.graph.connection import connect, rows_of, select_from
from brain_pipeline.linking.assemble import EDGE_ID_SEPARATOR
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.schema.traversal import PathEdge, Quote
from brain_pipeline.snapshot import Snapshot

QUOTES_PER_EDGE = 3

_QUOTES = """
    select subject_id, source_id, path, chunk_id, locator, quote, confidence,
        coalesce(chunks.stated_on, sources.stated_on) as stated_on
    from evidence join sources using (source_id) left join chunks using (source_id, chunk_id)
    where subject_id in $subjects
    order by quote is null, confidence desc, source_id, ordinal, char_start, char_end
"""


def quotes_for(snapshot: Snapshot, subjects: Sequence[str]) -> dict[str, list[Quote]]:
    """Each subject's evidence: quotes before metadata, and the surest first."""
    quotes = defaultdict(list)
    tables = (f"{n} as ({select_from(TABLES[n], snapshot.files(n))})" for n in ("evidence", "sources", "chunks"))
    with connect() as connection:
        for row in rows_of(connection.sql(f"with {', '.join(tables)} {_QUOTES}", params={"subjects": list(subjects)})):
            if row["source_id"] not in snapshot.forgotten:
                quotes[row["subject_id"]].append(Quote(**row))
    return quotes


def cited_edges(snapshot: Snapshot, node_ids: Sequence[str], edge_ids: Sequence[str]) -> list[PathEdge]:
    """The edges of a path, each with its evidence."""
    quotes, edges = quotes_for(snapshot, edge_ids) if edge_ids else {}, []
    for edge_id, near, far in zip(edge_ids, node_ids, node_ids[1:], strict=False):
        # A document's id may hold the separator, so the id is taken apart by its known ends.
        forward = edge_id.startswith(near + EDGE_ID_SEPARATOR) and edge_id.endswith(EDGE_ID_SEPARATOR + far)
        start, end = (near, far) if forward else (far, near)
        edges.append(
            PathEdge(
                edge_id=edge_id,
                type=edge_id.removeprefix(start + EDGE_ID_SEPARATOR).removesuffix(EDGE_ID_SEPARATOR + end),
                from_node=start,
                to_node=end,
                evidence_total=len(quotes[edge_id]),
                evidence=quotes[edge_id][:QUOTES_PER_EDGE],
            )
        )
    return edges
