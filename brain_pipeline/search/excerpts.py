"""Fills a token budget with the lines that answer, and the neighbours that they need."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from brain_pipeline.core.budget import ELLIPSIS, count_tokens, shorten
from brain_pipeline.search.candidate_lines import CandidateLines
from brain_pipeline.search.index.arrays import Floats
from brain_pipeline.search.index.lines import NONE, Column

NEXT_SHARE, PREVIOUS_SHARE = 0.25, 0.1
"""What a line's neighbours gain of its score: a reply or a conclusion follows what matches."""
HEADING_TOKENS = 20
USUAL_TOKENS = 30
"""A line is taken by its score for its cost, and this much is added to each cost, or scraps would fill the budget."""
MOST_TRIED = 400
LEAST_ROOM = 6
LONGEST_TOKEN = 5
"""In characters. A line that is too long even by this measure is passed over without being counted."""


@dataclass(frozen=True)
class Excerpt:
    row: int
    best: int
    """The line for which the passage is cited."""
    heading: str | None
    """What that line stands under."""
    label_tokens: int
    lines: set[int] = field(default_factory=set)
    text: str = ""

    @cached_property
    def tokens(self) -> int:
        return self.label_tokens + count_tokens(self.text)


def choose_excerpts(
    lines: CandidateLines, scores: Floats, first_row: int, label_tokens: Callable[[int], int], budget: int, most: int
) -> dict[int, Excerpt]:
    """By their passages. The best line of `first_row` is always among them, cut short if it has to be."""
    worth = _with_neighbours(lines, scores)
    sizes = lines.table[:, Column.END] - lines.table[:, Column.START]
    own = np.flatnonzero(lines.rows == first_row)
    order = [int(own[scores[own].argmax()]), *np.argsort(-worth / (sizes / 4 + USUAL_TOKENS), kind="stable").tolist()]
    chosen, seen, room = dict[int, Excerpt](), set[object](), budget
    for line in order[: MOST_TRIED + budget // 4]:
        row, said = int(lines.rows[line]), _what_it_says(lines, line)
        had = chosen.get(row)
        if chosen and (room < LEAST_ROOM or worth[line] <= 0):
            break
        if said in seen or (had is None and len(chosen) >= most):
            continue
        if chosen and sizes[line] > LONGEST_TOKEN * (room if had else room - label_tokens(row)):
            continue
        grown = _grown(lines, had or opened(lines, line, label_tokens(row)), line)
        if (cost := grown.tokens - (had.tokens if had else 0)) > room:
            if chosen:
                continue
            label = label_tokens(row)
            text = shorten(lines.texts[line], room - label) if room > label else ""
            return {row: Excerpt(row, line, None, label, {line}, text)} if text else {}
        chosen[row], room = grown, room - cost
        seen.add(said)
    return chosen


def _heading_of(lines: CandidateLines, line: int) -> str | None:
    heading = lines.heading_above(line)
    return shorten(" ".join(heading.split()), HEADING_TOKENS) if heading else None


def _with_neighbours(lines: CandidateLines, scores: Floats) -> Floats:
    worth = scores.copy()
    for distance, share in ((-1, NEXT_SHARE), (1, PREVIOUS_SHARE)):
        other = lines.at_distance(distance)
        # The next item of the agenda is no neighbour of the last remark on this one.
        is_near = (lines.parents == other) | (lines.parents == lines.parents[other])
        worth += share * scores[other] * ((other != NONE) & is_near & (lines.rows[other] == lines.rows))
    # A heading alone answers nothing. It comes with a line under it.
    worth[(lines.table[:, Column.IS_HEADING] > 0) & lines.has_children] = 0
    return worth


def _what_it_says(lines: CandidateLines, line: int) -> object:
    """Equal for a line that is repeated from week to week. A short one, such as "Approved", depends on its parent."""
    own, parent = lines.terms[line], lines.parents[line]
    return own, lines.terms[parent] if len(own) < 6 and parent != NONE else None


def opened(lines: CandidateLines, line: int, label_tokens: int) -> Excerpt:
    """An excerpt for a line, as yet without text. A heading that the text will not hold takes tokens of its own."""
    heading, parent = _heading_of(lines, line), lines.parents[line]
    is_elsewhere = parent == NONE or lines.rows[parent] != lines.rows[line] or lines.table[parent, Column.IS_HEADING]
    segment, own = lines.corpus.locate(lines.rows[line])
    is_new = heading and is_elsewhere and heading.removesuffix(ELLIPSIS) not in segment.locators[own]
    return Excerpt(int(lines.rows[line]), line, heading, label_tokens + (count_tokens(heading or "") if is_new else 0))


def _grown(lines: CandidateLines, excerpt: Excerpt, line: int) -> Excerpt:
    """With a line, and the item or the start of the turn that it stands under. Headings are in the locator."""
    taken, parent = excerpt.lines | {line}, int(lines.parents[line])
    if parent != NONE and lines.rows[parent] == excerpt.row and not lines.table[parent, Column.IS_HEADING]:
        taken.add(parent)
    segment, own = lines.corpus.locate(excerpt.row)
    text, ordered = segment.texts[own], sorted(taken)
    starts, ends = lines.table[:, Column.START], lines.table[:, Column.END]
    parts = [ELLIPSIS * bool(text[: starts[ordered[0]]].strip()), text[starts[ordered[0]] : ends[ordered[0]]]]
    for before, each in pairwise(ordered):
        parts.append(
            text[ends[before] : ends[each]] if each == before + 1 else f"\n{ELLIPSIS}{text[starts[each] : ends[each]]}"
        )
    parts.append(ELLIPSIS * bool(text[ends[ordered[-1]] :].strip()))
    return Excerpt(excerpt.row, excerpt.best, excerpt.heading, excerpt.label_tokens, taken, "".join(parts))
