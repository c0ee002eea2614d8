"""The rule that turns a statement's records into facts, and a lint check."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from brain_pipeline.plugins import Chunk, Document, EdgeFact, NodeFact, Problem, slug

if TYPE_CHECKING:
    import polars as pl


def transactions(document: Document, chunk: Chunk, names: Sequence[NodeFact]) -> Iterator[NodeFact | EdgeFact]:
    if document.format != "csv":
        return
    for span, record in chunk.records():
        stated = record["properties"]
        name = f"{stated['date']} {record['vendor']} {stated['amount']}"
        transaction = NodeFact(name, "Transaction", span, id=record["id"], properties=stated)
        yield transaction
        for edge_type, node_type, label in (
            ("PAID_TO" if stated["amount"].startswith("-") else "RECEIVED_FROM", "Vendor", record["vendor"]),
            ("CATEGORIZED_AS", "Category", record["category"]),
            ("AFFECTS_TAX", "TaxYear", record["tax_year"]),
        ):
            if label:
                yield (end := NodeFact(label, node_type, span, id=f"{node_type.lower()}:{slug(label)}"))
                yield EdgeFact(edge_type, transaction.ref, end.ref, span)


def repeated_charges(tables: Mapping[str, "pl.DataFrame"]) -> Iterator[Problem]:
    """Equal payments on one day are kept as two, and may be a mistake of the vendor's."""
    paid = tables["nodes"].filter(node_type="Transaction")
    repeated = paid.filter(paid["properties"].is_duplicated())
    cited = repeated.join(tables["evidence"], left_on="canonical_id", right_on="subject_id")
    for name, stated, ids, sources in cited.group_by("name", "properties").agg("canonical_id", "source_id").iter_rows():
        if json.loads(stated)["amount"].startswith("-"):
            message = f"{name} was charged {len(set(ids))} times. If you bought once, ask for the rest back."
            yield Problem("repeated_charge", "info", message, sorted(set(sources)), min(ids))
