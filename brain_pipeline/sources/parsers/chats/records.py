"""The JSON files of a chat export."""

import json
import posixpath
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.sources.archive import GET_IT_AGAIN
from brain_pipeline.sources.decode import decode
from brain_pipeline.sources.parsers import SourceFile

Record = dict[str, Any]


def load_export(text: str, object_hook: Callable[[Record], Any] | None = None) -> Any:
    try:
        return json.loads(text, object_hook=object_hook, strict=False)
    except json.JSONDecodeError as error:
        raise UnreadableSource(
            f"it is cut short or damaged at line {error.lineno}, column {error.colno} ({error.msg}). {GET_IT_AGAIN}"
        ) from error


def neighbour_records(file: SourceFile, *names: str) -> list[Record]:
    """The objects that the neighbours with these file names list."""
    records: list[Record] = []
    for path, data in file.neighbours.items():
        if posixpath.basename(path) in names:
            try:
                records += _records(data)
            except UnreadableSource as error:
                raise UnreadableSource(f"it needs {path}, but {error}") from error
    return records


@lru_cache(maxsize=8)
def _records(data: bytes) -> list[Record]:
    """Each day of each Slack channel asks for the same list of users."""
    listed = load_export(decode(data, "en", []))
    return [record for record in listed if isinstance(record, dict)] if isinstance(listed, list) else []
