"""CSV and TSV. Each row names its columns, so that a chunk makes sense without the header."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from typing import TypeVar

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Parsed
from brain_pipeline.sources import numbers
from brain_pipeline.sources.dates import read_days, readings, split_time
from brain_pipeline.sources.delimited import Table, read_table
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.tables import table_blocks

Value = TypeVar("Value")

# Only spellings that can be nothing else are rewritten: 1.2.10 may be a version, and 20260302 or 007 a code.
_WHOLE_YEAR = re.compile(r"(?<!\d)(1[5-9]|2[01])\d\d(?!\d)")
_DIGIT = re.compile(r"\d")
_BARE_NUMBER = re.compile(r"[-−]?(0|[1-9][\d.,'’]*( \d{3})*)([.,]\d+)?")


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    table = read_table(file.text(parsed.warnings, separators=" "), "\t" if file.path.lower().endswith(".tsv") else ",")
    read_heading(table, parsed)
    names = table.header.cells if table.header else []
    width = max((len(row.cells) for row in table.rows), default=0)
    if table.header and (long := next((row for row in table.rows if len(row.cells) > len(names)), None)):
        parsed.warnings.append(
            f"line {long.lines[0]} has more cells than the header, so some may stand under the wrong name. "
            "Name every column, and quote cells that hold the separator."
        )
    columns = _uniform([[row.cell(n) for row in table.rows] for n in range(width)], file, parsed.warnings)
    header = [table.header] if table.header else []
    rows = chain((row.cells for row in header), zip(*columns, strict=True))
    parsed.blocks += table_blocks(rows, header_rows=len(header), lines=(row.lines for row in (*header, *table.rows)))
    return parsed


def read_heading(table: Table, parsed: Parsed) -> None:
    """A lone first cell is the title. Whatever else stands above the header is kept as the `notes` property."""
    notes = [", ".join(row.filled) for row in table.above]
    if table.above and len(table.above[0].filled) == 1:
        parsed.title = notes.pop(0).lstrip("# ")
    if notes:
        parsed.properties["notes"] = notes


def _uniform(columns: list[list[str]], file: SourceFile, warnings: list[str]) -> list[list[str]]:
    """Columns of dates in ISO form, and of numbers with a decimal point. Any other stays as it is written."""
    settings, uniform = file.settings, list(columns)
    dated = {n: found for n, cells in enumerate(columns) if (found := _dates_in(cells, file.language))}
    days, doubts = _read_together(dated, lambda cells: read_days(cells, settings.date_order, file.language))
    warnings += (f"a column was kept as text and not read as dates: {doubt}" for doubt in doubts)
    for n, day_of in days.items():
        uniform[n] = [f"{day_of[c]} {split_time(c)[1]}".strip() if c in day_of else c for c in columns[n]]
    figures = {n: found for n, cells in enumerate(columns) if n not in dated and (found := _numbers_in(cells))}
    # A number in doubt, such as 1.234, needs no warning: a reader can judge it as it stands.
    values, _ = _read_together(figures, lambda cells: numbers.read_numbers(cells, settings.decimal_mark))
    for n, value_of in values.items():
        uniform[n] = [f"{value_of[cell]:f}" if cell in value_of else cell for cell in columns[n]]
    return uniform


def _dates_in(cells: list[str], language: str) -> list[str]:
    """Empty unless they make half of the column."""
    filled = [cell for cell in dict.fromkeys(cells) if cell]
    found = [cell for cell in filled if _WHOLE_YEAR.search(cell) and not cell.isdigit() and readings(cell, language)]
    return found if 2 * len(found) >= len(filled) else []


def _numbers_in(cells: list[str]) -> list[str]:
    """Empty if the column also has other digits, as a list or a code does, or if no number in it needs rewriting."""
    found = [cell for cell in dict.fromkeys(cells) if _DIGIT.search(cell)]
    if not all(_BARE_NUMBER.fullmatch(c) and numbers.readings(c) for c in found):
        return []
    # Network addresses and telephone numbers are grouped with dots too.
    are_codes = any(cell.count(".") > 1 for cell in found) and not any("," in cell for cell in found)
    return [] if are_codes or not any("," in cell or "." in cell for cell in found) else found


def _read_together(
    columns: dict[int, list[str]], read: Callable[[Sequence[str]], Sequence[Value]]
) -> tuple[dict[int, dict[str, Value]], list[UnreadableSource]]:
    """One column may decide for another. Where they disagree, each decides for itself or is left in doubt."""
    with suppress(UnreadableSource):
        cells = [cell for column in columns.values() for cell in column]
        value_of = dict(zip(cells, read(cells), strict=True))
        return {n: {cell: value_of[cell] for cell in column} for n, column in columns.items()}, []
    values, doubts = {}, []
    for n, column in columns.items():
        try:
            values[n] = dict(zip(column, read(column), strict=True))
        except UnreadableSource as doubt:
            doubts.append(doubt)
    return values, doubts
