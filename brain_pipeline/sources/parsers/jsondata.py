"""JSON and JSON Lines. An object's short values make one row, and a long text becomes paragraphs."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Block, Parsed, Range
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.text import text_blocks
from brain_pipeline.sources.tables import labelled_row

MAX_NESTING = 200
PROSE_CHARS = 200

# Comments and trailing commas, which editors allow in their settings files. Strings are matched to be stepped over.
_EXTRAS = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\n]*|/\*.*?\*/|,(?=\s*[\]}])', re.DOTALL)
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
"""Numbers stay as they are written."""
_FILLED = re.compile(r"\S")
_TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep. Flatten it, or list it in .brainignore."


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    text = file.text(parsed.warnings, separators=" ")
    if not text.strip():
        return parsed
    try:
        value = _load(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and (_series(text) or _series(text.strip().partition("\n")[0])):
            return parse_lines(file)
        raise UnreadableSource(
            f"it is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). Correct that place."
        ) from error
    if isinstance(value, dict):
        parsed.title = value["title"] if isinstance(value.get("title"), str) else None
        nested = {key: item for key, item in value.items() if not _is_flat(item)}
        parsed.blocks += _items({key: item for key, item in value.items() if key not in nested}, "")
        for key, item in nested.items():
            parsed.blocks += _items(item, key)
    else:
        parsed.blocks += _items(value, "")
    return parsed


def parse_lines(file: SourceFile) -> Parsed:
    parsed, broken = Parsed([]), []
    # Only \n ends a record: JSON allows other line separators inside a string.
    text = file.text(parsed.warnings, separators=" ")
    if series := _series(text):
        parsed.blocks += (replace(block, lines=lines) for lines, value in series for block in _blocks(value, "", 0))
        return parsed
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            blocks = list(_blocks(_load(line), "", 0)) if line.strip() else []
        except json.JSONDecodeError:
            broken.append(number)
        else:
            parsed.blocks += (replace(block, lines=(number, number)) for block in blocks)
    if broken:
        count = f" ({len(broken):,} such lines in all)" if len(broken) > 1 else ""
        if not parsed.blocks:
            raise UnreadableSource(f"line {broken[0]} is not valid JSON{count}. Write one JSON value on each line.")
        parsed.warnings.append(f"line {broken[0]} is not valid JSON and was left out{count}. Correct it.")
    return parsed


def _load(text: str) -> Any:
    try:
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError:
            return _DECODER.decode(_EXTRAS.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text))
    except RecursionError:
        raise UnreadableSource(_TOO_DEEP) from None


def _series(text: str) -> list[tuple[Range, Any]]:
    """Values one after another, however they are indented, with their lines. Empty if any is broken."""
    values, end, last = [], 0, 1
    while found := _FILLED.search(text, end):
        first = last + text.count("\n", end, found.start())
        try:
            value, end = _DECODER.raw_decode(text, found.start())
        except (json.JSONDecodeError, RecursionError):
            return []
        if not isinstance(value, dict | list):
            return []  # Else a line such as `2026 03` would pass.
        last = first + text.count("\n", found.start(), end)
        values.append(((first, last), value))
    return values


def _items(value: Any, section: str) -> Iterator[Block]:
    for number, item in enumerate(value if isinstance(value, list) else [value], start=1):
        for block in _blocks(item, "", 0):
            yield replace(block, section=section, lines=(number, number), unit="item")


def _blocks(value: Any, path: str, depth: int) -> Iterator[Block]:
    if depth > MAX_NESTING:
        raise UnreadableSource(_TOO_DEEP)
    if _is_flat(value):
        if text := _shown(value):
            yield labelled_row([(path, text)], None)
    elif isinstance(value, str):
        yield from text_blocks(value.replace("\r\n", "\n"))
    elif isinstance(value, list):
        for item in value:
            yield from _blocks(item, path, depth + 1)
    else:
        named = [(f"{path}.{key}" if path else key, item) for key, item in value.items()]
        row = labelled_row(((name, _shown(item)) for name, item in named if _is_flat(item)), None)
        if row.text:
            yield row
        for name, item in named:
            if not _is_flat(item):
                yield from _blocks(item, name, depth + 1)


def _is_flat(value: Any) -> bool:
    if isinstance(value, list):
        return all(not isinstance(item, list) and _is_flat(item) for item in value)
    return not isinstance(value, dict) and not (isinstance(value, str) and len(value) > PROSE_CHARS)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_shown, value)))
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else " ".join(value.split())
