"""PowerPoint, through python-pptx: each slide's title, text, tables and charts, and then its notes."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml import parse_xml
from pptx.shapes.group import GroupShape

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import URL, Block, Parsed, Span
from brain_pipeline.sources.addresses import addresses, web_address
from brain_pipeline.sources.archive import COMPOUND_FILE, GET_IT_AGAIN, LOCKED, Archive, is_locked_office_file
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.messages import Passage, joined
from brain_pipeline.sources.tables import Cell, table_blocks

_FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.DATE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    for number, slide in enumerate(_open(file).slides, start=1):
        title = slide.shapes.title
        heading = " ".join(_passage(title.element, slide).text.split()) if title is not None else ""
        blocks = [Block(heading, "heading", addresses(heading), level=1)] if heading else []
        blocks += _shape_blocks((shape for shape in slide.shapes if shape != title), slide)
        place = f"slide {number}{' (hidden)' * (slide.element.get('show') in ('0', 'false'))}"
        parsed.blocks += (replace(block, section=place) for block in blocks)
        notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
        if notes is not None:
            said = _paragraphs(notes.element, slide.notes_slide, has_bullets=False)
            parsed.blocks += (replace(block, section=f"{place}, notes") for block in said)
        if number == 1:
            parsed.title = heading
    if not parsed.blocks:
        parsed.warnings.append("it has no text. If its pictures show some, save it as PDF to have that read.")
    return parsed


def _open(file: SourceFile) -> Any:
    if file.data.startswith(COMPOUND_FILE):
        old = "it is in PowerPoint's old .ppt format, despite its name. Save a .pptx copy, or list it in .brainignore."
        raise UnreadableSource(LOCKED if is_locked_office_file(file.data) else old)
    archive = Archive(file.data, "a PowerPoint file", file.settings)
    archive.admit(name for name in archive.names if name.lower().endswith((".xml", ".rels")))
    archive.admit_whole()
    try:
        return Presentation(io.BytesIO(file.data))
    except (KeyError, ValueError, SyntaxError, zipfile.BadZipFile, zlib.error) as error:
        raise UnreadableSource(f"it is damaged, or not a PowerPoint file. {GET_IT_AGAIN}") from error


def _shape_blocks(shapes: Iterable[Any], slide: Any) -> Iterator[Block]:
    """From the top down. The file has them in the order in which they were added."""
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        role = shape.placeholder_format.type if shape.is_placeholder else None
        if isinstance(shape, GroupShape):
            yield from _shape_blocks(shape.shapes, slide)
        elif getattr(shape, "has_table", False):
            rows = ([_cell(cell, slide) for cell in row.cells if not cell.is_spanned] for row in shape.table.rows)
            yield from table_blocks(rows)
        elif getattr(shape, "has_chart", False):
            yield from _chart_blocks(shape.chart, slide)
        elif role not in _FURNITURE:
            yield from _paragraphs(shape.element, slide, has_bullets=role in _BULLETED)
            # SmartArt keeps its text in a part of its own.
            for link in shape.element.iterfind(".//{*}relIds"):
                diagram = parse_xml(slide.part.related_part(link.get(f"{_RELATION}dm")).blob)
                yield from _paragraphs(diagram, slide, has_bullets=True)


def _cell(cell: Any, slide: Any) -> Cell:
    text, marks = _passage(cell._tc, slide)
    return Cell(text, marks, cell.span_height, cell.span_width)


def _chart_blocks(chart: Any, slide: Any) -> Iterator[Block]:
    if chart.has_title and chart.chart_title.has_text_frame:
        yield from _paragraphs(chart.chart_title.element, slide, has_bullets=False)
    for plot in chart.plots:
        columns = [[series.name or "", *(_number(value) for value in series.values)] for series in plot.series]
        if categories := list(plot.categories):
            yield from table_blocks(zip_longest(["", *categories], *columns, fillvalue=""), header_rows=1)


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.15g}"


def _paragraphs(element: Any, slide: Any, *, has_bullets: bool) -> Iterator[Block]:
    numbers: dict[int, int] = {}
    for paragraph in element.iter(f"{_DRAWING}p"):
        text, marks = _runs(paragraph, slide)
        if not text.strip():
            continue
        style = paragraph.find(f"{_DRAWING}pPr")
        depth = 0 if style is None else int(style.get("lvl", 0))
        bullets = {child.tag.removeprefix(_DRAWING): child for child in ([] if style is None else style)}
        numbers = {level: count for level, count in numbers.items() if level < depth + ("buAutoNum" in bullets)}
        prefix = "- " if "buChar" in bullets or (has_bullets and "buNone" not in bullets) else ""
        if "buAutoNum" in bullets:
            numbers[depth] = numbers.get(depth, int(bullets["buAutoNum"].get("startAt", 1)) - 1) + 1
            prefix = f"{numbers[depth]}. "
        yield Block(text, "item" if prefix else "prose", marks, prefix="  " * depth + prefix if prefix else "")


def _passage(element: Any, slide: Any) -> Passage:
    return joined((_runs(paragraph, slide) for paragraph in element.iter(f"{_DRAWING}p")), " ")


def _runs(paragraph: Any, slide: Any) -> Passage:
    """Without its struck words."""
    text, marks = "", []
    for run in paragraph:
        style, start = run.find(f"{_DRAWING}rPr"), len(text)
        if run.tag == f"{_DRAWING}br":
            text += "\n"
        elif style is None or style.get("strike", "noStrike") == "noStrike":
            words = run.findtext(f"{_DRAWING}t") or ""
            text += words.lstrip(" ") if text[-1:] in ("", " ") else words
        link = run.find(f"{_DRAWING}rPr/{_DRAWING}hlinkClick")
        relation = None if link is None else slide.part.rels.get(link.get(f"{_RELATION}id"))
        if relation and len(text) > start and (address := web_address(relation.target_ref)):
            marks.append(Span(URL, start, len(text), address))
    return Passage(text, (*marks, *addresses(text)))
