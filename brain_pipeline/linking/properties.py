"""Applies each type's conflict policy to what several sources state. The latest is by stated date, then by path."""

import json
import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from brain_pipeline.domains.spec import Domain, EdgeSpec, NodeSpec

CONFLICTING = "conflicting"
"""The property in which a flagged node or edge keeps every value of its disputed properties."""

_DATE = re.compile(r"\d{1,4}(-\d\d){0,2}")


def agree(one: Any, other: Any) -> bool:
    """Whether two values can both be true: they are equal, or one date is the other with less detail."""
    if not (isinstance(one, str) and isinstance(other, str)):
        return bool(one == other)
    short, long = sorted((one, other), key=len)
    return one.casefold() == other.casefold() or bool(_DATE.fullmatch(long) and long.startswith(f"{short}-"))


def merged_properties(
    facts: pl.DataFrame, subject: str, type_column: str, specs: Mapping[str, NodeSpec | EdgeSpec]
) -> pl.DataFrame:
    """One row per subject that has any."""
    overriding = [name for name, spec in specs.items() if spec.policy == "override"]
    is_latest = pl.col("source_id") == pl.col("source_id").last().over(subject)
    stated = (
        facts.drop_nulls("properties")
        .sort("stated_on", "source_id", "ordinal", nulls_last=False)
        .filter(~pl.col(type_column).is_in(overriding) | is_latest)
        .unique([subject, "properties"], keep="last", maintain_order=True)
        .group_by(subject)
        .agg("properties", kind=pl.min(type_column))
    )
    is_single = pl.col("properties").list.len() == 1
    several = stated.filter(~is_single)
    merged = [_merge(versions, specs[kind]) for versions, kind in several.select("properties", "kind").iter_rows()]
    return pl.concat(
        [
            stated.filter(is_single).with_columns(pl.col("properties").list.first()),
            several.with_columns(properties=pl.Series(merged, dtype=pl.String)),
        ]
    ).drop("kind")


def overriding_types(domain: Domain) -> list[str]:
    """The types of edge of which a node has one, the latest."""
    return [name for name, spec in domain.edges.items() if spec.single_valued and spec.policy == "override"]


def split_overridden(facts: pl.DataFrame, domain: Domain) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Part edge facts into those that stand, and those whose single-valued edge a later source gives another end."""
    if not (overriding := overriding_types(domain)):
        return facts, facts.clear().drop("edge_id")
    winners = (
        facts.filter(pl.col("edge_type").is_in(overriding))
        .sort("stated_on", "source_id", "ordinal", nulls_last=False)
        .unique(["edge_type", "from_node"], keep="last")
    )
    stands = ~pl.col("edge_type").is_in(overriding) | pl.col("edge_id").is_in(winners["edge_id"].implode())
    return facts.filter(stands), facts.filter(~stands).with_columns(reason=pl.lit("overridden")).drop("edge_id")


def _merge(versions: list[str], spec: NodeSpec | EdgeSpec) -> str:
    stated: dict[str, list[Any]] = {}
    for version in versions:
        for name, value in json.loads(version).items():
            stated[name] = _with_value(stated.get(name, []), value)
    merged = {name: values[-1] for name, values in stated.items()}
    disputed = {name: values for name, values in stated.items() if len(values) > 1 and name in spec.properties}
    if disputed and spec.policy == "flag":
        merged[CONFLICTING] = disputed
    return json.dumps(merged, ensure_ascii=False, sort_keys=True)


def _with_value(values: list[Any], latest: Any) -> list[Any]:
    """Distinct values with the latest last. Of those that agree, the most detailed stands for all."""
    alike = [value for value in values if agree(value, latest)]
    best = max([latest, *reversed(alike)], key=lambda value: len(str(value)))
    return [*(value for value in values if not agree(value, best)), best]
