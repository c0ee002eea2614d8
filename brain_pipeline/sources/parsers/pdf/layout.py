"""Reading order from geometry, since the order in which a PDF draws its text may be any.

A page is cut at a gutter into bands of two columns, parted by whatever crosses the gutter, and each column is cut
again: a recursive XY cut that tolerates titles and figures across the page.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from brain_pipeline.sources.parsers.pdf.geometry import Page, Row, Run, rows_of
from brain_pipeline.sources.parsers.text import BULLET
from brain_pipeline.sources.tables import CELL_SEPARATOR

COLUMN_CHARS = 16
"""Text beside text is a table, and is read across, unless the lines on both sides are as long as this."""
MAX_GUTTERS_TRIED = 6
MARGIN = 0.12
"""The share of a page's height, at either end, in which running heads stand."""
CELL_GAP = 1.3
"""In line heights. No space between words is as wide."""
TABLE_GAP = 0.5
"""What parts two cells of a line that is known to be in a table."""

_LEADER = re.compile(r"(?<=[^. ])(?: ?\.){6,}+ ?(?=.)")
"""The dots between an entry of the contents and its page."""
_NUMBER = re.compile(r"\d{1,5}")
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:(?:page|p[áa]gina|seite|p\.) ?)?(\d{1,4}|[ivx]{1,6})(?: ?(?:of|de|von|/) ?\d+)?[-–— ]*", re.I
)


def columns(page: Page) -> Iterator[list[Row]]:
    """The page's stretches of text in reading order, each as its lines. Text at an angle comes last."""
    for turn, _ in Counter(run.turn for run in page.runs).most_common():
        yield from _cut([run for run in page.runs if run.turn == turn])


def cells_of(row: Row, *, in_table: bool = False) -> Row:
    """A line's runs, joined where no more than a space parts them."""
    cells, size = [row[0]], max(row, key=lambda run: len(run.text)).size
    for before, run in pairwise(row):
        # Justified text stretches the space after punctuation most.
        least = size * (TABLE_GAP if in_table else CELL_GAP * (3 if before.text[-1] in ".,;:?!" else 1))
        if run.left - before.right > least and not _is_bullet(cells):
            cells.append(run)
        else:
            cells[-1] = _joined([cells[-1], run], " ")
    return cells


def line_of(row: Row) -> Run:
    cells = cells_of(row)
    line = _joined(cells, CELL_SEPARATOR)
    text, leaders = _LEADER.subn(CELL_SEPARATOR, line.text)
    return replace(line, text=text, is_row=len(cells) + leaders > 1)


def body_size(pages: Iterable[Page]) -> float:
    sizes: Counter[float] = Counter()
    for run in (run for page in pages for run in page.runs):
        sizes[round(run.size, 1)] += len(run.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def without_running_heads(pages: list[Page]) -> list[Page]:
    """Drop page numbers, and margin lines that recur on other pages, the same or counting along with the page."""
    size = body_size(pages)
    margins = [list(_margin_runs(page, size)) for page in pages]
    seen = defaultdict(set)
    for page, runs in zip(pages, margins, strict=True):
        for key in (key for run in runs for key in _keys(run, page)):
            seen[key].add(page.number)
    enough = 2 if len(pages) <= 4 else 3
    kept = []
    for page, runs in zip(pages, margins, strict=True):
        heads = [run for run in runs if any(len(seen[key]) >= enough for key in _keys(run, page))]
        # A short chapter's name recurs too seldom to count, but stands beside the page's number.
        numbers = [run for run in heads if run.text.isdecimal()]
        heads = [run for run in runs if run in heads or any(run.is_level_with(n.top, n.bottom) for n in numbers)]
        dropped = set(map(id, heads)) if len(heads) < len(page.runs) else set()
        dropped |= set(map(id, _page_numbers(page)))
        kept.append(page._replace(runs=[run for run in page.runs if id(run) not in dropped]))
    return kept


def _margin_runs(page: Page, size: float) -> Iterator[Run]:
    margin, rows = MARGIN * (page.bottom - page.top), rows_of(page.runs)
    for edge in (rows, rows[::-1]):
        # A running head stands apart from the body, which a table's first or last row does not.
        depth = next((n for n in (2, 1) if len(edge) > n and _are_apart(edge[n - 1], edge[n])), len(edge) == 1)
        for run in (run for row in edge[:depth] for run in row):
            if run.size <= size * 1.3 and not page.top + margin < run.middle < page.bottom - margin:
                yield run


def _keys(run: Run, page: Page) -> Iterator[tuple[object, ...]]:
    is_above = run.middle < (page.top + page.bottom) / 2
    yield is_above, run.text
    for found in _NUMBER.finditer(run.text):
        yield is_above, run.text[: found.start()], int(found[0]) - page.number, run.text[found.end() :]


def _page_numbers(page: Page) -> Iterator[Run]:
    rows, margin = rows_of(page.runs), 2 * MARGIN * (page.bottom - page.top)
    for edge in (rows, rows[::-1]):
        if len(edge) > 1 and len(edge[0]) == 1 and _are_apart(edge[0], edge[1]):
            run = edge[0][0]
            found = _PAGE_NUMBER.fullmatch(run.text)
            is_year = found and len(found[1]) == 4 and page.number < 500
            if found and not is_year and not page.top + margin < run.middle < page.bottom - margin:
                yield run


def _are_apart(one: Row, other: Row) -> bool:
    return abs(one[0].middle - other[0].middle) > 1.7 * min(one[0].size, other[0].size)


def _is_bullet(cells: Row) -> bool:
    """Whether all that stands before a run is a list's bullet or number."""
    return len(cells) == 1 and bool(BULLET.fullmatch(f"{cells[0].text} "))


def _joined(runs: Row, separator: str) -> Run:
    return replace(
        max(runs, key=lambda run: len(run.text)),
        text=separator.join(run.text for run in runs),
        left=runs[0].left,
        right=max(run.right for run in runs),
        is_bold=all(run.is_bold for run in runs),
        links=tuple(link for run in runs for link in run.links),
    )


def _cut(runs: list[Run]) -> Iterator[list[Row]]:
    rows = rows_of(runs)
    # A column's left edge is shared by many lines.
    edges = Counter(round(run.left) for run in runs if len(run.text) >= COLUMN_CHARS)
    options = [list(_bands(rows, edge - 2)) for edge, _ in edges.most_common(MAX_GUTTERS_TRIED)]
    best = max(options, key=_runs_in_columns, default=[])
    if not _runs_in_columns(best):
        yield rows
        return
    for is_split, bands in groupby(best, key=lambda band: len(band) == 2):
        sides = [side for band in bands for side in band]
        if is_split:
            for side in sides:
                yield from _cut(side)
        else:
            yield from _cut([run for side in sides for run in side])


def _runs_in_columns(bands: list[list[list[Run]]]) -> int:
    return sum(len(side) for band in bands if len(band) == 2 for side in band)


def _bands(rows: list[Row], gutter: float) -> Iterator[list[list[Run]]]:
    """Each band as its two columns, or as one where the gutter does not hold."""
    for is_crossed, band in groupby(rows, key=lambda row: any(run.left < gutter < run.right for run in row)):
        runs = [run for row in band for run in row]
        left, right = [run for run in runs if run.left < gutter], [run for run in runs if run.left >= gutter]
        if not is_crossed and _are_columns(left, right):
            yield [left, right]
        else:
            yield [runs]


def _are_columns(left: list[Run], right: list[Run]) -> bool:
    if len(left) < 2 or not right or len(left) + len(right) < 4:
        return False
    is_beside = min(run.top for run in right) < max(run.bottom for run in left)
    is_long = all(median(len(run.text) for run in side) >= COLUMN_CHARS for side in (left, right))
    return is_beside and is_long and not _is_table(left, right)


def _is_table(left: list[Run], right: list[Run]) -> bool:
    """Long cells beside each other: a bold line heads both sides, or most lines have a short cell too."""
    rows = [cells_of(row) for row in rows_of([*left, *right])]
    across = [row for row in rows if len(row) > 1]
    with_short = sum(len(row) > 2 and any(len(cell.text) < COLUMN_CHARS for cell in row) for row in across)
    is_headed = any(len(row) > 1 and all(cell.is_bold for cell in row) for row in rows[:1]) and len(rows) > 2
    is_ragged = len(across) == len(rows) and not any(row[0].text[0].islower() for row in rows)
    return (is_headed and (len(rows[0]) > 2 or is_ragged)) or with_short > max(1, len(rows) / 2)
