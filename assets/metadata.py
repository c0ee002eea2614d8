"""What the UI shows of an asset. It is kept in Dagster's instance, out of `gc`'s reach, so it holds no source text."""

from collections.abc import Mapping
from typing import Any

import dagster as dg

from brain_pipeline.schema.tables import TABLES

ROW_COUNT = "dagster/row_count"


def columns_of(name: str) -> Mapping[str, Any]:
    """The metadata that describes a declared table."""
    columns = [
        dg.TableColumn(column.name, column.type.value, column.meaning, dg.TableColumnConstraints(column.nullable))
        for column in TABLES[name].columns
    ]
    return {"dagster/table_name": name, "dagster/column_schema": dg.TableSchema(columns)}
