"""The graph as GraphML, for Gephi, Cytoscape, yEd and NetworkX."""

import json
from collections.abc import Collection, Iterator, Mapping
from typing import BinaryIO

import polars as pl

from brain_pipeline.periods.summary import PERIOD_COLUMNS

BATCH_ROWS = 65536

_ASSERTED = {"properties": "string", "confidence": "double", "low_confidence": "boolean", "source_count": "long"}
_PERIODS = dict.fromkeys(PERIOD_COLUMNS, "string") | {"has_ended": "boolean"}
_KEYS = {
    "node": {"label": "string", "type": "string", "aliases": "string", **_ASSERTED},
    # NetworkX refuses a graph that mixes directed and undirected edges, so an attribute tells them apart.
    "edge": {"label": "string", "type": "string", "undirected": "boolean", **_ASSERTED, **_PERIODS},
}
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"


def write_graphml(nodes: pl.DataFrame, edges: pl.DataFrame, undirected: Collection[str], file: BinaryIO) -> None:
    """`edges` has the columns of `with_periods`."""
    aliases = pl.Series([json.dumps(each, ensure_ascii=False) for each in nodes["aliases"].to_list()], dtype=pl.String)
    nodes = nodes.with_columns(label="name", type="node_type", aliases=aliases).sort("canonical_id")
    is_undirected = pl.col("edge_type").is_in(list(undirected))
    edges = edges.with_columns(label="edge_type", type="edge_type", undirected=is_undirected).sort("edge_id")
    roles = pl.col("roles").list
    edges = edges.with_columns(roles=pl.when(roles.len() > 0).then(roles.join(", ")))
    for part in (
        ['<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'],
        (
            f'<key id="{kind}_{name}" for="{kind}" attr.name="{name}" attr.type="{value_type}"/>\n'
            for kind, keys in _KEYS.items()
            for name, value_type in keys.items()
        ),
        ['<graph edgedefault="directed">\n'],
        _elements("node", nodes, {"id": "canonical_id"}),
        _elements("edge", edges, {"id": "edge_id", "source": "from_node", "target": "to_node"}),
        ["</graph>\n</graphml>\n"],
    ):
        file.writelines(text.encode() for text in part)


def _elements(kind: str, rows: pl.DataFrame, attributes: Mapping[str, str]) -> Iterator[str]:
    opening = "".join(f' {name}="{{}}"' for name in attributes)
    data = (pl.format(f'<data key="{kind}_{name}">{{}}</data>', _escaped(name)) for name in _KEYS[kind])
    values = (*map(_escaped, attributes.values()), pl.concat_str(data, ignore_nulls=True))
    element = pl.format(f"<{kind}{opening}>{{}}</{kind}>\n", *values)
    for batch in rows.iter_slices(BATCH_ROWS):
        yield batch.select(element.str.join("")).item()


def _escaped(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).str.replace_many(_ESCAPES).str.replace_all(_NOT_XML, "\ufffd")
