"""The one table model. Every format's parser gives its cells to `table_blocks`, which names each value's column."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice, pairwise, repeat, zip_longest

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Block, Range, Span
from brain_pipeline.sources import dates, numbers
from brain_pipeline.sources.addresses import with_addresses

CELL_SEPARATOR = " | "
NAME_SEPARATOR = " / "
"""Between the names of a column that has several header rows, and of the columns that one cell covers."""
MAX_NAME_CHARS = 80
MAX_REPEATED_CHARS = 200
"""A longer cell that covers several rows is written once, so that the text grows no faster than the file."""
MAX_COLUMN_SPAN = 1000
"""As in HTML."""
MAX_COVERED = 1_000_000
"""How many places merged cells may cover, besides `MAX_COVERED_BY_EACH` for every cell that the table has."""
MAX_COVERED_BY_EACH = 20
SAMPLE_ROWS = 50

_NEW_ENTRY = re.compile(r"(?<=[^\s.,;:!?/-])\n(?=\s*(\S))")
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True, slots=True)
class Cell:
    text: str = ""
    marks: tuple[Span, ...] = ()
    rows: int = 1
    """How many rows it covers. As in HTML, the places that it covers have no cell of their own."""
    columns: int = 1
    is_header: bool = False
    """Whether the file marks it as a name, or sets it in bold."""


_EMPTY = Cell()
_AS_ABOVE = Cell("(as above)")
Cells = Sequence[Cell | str]


def table_blocks(
    rows: Iterable[Cells],
    *,
    header_rows: int | None = None,
    lines: Iterable[Range | None] | None = None,
    section: str = "",
    unit: str = "line",
) -> Iterator[Block]:
    """A block for each row that has text: `Column: value | Column: value`, or without a header `value | value`.

    `header_rows` is for formats that know how many rows hold names; otherwise the cells decide, and a title may stand
    above them. `lines` has each row's place in the file, counted in `unit`. Rows are read one at a time.
    """
    placed = zip(_grid(rows), repeat(None) if lines is None else lines, strict=False)
    filled = ((row, place) for row, place in placed if header_rows is not None or any(cell.text for cell in row))
    sample = list(islice(filled, SAMPLE_ROWS))
    start, end = (0, header_rows) if header_rows is not None else _find_header([row for row, _ in sample])
    header = [row for row, _ in sample[start:end]]
    names = [_joined(map(_as_name, column)) for column in zip_longest(*header, fillvalue=_EMPTY)]
    if not any(cell.text for row, _ in sample[end:] for cell in row) and len(sample) < SAMPLE_ROWS:
        start = end = len(sample)  # A header with nothing below it is all that the table says.
    repeats = {tuple(cell.text for cell in row) for row in header}
    for number, (row, place) in enumerate(sample[:end]):
        is_shown = number < start or any(map(_is_more_than_a_name, row))
        if is_shown and (block := _row_block(row, [], place, section, unit)):
            yield block
    for row, place in chain(sample[end:], filled):
        if tuple(cell.text for cell in row) not in repeats and (block := _row_block(row, names, place, section, unit)):
            yield block


def merge_cells(grid: Iterable[Cells], merged: Iterable[tuple[Range, Range]]) -> Iterator[list[Cell]]:
    """Rows for `table_blocks` from a full grid, as a spreadsheet has one.

    `merged` holds the (row, column) of the first and the last cell of each merged range, from 0.
    """
    starting: dict[int, list[tuple[int, int, int]]] = {}
    for (top, left), (bottom, right) in merged:
        starting.setdefault(top, []).append((left, min(right, left + MAX_COLUMN_SPAN - 1), bottom))
    reaching: list[tuple[int, int, int]] = []
    for number, row in enumerate(grid):
        cells, own = [_cell(cell) for cell in row], starting.get(number, [])
        reaching = [each for each in reaching if each[2] >= number]
        covered = {column for left, right, _ in reaching for column in range(left, right + 1)}
        for left, right, bottom in own:
            cells += [_EMPTY] * (left + 1 - len(cells))
            cells[left] = replace(cells[left], rows=bottom - number + 1, columns=right - left + 1)
            covered.update(range(left + 1, right + 1))
        reaching += own
        yield [cell for column, cell in enumerate(cells) if column not in covered]


def labelled_row(
    cells: Iterable[tuple[str, Cell | str]], lines: Range | None, section: str = "", unit: str = "line"
) -> Block:
    """`Name: Ada | Town: Ely`. The labels are marked, so that none is taken for a name."""
    return _written(((label, cell) for label, each in cells if (cell := _cell(each)).text), lines, section, unit)


def holds_values(texts: Iterable[str]) -> bool:
    """Whether a row has a number or a date, and so is no header. Years may head columns."""
    return any(not _YEAR.fullmatch(text) and (numbers.readings(text) or dates.readings(text)) for text in texts if text)


def _cell(given: Cell | str) -> Cell:
    if isinstance(given, str):
        return Cell(" ".join(given.split())) if given else _EMPTY
    if "\n" not in given.text:
        return given
    # A row is one line, and names that stood below each other must not run together.
    breaks = [found.start() for found in _NEW_ENTRY.finditer(given.text) if not found[1].islower()]
    parts = (given.text[start:end] for start, end in pairwise([0, *breaks, len(given.text)]))
    marks = (
        Span(kind, start + bisect_right(breaks, start), end + bisect_left(breaks, end), target)
        for kind, start, end, target in given.marks
    )
    return replace(given, text=";".join(parts).replace("\n", " "), marks=tuple(marks))


def _grid(rows: Iterable[Cells]) -> Iterator[list[Cell]]:
    """Each row with a cell in every column. A merged cell stands in all the places that it covers."""
    hanging: dict[int, tuple[Cell, int]] = {}
    allowance = MAX_COVERED
    for number, given in enumerate(rows):
        row: list[Cell] = []
        hanging = {column: entry for column, entry in hanging.items() if entry[1] > number}
        above = {column: cell for column, (cell, _) in hanging.items()}
        for cell in map(_cell, given):
            while len(row) in above:
                row.append(above[len(row)])
            columns = range(len(row), len(row) + min(max(cell.columns, 1), MAX_COLUMN_SPAN))
            if cell.rows > 1:
                repeated = cell if len(cell.text) <= MAX_REPEATED_CHARS else replace(_AS_ABOVE, columns=cell.columns)
                hanging |= dict.fromkeys(columns, (repeated, number + cell.rows))
            row += [cell] * len(columns)
            allowance += MAX_COVERED_BY_EACH
            if len(row) > allowance:
                break
        row += [above.get(column, _EMPTY) for column in range(len(row), max(above, default=-1) + 1)]
        if (allowance := allowance - len(row)) < 0:
            remedy = "Unmerge them, or list it in .brainignore."
            raise UnreadableSource(f"a table's merged cells cover more than {MAX_COVERED:,} places. {remedy}")
        while row and not row[-1].text:
            row.pop()
        yield row


def _find_header(rows: list[list[Cell]]) -> Range:
    """The first row of the header, and the first below it. They are equal if there is none."""
    width = max(map(len, rows), default=0)
    start = next((n for n, row in enumerate(rows) if len(_distinct(row)) > 1 or _has_corner(row, width)), 0)
    marked = next((n for n, row in enumerate(rows[start:]) if not _is_marked(row)), 0)
    if not marked and (start + 1 >= len(rows) or width < 2 or not _looks_like_names(rows[start], rows[start + 1 :])):
        return start, start
    end = start + 1
    # A name over several columns has their own names below it. A lone bold cell below the header names a group of rows.
    while end + 1 < len(rows) and _has_subheads(rows[end - 1], rows[end], is_marked=end < start + marked):
        end += 1
    return start, end


def _has_subheads(row: list[Cell], below: list[Cell], *, is_marked: bool) -> bool:
    if len(_distinct(below)) < 2:
        return False
    is_split = any(
        cell.columns > 1 and under is not cell and under.text for cell, under in zip(row, below, strict=False)
    )
    return (is_marked or is_split) and not holds_values(cell.text for cell in below)


def _distinct(row: list[Cell]) -> list[Cell]:
    return list({id(cell): cell for cell in row if cell.text}.values())


def _has_corner(row: list[Cell], width: int) -> bool:
    """The header of a table whose first column has no name."""
    return len(row) == width > 1 and not row[0].text and bool(row[1].text)


def _is_marked(row: list[Cell]) -> bool:
    return all(cell.is_header for cell in row if cell.text)


def _looks_like_names(row: list[Cell], below: list[list[Cell]]) -> bool:
    texts, width = [cell.text for cell in _distinct(row)], max(map(len, below))
    if holds_values(texts) or max(map(len, texts)) > MAX_NAME_CHARS or _is_name_and_value(row):
        return False
    if sum(bool(cell.text) for cell in row) + (not row[0].text) <= width * 2 / 3:
        return False
    # In a form, the second of two columns has dates, numbers and words among each other.
    values = [holds_values([other[1].text]) for other in below if len(other) == 2 and other != row]
    return width != 2 or not 0 < 2 * sum(values) <= len(values)


def _is_name_and_value(row: list[Cell]) -> bool:
    """A row of a form: `Chair:` and then `Ada`."""
    cells = _distinct(row)
    return len(cells) > 1 and _is_name(cells[0]) and not _is_name(cells[1])


def _is_name(cell: Cell) -> bool:
    return cell.is_header or cell.text.endswith(":")


def _is_more_than_a_name(cell: Cell) -> bool:
    """Whether a header's cell holds something that the rows below do not repeat."""
    return len(cell.text) > MAX_REPEATED_CHARS or any(mark.kind in ("link", "embed", "tag") for mark in cell.marks)


def _as_name(cell: Cell) -> str:
    """A name on two lines is one name, and every row repeats it."""
    name = cell.text.rstrip(":").replace("; ", " ")
    return name if len(name) <= MAX_REPEATED_CHARS else f"{name[:MAX_REPEATED_CHARS]}…"


def _joined(names: Iterable[str]) -> str:
    return NAME_SEPARATOR.join(dict.fromkeys(part for name in names if name for part in name.split(NAME_SEPARATOR)))


def _row_block(row: list[Cell], names: list[str], lines: Range | None, section: str, unit: str) -> Block | None:
    filled = _distinct(row)
    if not filled:
        return None
    if len(filled) == 1 and row[0].columns >= max(len(names), 2):  # A title, or the name of the rows below it.
        return _written([("", row[0])], lines, section, unit)
    if not names and len(filled) == 2 and _is_name_and_value(row) and not any(m.target for m in filled[0].marks):
        return _written([(filled[0].text.rstrip(": "), filled[1])], lines, section, unit)
    pairs = []
    for _, places in groupby(enumerate(row), key=lambda place: id(place[1]) if place[1].columns > 1 else -1 - place[0]):
        columns = [column for column, _ in places]
        # Without names, only its place tells a value's column, so empty cells keep theirs.
        if row[columns[0]].text or (not names and len(filled) > 1):
            pairs.append((_joined(names[columns[0] : columns[-1] + 1]), row[columns[0]]))
    return _written(pairs, lines, section, unit)


def _written(cells: Iterable[tuple[str, Cell]], lines: Range | None, section: str, unit: str) -> Block:
    text = ""
    marks: list[Span] = []
    for number, (label, cell) in enumerate(cells):
        text += CELL_SEPARATOR if number else ""
        if label:
            marks.append(Span("literal", len(text), len(text) + len(label)))
            text += f"{label}: "
        marks += (mark.moved(len(text)) for mark in cell.marks)
        text += cell.text
    return Block(text, "row", with_addresses(text, marks), section, lines, unit=unit)
