"""How the rows of `statements` are laid out in Neo4j: a node each, with relationships to the nodes that it names."""

import polars as pl

from brain_pipeline.lake.tables import Frames

LABEL = "BrainStatement"
"""They are no `BrainNode`s, so counts and walks of the graph are the same on both backends."""
BETWEEN_STATEMENTS = frozenset({"CLOSED_BY", "REPEATS"})
"""Every other relationship ends at a `BrainNode`."""

_ENDS = {
    "STATED_IN": "document_id",
    "HAS_TOPIC": "topic_id",
    "SAID_BY": "speaker_id",
    "ASSIGNED_TO": "owner_id",
    "CLOSED_IN": "closed_document_id",
    "CLOSED_BY": "closed_by",
    "REPEATS": "thread_id",
}


def statement_graph(tables: Frames, *only: pl.Expr) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The nodes of the statements that meet these conditions, and the edges that leave them."""
    statements = tables["statements"]
    documents = tables["sources"].select("source_id", "path", document_id="canonical_id")
    closing = documents.select(closed_source_id="source_id", closed_document_id="document_id")
    rows = (
        statements.filter(True, *only).join(documents, on="source_id").join(closing, on="closed_source_id", how="left")
    )
    nodes = rows.drop("statement_id", "document_id", "closed_document_id").with_columns(
        canonical_id=rows["statement_id"], node_type="Brain" + pl.col("kind").str.to_titlecase()
    )
    edges = pl.concat(
        rows.select(from_node="statement_id", edge_type=pl.lit(kind), to_node=column) for kind, column in _ENDS.items()
    )
    # A report or a person's correction also closes a statement, and is none itself.
    end = pl.col("to_node")
    has_end = (
        pl.when(pl.col("edge_type").is_in(BETWEEN_STATEMENTS))
        .then(end.is_in(statements["statement_id"].implode()) & (end != pl.col("from_node")))
        .otherwise(end.is_not_null())
    )
    return nodes, edges.filter(has_end)
