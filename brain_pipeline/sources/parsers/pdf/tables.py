"""Turns a PDF's tables into cells for the one table model. Without rules, columns are found by how text lines up."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from brain_pipeline.schema.documents import Block
from brain_pipeline.sources.parsers.pdf.geometry import BoxedCell, Row, Run, Table, rows_of
from brain_pipeline.sources.parsers.pdf.layout import cells_of, line_of
from brain_pipeline.sources.parsers.pdf.rules import SLACK
from brain_pipeline.sources.tables import Cell, holds_values, table_blocks

MAX_ROW_STEP = 3.5
"""In line heights."""
TIGHT = 0.87
"""The lines of one cell are closer than this share of the step between rows."""

Column = tuple[float, float]
Line = dict[int, list[Run]]
"""Runs by the first column that they stand in."""
CellMaker = Callable[[list[Run]], Cell]


def tables_and_lines(rows: list[Row], page: int) -> Iterator[Table | Run]:
    """The lines of a stretch of text, with a table in place of those that are ruled or line up in columns."""
    start = 0
    while start < len(rows):
        end = _table_end(rows, start)
        lines = [cells_of(row, in_table=True) for row in rows[start:end]]
        if len(lines) > 1 and _line_up(lines, _columns(lines)):
            yield Table(page, lines)
        else:
            for row in rows[start:end]:
                if text := [run for run in row if not run.table]:
                    yield line_of(text)
                yield from (run.table for run in row if run.table)
        start = end


def continues(parts: Sequence[Table], table: Table) -> bool:
    """Whether it has no header of its own, and the columns of the table before."""
    before, (first, *rest) = parts[0], table.lines
    has_names = not _has_values(first) and any(map(_has_values, rest)) and len(first) > 1
    if table.page > parts[-1].page + 1 or has_names or all(run.is_bold for run in first):
        return False
    if table.page == parts[-1].page and not _has_values(first):
        return False
    if before.edges or table.edges:
        edges = zip(before.edges, table.edges, strict=False)
        return len(before.edges) == len(table.edges) and all(abs(one - other) <= SLACK for one, other in edges)
    columns = _columns(before.lines)
    return len(_columns(before.lines + table.lines)) == len(columns) and _line_up(table.lines, columns)


def blocks_of(parts: Sequence[Table], make_cell: CellMaker) -> dict[Table, list[Block]]:
    """The blocks of each part of one table."""
    columns = _columns([line for part in parts for line in part.lines]) if not parts[0].edges else []
    rows = [
        (number, [replace(make_cell(box.runs), rows=box.rows, columns=box.columns) for box in row])
        for number, part in enumerate(parts)
        for row in (_boxed_rows(part) if part.edges else _aligned_rows(part.lines, columns))
    ]
    header_rows = None if parts[0].edges or _may_have_header([row for _, row in rows]) else 0
    blocks: dict[Table, list[Block]] = {part: [] for part in parts}
    places = [(number, number) for number, _ in rows]
    for block in table_blocks([row for _, row in rows], header_rows=header_rows, lines=places):
        part = parts[block.lines[0] if block.lines else 0]
        blocks[part].append(replace(block, section=f"page {part.page}", lines=None))
    return blocks


def _may_have_header(rows: list[list[Cell]]) -> bool:
    """Words also line up in a form, or as two addresses side by side, where no line heads the others."""
    first, *rest = ([cell for cell in row if cell.text] for row in rows)
    with_values = sum(holds_values(cell.text for cell in row) for row in rest)
    is_full = len(first) + 1 >= len(rows[0]) > 2 and 2 * sum(len(row) > 2 for row in rest) > len(rest)
    if first[0].is_header or first[0].text.endswith(":"):
        return True
    # A name with nothing below it is not written, so a few rows must not lose their first to a guess.
    has_spare_names = len(rest) < 3 and len(first) > max(map(len, rest), default=0) + 1
    return (is_full or 2 * with_values > len(rest)) and not has_spare_names


def _has_values(runs: Sequence[Run]) -> bool:
    return holds_values(run.text for run in runs)


def _step(above: Row, below: Row) -> float:
    return below[0].middle - above[0].middle


def _table_end(rows: list[Row], start: int) -> int:
    """A line of one cell belongs to a table if it keeps to one column, and to the table's spacing."""
    widest, steps = cells_of(rows[start]), list[float]()
    end = start + 1
    for index in range(start + 1, len(rows) if len(widest) > 1 and not any(run.table for run in rows[start]) else 0):
        row, cells, step = rows[index], cells_of(rows[index]), _step(rows[index - 1], rows[index])
        size, usual = min(row[0].size, widest[0].size), max(steps, default=step)
        if any(run.table for run in row) or step > min(MAX_ROW_STEP * size, max(1.8 * usual, 2 * size)):
            break
        if len(cells) > 1:
            widest, end = max(widest, cells, key=len), index + 1
            steps.append(step)
        elif len(_overlapped(cells[0], [(c.left, c.right) for c in widest])) > 1 or step > 1.2 * usual:
            break
        elif steps and end == index and (cells[0].left > widest[0].right or step < TIGHT * usual):
            end = index + 1  # The last row's wrapped text.
    return end


def _overlapped(run: Run, columns: Sequence[Column]) -> list[int]:
    return [n for n, (left, right) in enumerate(columns) if min(right, run.right) > max(left, run.left)]


def _line_up(lines: list[Row], columns: list[Column]) -> bool:
    runs = [run for line in lines for run in line]
    fitting = [found[0] for run in runs if len(found := _overlapped(run, columns)) == 1]
    return len(columns) > 1 and len(fitting) > 0.7 * len(runs) and len(set(fitting)) < 0.8 * len(runs)


def _columns(lines: list[Row]) -> list[Column]:
    """The fullest lines go first, so that a merged cell finds its columns there and does not make them one."""
    columns: list[Column] = []
    for run in (run for line in sorted(lines, key=len, reverse=True) for run in line):
        if not (found := _overlapped(run, columns)):
            columns = sorted([*columns, (run.left, run.right)])
        elif len(found) == 1:
            columns[found[0]] = min(columns[found[0]][0], run.left), max(columns[found[0]][1], run.right)
    return _under_their_names(columns, lines)


def _under_their_names(columns: list[Column], lines: list[Row]) -> list[Column]:
    """Numbers are set to the right and words to the left, so values may stand beside their name and not below it."""
    named = {n for run in lines[0] for n in _overlapped(run, columns)}
    values = {n: run for line in lines[1:] for run in line for n in _overlapped(run, columns)}
    free, joined = named - values.keys(), set()
    for n in sorted(values.keys() - named):
        sides = (n - 1, n + 1) if _has_values([values[n]]) else (n + 1, n - 1)
        if (name := next((side for side in sides if side in free), None)) is not None:
            free.remove(name)
            joined.add(min(n, name))
    return [(left, columns[n + (n in joined)][1]) for n, (left, _) in enumerate(columns) if n - 1 not in joined]


def _aligned_rows(lines: list[Row], columns: list[Column]) -> Iterator[list[BoxedCell]]:
    placed: list[Line] = []
    for line in lines:
        placed.append(defaultdict(list))
        for run in line:
            placed[-1][min(_overlapped(run, columns), default=0)].append(run)
    for row in _records(placed):
        cells, column = [], 0
        while column < len(columns):
            runs = row.get(column, [])
            last = max((n for run in runs for n in _overlapped(run, columns)), default=column)
            end = min([last + 1, *(n for n in row if n > column)])
            cells.append(BoxedCell(runs, columns=end - column))
            column = end
        yield cells


def _boxed_rows(table: Table) -> Iterator[Sequence[BoxedCell]]:
    """Statements and price lists rule their columns and not their rows, so one box holds many of them."""
    for row in table.boxes:
        stacks = [rows_of(cell.runs) for cell in row]
        values = [sum(map(_has_values, stack)) for stack in stacks if all(map(_has_values, stack))]
        is_list = max(values, default=0) > 1 or (len(table.boxes) < 4 and len({len(s) for s in stacks}) == 1)
        if not is_list or sum(len(stack) > 1 for stack in stacks) < 2 or any(cell.rows > 1 for cell in row):
            yield row
            continue
        column_of = {id(run): n for n, cell in enumerate(row) for run in cell.runs}
        lines: list[Line] = []
        for line in rows_of(run for cell in row for run in cell.runs):
            lines.append(defaultdict(list))
            for run in line:
                lines[-1][column_of[id(run)]].append(run)
        records = _records(lines) if max(values, default=0) > 1 or len(lines) > 3 else None
        yield from ([c._replace(runs=r.get(n, [])) for n, c in enumerate(row)] for r in records) if records else [row]


def _records(lines: list[Line]) -> list[Line]:
    """Joins each line that only goes on with the text of the cells above it to their row."""
    firsts = [line[min(line)] for line in lines]
    steps, fullest = [0, *(_step(*pair) for pair in pairwise(firsts))], max(map(len, lines[1:]), default=0)
    pitch = median([step for step, line in zip(steps[1:], lines[1:], strict=True) if len(line) == fullest] or [0])
    records = [dict(lines[0])]
    for line, step in zip(lines[1:], steps[1:], strict=True):
        above = records[-1]
        has_own_values = any(_has_values(runs) and _has_values(above.get(n, [])) for n, runs in line.items())
        is_words = len(line) < fullest and line.keys() <= above.keys() and not any(map(_has_values, line.values()))
        is_lower = all(
            runs[0].text[0].islower() and not above.get(n, runs)[0].text.islower() for n, runs in line.items()
        )
        is_aside = 0 not in line and (len(line) == 1 or any(map(_has_values, above.values())))
        if not has_own_values and (step < TIGHT * pitch or (is_words and (is_aside or is_lower))):
            records[-1] = {n: above.get(n, []) + line.get(n, []) for n in above.keys() | line.keys()}
        else:
            records.append(dict(line))
    return records
