"""Jupyter notebooks, through nbformat: text, code, and the results that are text. Each is located by its cell."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import nbformat

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Block, Parsed
from brain_pipeline.sources.archive import GET_IT_AGAIN
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.html_blocks import html_blocks, load_html
from brain_pipeline.sources.parsers.markdown import fragment_blocks
from brain_pipeline.sources.parsers.text import SECTION_SEPARATOR

MAX_OUTPUT_CHARS = 2000
"""Of a longer result, which is a log or a dump of data, the first lines are kept."""

_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_OBJECT = re.compile(r"\[?<[^\n]*>\]?")
"""Such as `<Figure size 640x480>`, which stands for a picture."""


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    text = file.long_text(parsed.warnings, separators=" ")
    if not text.strip():
        return parsed
    try:
        # `nbformat.reads` would also validate, and refuse what Jupyter itself opens.
        notebook = nbformat.reader.reads(text)
        cells = (notebook if notebook.nbformat >= 4 else nbformat.convert(notebook, 4)).cells
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise UnreadableSource(f"it is cut short, damaged or no notebook. {GET_IT_AGAIN}") from error
    outline: list[Block] = []
    for number, cell in enumerate(cells, start=1):
        for block in _cell_blocks(cell):
            if block.level == 1 and not (parsed.blocks or parsed.title):
                parsed.title = block.text
                continue
            if block.kind == "heading":
                outline = [above for above in outline if above.level < block.level] + [block]
            section = SECTION_SEPARATOR.join(above.text for above in outline)
            parsed.blocks.append(replace(block, section=section, lines=(number, number), unit="cell"))
    return parsed


def _cell_blocks(cell: Any) -> Iterator[Block]:
    source = cell.get("source") or ""
    if cell.cell_type == "markdown":
        yield from fragment_blocks(source)
    elif source.strip():
        yield Block(source.strip("\n"), "code")
    for output in cell.get("outputs") or []:
        room = MAX_OUTPUT_CHARS
        for block in _output_blocks(output):
            text = block.text[:room].rpartition("\n")[0] if len(block.text) > room else block.text
            if len(block.text) > room:
                yield Block(f"{text}\n[…]".lstrip() if block.kind == "code" else "[…]", "code")
                break
            room -= len(text)
            yield block


def _output_blocks(output: Any) -> Iterator[Block]:
    data = output.get("data") or {}
    if "text/markdown" in data:
        yield from fragment_blocks(data["text/markdown"])
    elif "<table" in data.get("text/html", ""):
        yield from (block for _, block in html_blocks(load_html(data["text/html"])))
    elif output.get("name") != "stderr":
        text = _COLOURS.sub("", output.get("text") or data.get("text/plain") or "").strip("\n")
        if text.strip() and not _OBJECT.fullmatch(text):
            yield Block(text, "code")
