"""Makes the periods again only where an edit can have changed them."""

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.tables import Frames
from brain_pipeline.periods.timeline import edge_periods

_BODY = pl.col("edge_id").str.extract(r"([^-: ]*)$")
"""The last word of an edge's end. One edge ends another's period only within one body, whose names all end alike."""


def revised_periods(evidence: pl.DataFrame, tables: Frames, delta: Delta, domain: Domain) -> dict[str, pl.DataFrame]:
    """`evidence` is that of every edge between two entities."""
    is_due = _BODY.is_in(_changed_edges(evidence, tables["edges"], delta).select(_BODY).to_series().implode())
    redone = edge_periods(evidence.filter(is_due), tables, domain)
    return {name: pl.concat([delta.earlier[name].filter(~is_due), rows]) for name, rows in redone.items()}


def _changed_edges(evidence: pl.DataFrame, edges: pl.DataFrame, delta: Delta) -> pl.DataFrame:
    """The `edge_id` of each edge that is gone, or of which something that its claims are read from has changed."""
    nodes = delta["nodes"].only("canonical_id", "node_type", "name", "aliases")
    has_new_end = pl.any_horizontal(pl.col("from_node", "to_node").is_in(nodes.values("canonical_id").implode()))
    chunk_ids = pl.concat([delta[name].values("chunk_id") for name in ("mentions", "times")])
    cited_anew = evidence.filter(
        pl.col("edge_id").is_in(delta["evidence"].values("subject_id").implode())
        | pl.col("source_id").is_in(delta.sources.implode())
        | pl.col("chunk_id").is_in(chunk_ids.implode())
    )
    return pl.concat(rows.select("edge_id") for rows in (cited_anew, edges.filter(has_new_end), delta["edges"].gone))
