"""Tables that are drawn with rules. Rules that cross make a grid, and a cell reaches as far as no rule parts it."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from brain_pipeline.sources.parsers.pdf.geometry import BoxedCell, Page, Rule, Run, Table, rows_of
from brain_pipeline.sources.parsers.pdf.layout import cells_of
from brain_pipeline.sources.parsers.pdf.rules import MIN_LENGTH, SLACK

MAX_RULES = 1000
MAX_CELL_CHARS = 1500
"""A few boxes with more text, or with tables in them, are a page's frames."""
MIN_FILLED = 0.15
"""The share of its cells that have text. The grid of a chart has less."""

Place = tuple[int, int]


def with_ruled_tables(page: Page) -> Page:
    """The runs of each table give way to one that keeps its place."""
    runs = page.runs
    for rules in _crossing(page.rules) if len(page.rules) <= MAX_RULES else ():
        xs, ys = _edges(rules, is_down=True), _edges(rules, is_down=False)
        inside = [run for run in runs if xs[0] < run.centre < xs[-1] and ys[0] < run.middle < ys[-1] and not run.table]
        if len(xs) > 2 and len(ys) > 2 and inside and _is_table(boxes := _boxes(rules, xs, ys, inside)):
            table, size = Table(page.number, rows_of(inside), xs, boxes), inside[0].size
            text, taken = " ".join(run.text for run in inside), set(map(id, inside))
            runs = [run for run in runs if id(run) not in taken]
            runs.append(Run(text, xs[0], ys[0], xs[-1], ys[0] + size, size, inside[0].turn, table=table))
    return page._replace(runs=runs)


def _crossing(rules: Sequence[Rule]) -> Iterator[list[Rule]]:
    """Each set of rules that touch one another."""
    left = {is_down: [rule for rule in rules if rule.is_down == is_down] for is_down in (False, True)}
    while left[True]:
        group = [left[True].pop()]
        for rule in group:
            others = left[not rule.is_down]
            met = {other for other in others if _reaches(rule, other.at) and _reaches(other, rule.at)}
            others[:] = [other for other in others if other not in met]
            group += sorted(met)
        if len(group) > 1:
            yield group


def _reaches(rule: Rule, place: float) -> bool:
    return rule.start - SLACK <= place <= rule.end + SLACK


def _edges(rules: list[Rule], *, is_down: bool) -> list[float]:
    """Where its columns or rows part. A table without a border ends where its inner rules do."""
    edges = sorted({rule.at for rule in rules if rule.is_down == is_down})
    across = [rule for rule in rules if rule.is_down != is_down]
    start, end = min(rule.start for rule in across), max(rule.end for rule in across)
    return [start] * (start < edges[0] - MIN_LENGTH) + edges + [end] * (end > edges[-1] + MIN_LENGTH)


def _boxes(rules: list[Rule], xs: list[float], ys: list[float], runs: list[Run]) -> list[list[BoxedCell]]:
    along, held = defaultdict(list), defaultdict(list)
    for rule in rules:
        along[rule[:2]].append(rule)
    for run in runs:
        held[bisect(ys, run.middle) - 1, bisect(xs, run.centre) - 1].append(run)
    middles, centres = ([(one + other) / 2 for one, other in pairwise(edges)] for edges in (ys, xs))
    # Where a table rules only its header, a missing rule merges nothing.
    is_ruled = [3 * sum(rule.end - rule.start for rule in along[True, x]) > ys[-1] - ys[0] for x in xs]
    covered: set[Place] = set()

    def is_open(row: int, column: int, *, to_the_left: bool) -> bool:
        """Whether a place is one with that to its left, or with that above it."""
        if row == len(middles) or column == len(centres) or (row, column) in covered:
            return False
        if to_the_left and row > 0 and not is_ruled[column]:
            return False
        edge, place = (xs[column], middles[row]) if to_the_left else (ys[row], centres[column])
        return not any(rule.start < place < rule.end for rule in along[to_the_left, edge])

    boxes: list[list[BoxedCell]] = [[] for _ in middles]
    for row, column in ((row, column) for row in range(len(middles)) for column in range(len(centres))):
        if (row, column) in covered:
            continue
        right, bottom = column + 1, row + 1
        while is_open(row, right, to_the_left=True) and not _are_two(held, row, column, right):
            right += 1
        while all(is_open(bottom, each, to_the_left=False) for each in range(column, right)):
            bottom += 1
        places = [(y, x) for y in range(row, bottom) for x in range(column, right)]
        covered.update(places)
        boxes[row].append(BoxedCell([run for place in places for run in held[place]], bottom - row, right - column))
    return boxes


def _are_two(held: dict[Place, list[Run]], row: int, column: int, right: int) -> bool:
    """Whether one line has text on both sides of a missing rule."""
    before = [run for each in range(column, right) for run in held[row, each]]
    return any(run.is_level_with(other.top, other.bottom) for run in before[:1] for other in held[row, right])


def _is_table(boxes: list[list[BoxedCell]]) -> bool:
    cells = [cell for row in boxes for cell in row]
    filled = [sum(bool(cell.runs) for cell in row) for row in boxes]
    if sum(count > 1 for count in filled) < 1 or sum(map(bool, filled)) < 2 or sum(filled) < MIN_FILLED * len(cells):
        return False
    is_long = len(cells) < 8 and any(sum(len(run.text) for run in cell.runs) > MAX_CELL_CHARS for cell in cells)
    return not is_long and not any(map(_holds_a_table, cells))


def _holds_a_table(cell: BoxedCell) -> bool:
    lines = rows_of(cell.runs)
    return sum(len(cells_of(line)) > 1 for line in lines) > max(2, len(lines) / 2)
