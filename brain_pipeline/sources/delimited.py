"""Finds the table in a CSV file as people export one: its separator, its header and what stands above."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice
from typing import NamedTuple

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Range
from brain_pipeline.sources import numbers
from brain_pipeline.sources.tables import holds_values

SEPARATORS = "\t;,|"
SAMPLE_ROWS = 200
MAX_ROWS_ABOVE = 30
RAGGED = 0.75
"""What a row counts for a separator that cuts it, but into an unusual number of cells."""
FROM_THE_TOP = 0.2
"""What it counts for a separator that it cuts the first rows, and so the header."""

_DECLARED = re.compile(r'"?sep=(.)"?[,;]*', re.IGNORECASE)
_FENCE = re.compile(r"\A```\w*$|^```\s*\Z", re.MULTILINE)
"""Around a table that was copied from a chat."""

csv.field_size_limit(2**31 - 1)


class Row(NamedTuple):
    lines: Range
    cells: list[str]
    """Trimmed, and without the empty ones at its end."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Table:
    above: list[Row]
    """A title and notes."""
    header: Row | None
    rows: list[Row]
    """Without blank rows and repeats of the header."""


def read_table(text: str, usual: str = ",") -> Table:
    """`usual` is the separator that the file's ending names."""
    lines = _FENCE.sub("", text).splitlines(keepends=True)
    if declared := _DECLARED.fullmatch(text.partition("\n")[0]):
        separator, lines[0] = declared[1], "\n"
    else:
        separator = _separator(lines, usual)
    rows = [row for row in (_checked(record, lines, separator) for record in _records(lines, separator)) if row.cells]
    if not rows:
        return Table([], None, [])
    start = _first_row(rows[:SAMPLE_ROWS])
    if holds_values(rows[start].cells):
        return Table(rows[:start], None, rows[start:])
    return Table(rows[:start], rows[start], [row for row in rows[start:] if row.cells != rows[start].cells])


def _records(lines: Sequence[str], separator: str, *, strict: bool = False) -> Iterator[tuple[Range, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    first = 1
    for cells in reader:
        yield (first, reader.line_num), cells
        first = reader.line_num + 1


def _checked(record: tuple[Range, list[str]], lines: Sequence[str], separator: str) -> Row:
    """A stray quote is harmless within a line, but one that is left open would swallow the rows below it."""
    (first, last), cells = record
    if last > first:
        try:
            list(_records(lines[first - 1 : last], separator, strict=True))
        except csv.Error:
            raise UnreadableSource(f"a quote that opens on line {first} is never closed. Close it.") from None
    cells = [" ".join(cell.split()) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return Row((first, last), cells)


def _separator(lines: Sequence[str], usual: str) -> str:
    """The right one cuts the header as it cuts the rows. Values may hold any other, and more often."""
    samples = {each: [cells for _, cells in islice(_records(lines, each), SAMPLE_ROWS)] for each in SEPARATORS}
    fits = {each: _fit(records, each) for each, records in samples.items()}
    if usual == "\t" and fits[usual][0] > 1 / 2:
        return usual
    # Of equals the first wins, as a comma is the likeliest part of a value. One column is read as if it had tabs.
    return max(SEPARATORS, key=fits.__getitem__)


def _fit(records: list[list[str]], separator: str) -> tuple[float, int]:
    """How evenly it cuts the rows, and into how many cells."""
    records = [cells for cells in records if any(cell.strip() for cell in cells)]
    widths = Counter(len(cells) for cells in records if len(cells) > 1)
    if not widths or (separator != "\t" and _is_one_column(records)):
        return 0, 0
    width, count = max(widths.items(), key=lambda entry: (entry[1], entry[0]))
    share = (count + (widths.total() - count) * RAGGED) / len(records)
    share += FROM_THE_TOP * all(len(cells) > 1 for cells in records[:3])
    if sum(any('"' in cell for cell in cells) for cells in records) > len(records) / 2:
        share /= 2  # Quotes that are left hanging belong to another separator.
    return share, width


def _is_one_column(records: list[list[str]]) -> bool:
    """Under a lone name, the separator is a decimal comma, or a mark that few of the rows have."""
    named, *rest = [cells for cells in records if cells]
    are_numbers = all(len(cells) <= 2 and numbers.readings(",".join(cells)) for cells in rest)
    below_title = [len(cells) > 1 for cells in dropwhile(lambda cells: len(cells) == 1, rest)]
    return len(named) == 1 and (are_numbers or 2 * sum(below_title) <= len(below_title))


def _first_row(rows: list[Row]) -> int:
    """The header, or the first row of a table without one: the first that is about as full as the table is wide."""
    counts = Counter(len(row.filled) for row in rows)
    width = max(counts, key=lambda filled: (counts[filled] * (filled - 1), filled))
    if width > 1 and counts[width] == 1 and counts[1] > MAX_ROWS_ABOVE:
        return 0
    for index, row in enumerate(rows[:MAX_ROWS_ABOVE]):
        # A table's corner is often left empty.
        if len(row.filled) + (not row.cells[0] and len(row.filled) > 1) > width * 2 / 3:
            below = rows[index + 1 : index + 3]
            if not (len(below) == 2 and _is_better_header(row, *below)):
                return index
    return 0


def _is_better_header(row: Row, following: Row, data: Row) -> bool:
    is_apart = following.lines[0] > row.lines[1] + 1 and data.lines[0] == following.lines[1] + 1
    is_wider = len(following.cells) > len(row.cells)
    is_header = not holds_values(following.cells) and holds_values(data.cells)
    return is_header and (is_wider or (is_apart and len(following.filled) >= len(row.filled)))
