"""The journal's tables as Arrow, for SQL."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Any

import pyarrow as pa

from brain_pipeline.journal.store import Journal
from brain_pipeline.schema.live import LIVE_TABLES
from brain_pipeline.schema.table import Type

_QUERIES = {
    "events": "select *, at as happened_at from events order by seq",
    "memories": """
        select *, (select json_group_array(event_id) from memory_events where memory_id = id) as event_ids
        from memories where state != 'forgotten' order by created_at, id""",
    "rollups": """
        select source_ref as ref, 'rollup:' || json_extract(properties, '$.node') as canonical_id, id as memory_id,
            coalesce(json_extract(properties, '$.rollup'), 'external') as kind,
            json_extract(properties, '$.period') as period, json_extract(properties, '$.language') as language,
            valid_at, entities, json_extract(properties, '$.counts') as counts, text
        from memories where state = 'active' and kind = 'rollup' order by source_ref""",
    "tags": "select * from tags where choice is not 'deleted' order by id",
}
_TYPES: dict[Type, tuple[pa.DataType, Callable[[Any], Any]]] = {
    Type.TEXT: (pa.string(), str),
    Type.JSON: (pa.string(), str),
    Type.INTEGER: (pa.int64(), int),
    Type.NUMBER: (pa.float64(), float),
    Type.BOOLEAN: (pa.bool_(), bool),
    Type.TIME: (pa.timestamp("us", "UTC"), datetime.fromisoformat),
    Type.TEXTS: (pa.list_(pa.string()), json.loads),
}


def live_table(journal: Journal, name: str) -> pa.Table:
    """One of `LIVE_TABLES`, as the journal has it now."""
    table = LIVE_TABLES[name]
    with journal.connect() as connection:
        rows = connection.execute(f"select {', '.join(table.column_names)} from ({_QUERIES[name]})").fetchall()
    arrays = {}
    for place, column in enumerate(table.columns):
        arrow_type, read = _TYPES[column.type]
        arrays[column.name] = pa.array([None if row[place] is None else read(row[place]) for row in rows], arrow_type)
    return pa.table(arrays)
