"""Gathers a page's characters into runs: stretches of one line with no wide gap in them."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

import pypdfium2 as pdfium
import regex
from pypdfium2 import raw

from brain_pipeline.sources.parsers.text import raised

WIDE_GAP = 0.8
"""In line heights. The narrowest gutter between columns is about one."""

_LINE_END_HYPHENS = "\x02\ufffe"
"""What PDFium puts for a hyphen at the end of a line."""
_LIGATURES = re.compile(r"[\ufb00-\ufdff\ufe70-\ufefc]")
_UNMAPPED = re.compile(r"[\x00-\x1f\ue000-\uf8ff\ufffd]")
# TeX draws an accent and then its letter.
_ACCENTS = {"´": "\u0301", "¨": "\u0308", "˜": "\u0303", "ˆ": "\u0302", "¸": "\u0327", "ˇ": "\u030c"}
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([aeiouyncszrıAEIOUYNCSZR])")
_LEFTWARD_WORD = regex.compile(r"(?:(?=\p{L})[\p{Arabic}\p{Hebrew}]\p{M}*){2,}")
_SYMBOL_BULLET = re.compile(r"^[\uf0a7\uf0b7\uf0d8]")

Box = tuple[float, float, float, float]


@dataclass(slots=True)
class Run:
    """In points, turned so that the text is upright, with `top` less than `bottom`."""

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
    lefts: list[float] = field(default_factory=list)
    """Where each character stands, until the page has been read."""

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def is_level_with(self, top: float, bottom: float) -> bool:
        return min(self.bottom, bottom) - max(self.top, top) > 0.45 * min(self.bottom - self.top, bottom - top)


class Page(NamedTuple):
    number: int
    top: float
    bottom: float
    runs: list[Run]
    unmapped: int = 0


def read_page(page: pdfium.PdfPage, number: int) -> Page:
    with closing(page.get_textpage()) as textpage:
        runs = _runs(textpage)
    unmapped = 0
    for run in runs:
        run.text, count = _UNMAPPED.subn("", _mended(_in_reading_order(run)))
        run.lefts.clear()
        unmapped += count
    runs = [run for run in runs if run.text.strip()]
    turns = Counter(run.turn for run in runs)
    _, top, _, bottom = _upright(page.get_bbox(), max(turns, key=turns.__getitem__, default=0))
    return Page(number, top, bottom, runs, unmapped)


def _runs(textpage: pdfium.PdfTextPage) -> list[Run]:
    runs: list[Run] = []
    floor = 0.0  # The bottom of the character before.
    handle, rectangle, space, run = textpage.raw, raw.FS_RECTF(), "", None
    for index in range(textpage.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF))
        if character.isspace():
            space = " "
            continue
        character = "-" if character in _LINE_END_HYPHENS else character
        raw.FPDFText_GetLooseCharBox(handle, index, ctypes.byref(rectangle))
        box = rectangle.left, rectangle.bottom, rectangle.right, rectangle.top
        left, top, right, bottom = _upright(box, run.turn if run else 0)
        gap = max(left - run.right, run.left - right) if run else 0
        if run and run.is_level_with(top, bottom) and gap < WIDE_GAP * max(run.size, bottom - top):
            if not space and bottom - top < 0.85 * run.size and bottom < floor - 0.2 * run.size:
                space = raised(run.text, character)
            run.text += space + character
            run.lefts += [left] * (len(space) + 1)
            run.left, run.right = min(run.left, left), max(run.right, right)
            if len(run.text) <= 4:  # The first sign may be a bullet, a large initial or a footnote's number.
                run.top, run.bottom, run.size = top, bottom, bottom - top
        else:
            turn = round(raw.FPDFText_GetCharAngle(handle, index) / (math.pi / 2)) % 4
            left, top, right, bottom = _upright(box, turn)
            runs.append(run := Run(character, left, top, right, bottom, bottom - top, turn, lefts=[left]))
        space, floor = "", bottom
    return runs


def _upright(box: Box, turn: int) -> Box:
    """From PDF's left, bottom, right and top to a reader's left, top, right and bottom."""
    left, bottom, right, top = box
    if turn == 0:
        return left, -top, right, -bottom
    if turn == 1:
        return -top, -right, -bottom, -left
    return (-right, bottom, -left, top) if turn == 2 else (bottom, left, top, right)


def _in_reading_order(run: Run) -> str:
    """PDFium gives some words of Arabic and Hebrew as they are drawn, from the left."""
    if run.text.isascii():
        return run.text
    return _LEFTWARD_WORD.sub(
        lambda word: word[0][::-1] if run.lefts[word.start()] < run.lefts[word.end() - 1] else word[0], run.text
    )


def _mended(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _SYMBOL_BULLET.sub("•", text))
    return unicodedata.normalize(
        "NFC", _ACCENTED.sub(lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], text)
    )
