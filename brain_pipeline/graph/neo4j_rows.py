"""How rows of `nodes` and `edges` are laid out in Neo4j."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from brain_pipeline.graph.node_times import moment
from brain_pipeline.schema.records import AT

LAYOUT = "2"
"""Raise this when a row would be stored in another way. A server that holds another layout is loaded anew."""

_ONLY_A_TIME = rf'^\{{"{AT}": ?"[^"]*"\}}$'
_OURS = {"brain", "digest", "id", "type", "name", "aliases", "properties", "confidence", "low_confidence"}
_OURS |= {"source_count", "occasion_count", "is_generic"}


class Batch(NamedTuple):
    """Rows as a statement takes them: a list for each column, which the driver packs far sooner than a map a row."""

    values: str
    """A Cypher map of row `i`'s columns."""
    stated: str
    """A clause that gives `x` what its sources state besides, so that Cypher can filter on it. It may be empty."""
    parameters: dict[str, Any]


def batch_of(rows: pl.DataFrame) -> Batch:
    columns = {column.name: column for column in rows.iter_columns() if column.null_count() < rows.height}
    stated: list[dict[str, Any]] = []
    if (texts := columns.get("properties")) is not None and (texts != "{}").any():
        at = rows.select(moment(pl.col("properties"), (AT,)).dt.strftime("%Y-%m-%dT%H:%M:%S%.fZ")).to_series()
        columns |= {AT: at} if at.is_not_null().any() else {}
        says_no_more = (texts == "{}") | (texts.str.contains(_ONLY_A_TIME) & at.is_not_null())
        stated = [{} for _ in range(rows.height)]
        for row, text in zip((~says_no_more).arg_true(), texts.filter(~says_no_more), strict=True):
            # A column without a value must not hide a stated property of its name, such as `valid_from`.
            own = _flattened(json.loads(text)).items()
            stated[row] = {name: value for name, value in own if name not in columns or columns[name][row] is None}
    values, parameters = ["brain: $brain"], dict[str, Any](count=rows.height)
    for name, column in columns.items():
        is_constant = not column.dtype.is_nested() and column.n_unique() == 1
        parameters[f"_{name}"] = column[0] if is_constant else column.to_list()
        value = f"$_{name}" if is_constant else f"$_{name}[i]"
        values.append(f"{name}: datetime({value})" if name == AT else f"{name}: {value}")
    parameters |= {"stated": stated} if any(stated) else {}
    return Batch(f"{{{', '.join(values)}}}", "SET x += $stated[i]" if any(stated) else "", parameters)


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
