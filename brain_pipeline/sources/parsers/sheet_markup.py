"""What an `.xlsx` file says of its cells that calamine does not pass on: their extent, strikes and percentages."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from lxml.etree import _Element as Element

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.sources.archive import Archive
from brain_pipeline.sources.parsers.epub import read_xml

MAX_CELLS = 30_000_000
"""Calamine holds every cell between a sheet's corners, the empty ones too."""

_WORKBOOK, _RELATIONS, _STYLES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"
_STRINGS = "xl/sharedStrings.xml"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"(?: s="(\d+)")?(?: t="s"><v>(\d+)|[^>]*(?<!/)>)')
_UNCALCULATED = re.compile(rb'(?<!t="str")><f>[^<]*</f>(?:</c>|<v ?/>|<v></v>)')
_BUILT_IN_PERCENTAGES = {"9", "10"}
_QUOTED = re.compile(r'"[^"]*"|\\.')

Place = tuple[int, int]
"""A row and a column, from 0."""
Runs = list[tuple[str, bool | None]]
"""The parts of a text in several fonts, and whether each is struck out. None if it has the font of its cell."""


@dataclass
class SheetMarkup:
    struck: dict[Place, str] = field(default_factory=dict)
    """What is left of each cell that has struck words."""
    percentages: list[Place] = field(default_factory=list)
    has_uncalculated_formulas: bool = False


def read_markup(archive: Archive) -> dict[str, SheetMarkup]:
    """By each sheet's name. It is empty for the other formats."""
    if _WORKBOOK not in archive or _RELATIONS not in archive:
        return {}
    parts = {each.get("Id"): each.get("Target", "") for each in read_xml(archive, _RELATIONS)}
    struck, percentages = _styles(archive) if _STYLES in archive else (set(), set())
    sheets, rich = {}, _rich_strings(archive, has_struck_cells=bool(struck))
    for sheet in read_xml(archive, _WORKBOOK).iterfind("{*}sheets/{*}sheet"):
        key = next((value for name, value in sheet.items() if name.endswith("}id")), None)
        if (part := posixpath.join("xl", parts.get(key, "")).lstrip("/")) in archive:
            sheets[sheet.get("name")] = _sheet_markup(archive.read(part, is_text=False), struck, percentages, rich)
    return sheets


def _styles(archive: Archive) -> tuple[set[int], set[int]]:
    """The numbers of the styles that strike a cell out, and of those that show it as a percentage."""
    styles = read_xml(archive, _STYLES)
    fonts = {str(number) for number, font in enumerate(styles.iterfind("{*}fonts/{*}font")) if _strikes(font)}
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    formats = {each.get("numFmtId") for each in own if "%" in _QUOTED.sub("", each.get("formatCode", ""))}
    cells = list(enumerate(styles.iterfind("{*}cellXfs/{*}xf")))
    return (
        {number for number, style in cells if style.get("fontId") in fonts},
        {number for number, style in cells if style.get("numFmtId") in formats | _BUILT_IN_PERCENTAGES},
    )


def _strikes(font: Element) -> bool:
    return any(each.get("val") not in ("0", "false") for each in font.iterfind("{*}strike"))


def _rich_strings(archive: Archive, *, has_struck_cells: bool) -> dict[int, Runs]:
    """By their numbers. They are not parsed if nothing is struck out."""
    xml = archive.read(_STRINGS, is_text=False) if _STRINGS in archive else b""
    if b"<rPr" not in xml or not (has_struck_cells or b"<strike" in xml):
        return {}
    rich: dict[int, Runs] = defaultdict(list)
    for number, string in enumerate(read_xml(archive, _STRINGS).iterfind("{*}si")):
        for run in string.iterfind("{*}r"):
            font = run.find("{*}rPr")
            rich[number].append((run.findtext("{*}t") or "", None if font is None else _strikes(font)))
    return dict(rich)


def _sheet_markup(xml: bytes, struck: set[int], percentages: set[int], rich: dict[int, Runs]) -> SheetMarkup:
    markup = SheetMarkup(has_uncalculated_formulas=b"<f>" in xml and bool(_UNCALCULATED.search(xml)))
    rows = columns = 0
    for letters, digits, style, string in map(re.Match.groups, _FILLED_CELL.finditer(xml)):
        row, column = int(digits), _column_number(letters)
        rows, columns = max(rows, row), max(columns, column)
        is_struck, runs = bool(style) and int(style) in struck, rich.get(int(string), []) if string else []
        if is_struck or any(own for _, own in runs):
            left = "".join(text for text, own in runs if not (is_struck if own is None else own))
            markup.struck[row - 1, column - 1] = re.sub("  +", " ", left)
        elif style and int(style) in percentages:
            markup.percentages.append((row - 1, column - 1))
    if rows * columns > MAX_CELLS:
        raise UnreadableSource(
            f"a sheet reaches over {rows:,} rows and {columns:,} columns, more than the limit of {MAX_CELLS:,} cells. "
            "Delete stray cells far from its table, or split it."
        )
    return markup


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
