"""Excel and OpenDocument spreadsheets, through calamine. A row is located by its sheet and its number."""

import io
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from decimal import Decimal
from itertools import islice, pairwise
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Block, Parsed
from brain_pipeline.sources.archive import COMPOUND_FILE, GET_IT_AGAIN, LOCKED, Archive, is_locked_office_file
from brain_pipeline.sources.decode import tidy
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.sheet_markup import SheetMarkup, read_markup
from brain_pipeline.sources.tables import Cells, holds_values, merge_cells, table_blocks

_MANIFEST = "META-INF/manifest.xml"


def parse(file: SourceFile) -> Parsed:
    parsed, markups = Parsed([]), _check_and_read_markup(file)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(file.data)) as workbook:
            for sheet in workbook.sheets_metadata:
                if sheet.visible != SheetVisibleEnum.Visible:
                    parsed.warnings.append(f"its hidden sheet {sheet.name} was left out. Unhide it to have it read.")
                elif sheet.typ == SheetTypeEnum.WorkSheet:
                    markup = markups.get(sheet.name, SheetMarkup())
                    parsed.blocks += _sheet_blocks(workbook.get_sheet_by_name(sheet.name), markup)
    except PasswordError as error:
        raise UnreadableSource(LOCKED) from error
    except CalamineError as error:
        raise UnreadableSource(f"it is damaged, or not a spreadsheet ({error}). {GET_IT_AGAIN}") from error
    if any(markup.has_uncalculated_formulas for markup in markups.values()):
        parsed.warnings.append("some formulas have no stored result, and were left out. Open it, and save it again.")
    return parsed


def _check_and_read_markup(file: SourceFile) -> dict[str, SheetMarkup]:
    if is_locked_office_file(file.data):
        raise UnreadableSource(LOCKED)
    if file.data.startswith(COMPOUND_FILE):
        return {}
    archive = Archive(file.data, "a spreadsheet", file.settings)
    archive.admit_whole()
    if _MANIFEST in archive and b"encryption-data" in archive.read(_MANIFEST):
        raise UnreadableSource(LOCKED)
    return read_markup(archive)


def _sheet_blocks(sheet: CalamineSheet, markup: SheetMarkup) -> Iterator[Block]:
    if sheet.start is None:
        return
    (top, left), values = sheet.start, sheet.to_python()
    for row, column in (*markup.struck, *markup.percentages):
        if 0 <= row - top < sheet.height and 0 <= column - left < sheet.width:
            cells = values[row - top]
            cells[column - left] = markup.struck.get((row, column), _percentage(cells[column - left]))
    grid = [list(map(_shown, row)) for row in values]
    merged = [
        ((first[0] - top, first[1] - left), (last[0] - top, last[1] - left))
        for first, last in sheet.merged_cell_ranges or []
        if first[0] >= top and first[1] >= left
    ]
    rows: Iterator[Cells] = iter(merge_cells(grid, merged) if merged else grid)
    for start, end in pairwise([0, *_table_starts(grid), len(grid)]):
        lines = ((number, number) for number in range(top + start + 1, top + end + 1))
        yield from table_blocks(islice(rows, end - start), lines=lines, section=sheet.name, unit="row")


def _table_starts(grid: list[list[str]]) -> Iterator[int]:
    """A sheet may hold several tables. A new one has, below an empty row, words in a column of numbers or dates."""
    above: list[str] = []
    for number in range(1, len(grid) - 1):
        if sum(map(bool, grid[number - 1])) > 1:
            above = grid[number - 1]
        if above and any(grid[number]) and not any(grid[number - 1]):
            header = number + (sum(map(bool, grid[number])) == 1)  # A title may stand above it.
            names, below = grid[header], grid[min(header + 1, len(grid) - 1)]
            columns = zip(names, above, below, strict=True)
            heads_values = any(name and (holds_values([one]) or holds_values([other])) for name, one, other in columns)
            if sum(map(bool, names)) > 1 and not holds_values(names) and heads_values:
                yield number


def _percentage(value: Any) -> Any:
    return f"{_shown(100.0 * value)}%" if isinstance(value, float | int) else value


def _shown(value: Any) -> str:
    """Numbers as Excel shows them at most, to 15 digits, and dates in ISO form."""
    if isinstance(value, str):
        return (value if value.isascii() else tidy(value)).strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        text = f"{value:.15g}"
        return f"{Decimal(text):f}" if "e" in text and 1e-12 < abs(value) < 1e21 else text
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime | time):
        return str(value.replace(microsecond=0)).removesuffix(":00")
    return str(value)
