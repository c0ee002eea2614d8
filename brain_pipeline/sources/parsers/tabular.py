"""CSV and TSV. Each row names its columns, so that a chunk makes sense without the header."""

import re
from collections.abc import Iterable
from itertools import zip_longest

from brain_pipeline.schema.documents import Block, Parsed, Range, Span
from brain_pipeline.sources import numbers
from brain_pipeline.sources.dates import UndecidedDates, read_days, split_time
from brain_pipeline.sources.delimited import Table, read_table
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.text import CELL_SEPARATOR, addresses

# Only spellings that can be nothing else are rewritten: 1.2.10 may be a version, and 20260302 or 007 a code.
_WHOLE_YEAR = re.compile(r"(?<!\d)(1[5-9]|2[01])\d\d(?!\d)")
_BARE_NUMBER = re.compile(r"[-−]?(0|[1-9][\d.,'’]*( \d{3})*)([.,]\d+)?")


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    table = read_table(file.text(parsed.warnings))
    read_heading(table, parsed)
    names = table.header.cells if table.header else []
    width = max((len(row.cells) for row in table.rows), default=0)
    if table.header and (long := next((row for row in table.rows if len(row.cells) > len(names)), None)):
        parsed.warnings.append(
            f"line {long.lines[0]} has more cells than the header, so some may stand under the wrong name. "
            "Name every column, and quote cells that hold the separator."
        )
    columns = [_uniform([row.cell(n) for row in table.rows], file, parsed.warnings) for n in range(width)]
    for row, cells in zip(table.rows, zip(*columns, strict=True), strict=True):
        parsed.blocks.append(labelled_row(zip_longest(names, cells, fillvalue=""), row.lines))
    if table.header and not table.rows:
        parsed.blocks.append(labelled_row((("", name) for name in names), table.header.lines))
    return parsed


def read_heading(table: Table, parsed: Parsed) -> None:
    """A lone first cell is the title. Whatever else stands above the header is kept as the `notes` property."""
    notes = [", ".join(row.filled) for row in table.above]
    if table.above and len(table.above[0].filled) == 1:
        parsed.title = notes.pop(0).lstrip("# ")
    if notes:
        parsed.properties["notes"] = notes


def labelled_row(cells: Iterable[tuple[str, str]], lines: Range | None, section: str = "", unit: str = "line") -> Block:
    """`Name: Ada | Town: Ely`. The labels are marked, so that none is taken for a name."""
    text = ""
    labels = []
    for label, value in cells:
        if value:
            text += CELL_SEPARATOR if text else ""
            if label:
                labels.append(Span("literal", len(text), len(text) + len(label)))
                text += f"{label}: "
            text += value
    return Block(text, "row", (*labels, *addresses(text)), section, lines, unit=unit)


def _uniform(cells: list[str], file: SourceFile, warnings: list[str]) -> list[str]:
    """A column of dates in ISO form, or of numbers with a decimal point. Any other stays as it is written."""
    filled = [cell for cell in cells if cell]
    dated = [cell if _WHOLE_YEAR.search(cell) and not cell.isdigit() else "" for cell in cells]
    if 2 * sum(map(bool, dated)) >= len(filled):
        try:
            days = read_days(dated, file.settings.date_order, file.language)
        except UndecidedDates as doubt:
            warnings.append(f"a column was kept as text and not read as dates: {doubt}")
            return cells
        if any(days):
            return [
                f"{day} {split_time(cell)[1]}".strip() if day else cell for day, cell in zip(days, cells, strict=True)
            ]
    figures = [cell if _BARE_NUMBER.fullmatch(cell) and numbers.readings(cell) else "" for cell in cells]
    if 2 * sum(map(bool, figures)) <= len(filled) or not any("," in cell or "." in cell for cell in figures):
        return cells
    try:
        values = numbers.read_numbers(figures, file.settings.decimal_mark)
    except numbers.UndecidedNumbers:
        return cells  # Such as 1.234, which a reader can judge as it stands.
    return [cell if value is None else f"{value:f}" for value, cell in zip(values, cells, strict=True)]
