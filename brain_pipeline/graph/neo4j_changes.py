"""What the delta between two snapshots means for Neo4j, whose relationships and statements join several tables."""

import polars as pl

from brain_pipeline.graph.neo4j_statements import statement_graph
from brain_pipeline.lake.delta import ChangedRows, Delta, changed_rows
from brain_pipeline.lake.tables import Frames
from brain_pipeline.periods.summary import with_periods


def edge_changes(delta: Delta, after: Frames) -> ChangedRows:
    """A relationship carries its periods, so it changes with them too."""
    gone, come = delta["edges"]
    ids = pl.concat([come["edge_id"], delta["edge_periods"].values("edge_id")]).implode()
    edges, periods = (after[table].filter(pl.col("edge_id").is_in(ids)) for table in ("edges", "edge_periods"))
    return ChangedRows(pl.concat([gone, edges.join(come, on="edge_id", how="anti")]), with_periods(edges, periods))


def statement_changes(delta: Delta | None, after: Frames) -> list[ChangedRows]:
    """Of their nodes, and of their relationships. Without a delta, all are new."""
    if delta is None:
        return [ChangedRows(rows.clear(), rows) for rows in statement_graph(after)]
    statements, sources = delta["statements"].values("statement_id"), delta["sources"].values("source_id")
    is_due = pl.any_horizontal(
        pl.col("statement_id", "closed_by", "thread_id").is_in(statements.implode()),
        pl.col("source_id", "closed_source_id").is_in(sources.implode()),
    )
    return list(map(changed_rows, statement_graph(delta.earlier, is_due), statement_graph(after, is_due)))
