"""How rows of `nodes` and `edges` are laid out in Neo4j, and how to tell which of them the server lacks."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from brain_pipeline.graph.node_times import moment
from brain_pipeline.schema.records import AT

LAYOUT_VERSION = 1
"""Part of every digest, so that raising it sends every row again."""
BUCKETS = 1 << 14
_DIGEST_RANGE = 1 << 40
"""Small enough that Neo4j can add up a bucket's digests in 64 bits."""

_OURS = {"brain", "digest", "id", "type", "name", "aliases", "properties", "confidence", "low_confidence"}
_OURS |= {"source_count", "occasion_count", "is_generic"}


def with_digests(rows: pl.DataFrame) -> pl.DataFrame:
    """A digest is stored with each row. If a new Polars hashes differently, one load sends everything again."""
    return rows.with_columns(digest=(rows.hash_rows(seed=LAYOUT_VERSION) % _DIGEST_RANGE).cast(pl.Int64))


def differing_buckets(rows: pl.DataFrame, stored: pl.DataFrame) -> list[int]:
    """Compare counts and sums of digests bucket by bucket, so that only the rows near a change are listed."""
    wanted = rows.group_by(bucket=pl.col("digest") % BUCKETS).agg(rows=pl.len().cast(pl.Int64), total=pl.sum("digest"))
    both = pl.concat([wanted, stored])
    return both.filter(both.is_unique())["bucket"].unique().sort().to_list()


def selections(buckets: pl.DataFrame, rows: int) -> Iterator[list[bool]]:
    """Some buckets in parts of about so many rows. A part says of every bucket whether it is in it."""
    for part in buckets.with_columns(part=pl.col("rows").cum_sum() // rows).partition_by("part"):
        chosen = set(part["bucket"])
        yield [bucket in chosen for bucket in range(BUCKETS)]


def stored_values(rows: pl.DataFrame, brain_id: str) -> Iterator[dict[str, Any]]:
    """Each row as properties: its columns, and beside them what its sources state, so that Cypher can filter on it."""
    if "properties" in rows.columns:
        rows = rows.with_columns(moment(pl.col("properties"), (AT,)).alias(AT))
    for row in rows.iter_rows(named=True):
        at, properties = row.pop(AT, None), row.get("properties", "{}")
        stated = _flattened(json.loads(properties)) if properties != "{}" else {}
        # A column without a value must not hide a stated property of its name, such as `valid_from`.
        yield (
            stated
            | {name: value for name, value in row.items() if value is not None}
            | {"brain": brain_id}
            | ({AT: at} if at else {})
        )


def _flattened(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {
        f"stated_{name}" if name in _OURS else name: _storable(value)
        for name, value in properties.items()
        if name.strip() and name.isprintable() and value is not None
    }


def _storable(value: Any) -> Any:
    """Neo4j holds scalars, and lists of one kind of scalar. Anything else is kept as JSON text."""
    items = value if isinstance(value, list) else [value]
    kinds = set(map(type, items))
    fits = kinds <= {str, bool, int, float} and len(kinds) <= 1 and (kinds != {int} or max(map(abs, items)) < 1 << 63)
    return value if fits else json.dumps(value, ensure_ascii=False, sort_keys=True)
