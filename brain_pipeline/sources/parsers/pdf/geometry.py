"""Text with its place on a page: in points, turned so that the text is upright, with `top` less than `bottom`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Box = tuple[float, float, float, float]
Link = tuple[str, str]
"""A link's words and its address."""


@dataclass(slots=True)
class Run:
    """A stretch of one line with no wide gap in it."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    turn: int = 0
    """Quarter turns of the text on the page."""
    is_row: bool = False
    """Whether it is a whole line of cells that stand apart."""
    is_bold: bool = False
    links: tuple[Link, ...] = ()
    table: "Table | None" = None
    """Set on a run that only keeps a table's place among the lines."""

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def is_level_with(self, top: float, bottom: float) -> bool:
        return min(self.bottom, bottom) - max(self.top, top) > 0.45 * min(self.bottom - self.top, bottom - top)


Row = list[Run]


class Rule(NamedTuple):
    """A line that is drawn across the page or down it, from `start` to `end`."""

    is_down: bool
    at: float
    start: float
    end: float


class BoxedCell(NamedTuple):
    runs: list[Run]
    rows: int = 1
    columns: int = 1


@dataclass(eq=False)
class Table:
    """A table, or the part of one that a page holds."""

    page: int
    lines: list[Row]
    edges: Sequence[float] = ()
    """Where the rules between its columns are, if it has any."""
    boxes: Sequence[Sequence[BoxedCell]] = ()
    """The rows of cells that its rules make."""


class Page(NamedTuple):
    number: int
    top: float
    bottom: float
    runs: list[Run]
    rules: Sequence[Rule] = ()
    unmapped: int = 0
    """How many signs its fonts give no letter for."""

    @property
    def chars(self) -> int:
        return sum(len(run.text) for run in self.runs)


def rows_of(runs: Iterable[Run]) -> list[Row]:
    """Lines from the top, each with its runs from the left."""
    rows: list[Row] = []
    for run in sorted(runs, key=lambda run: run.middle):
        if rows and rows[-1][0].is_level_with(run.top, run.bottom):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [sorted(row, key=lambda run: run.left) for row in rows]


def upright(box: Box, turn: int) -> Box:
    """From PDF's left, bottom, right and top to a reader's left, top, right and bottom."""
    left, bottom, right, top = box
    if turn == 0:
        return left, -top, right, -bottom
    if turn == 1:
        return -top, -right, -bottom, -left
    return (-right, bottom, -left, top) if turn == 2 else (bottom, left, top, right)
