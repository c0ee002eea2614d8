"""Merges the properties that several facts state for one node or edge."""

import json
from typing import Any

import polars as pl


def merged_properties(facts: pl.DataFrame, subject: str) -> pl.DataFrame:
    """One row per subject that has any. Where sources disagree, the latest wins: by stated date, then by path."""
    stated = (
        facts.drop_nulls("properties")
        .sort("stated_on", "source_id", "ordinal", nulls_last=False)
        .group_by(subject)
        .agg("properties")
    )
    is_single = pl.col("properties").list.len() == 1
    several = stated.filter(~is_single)
    merged = pl.Series([_merge(versions) for versions in several["properties"].to_list()], dtype=pl.String)
    return pl.concat(
        [
            stated.filter(is_single).with_columns(pl.col("properties").list.first()),
            several.with_columns(properties=merged),
        ]
    )


def _merge(versions: list[str]) -> str:
    merged: dict[str, Any] = {}
    for version in versions:
        merged |= json.loads(version)
    return json.dumps(merged, ensure_ascii=False, sort_keys=True)
