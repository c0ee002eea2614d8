"""Text that runs from right to left, as Arabic and Hebrew do.

A PDF records only where each glyph is drawn. So the glyphs of a line are sorted by their place, and Unicode's
bidirectional algorithm (UAX 9) is undone: the line is reversed, and its numbers and Latin words are turned back.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import regex

from brain_pipeline.sources.parsers.pdf.geometry import Box, Page, Run, rows_of, upright

WORD_GAP = 0.14
"""In line heights."""

_LETTER = r"[\p{bc=R}\p{bc=AL}]"
_LEFTWARD = regex.compile(_LETTER)
_VOWEL = regex.compile(rf"(?<={_LETTER})\p{{M}}")
# A letter that only ends words begins one, or a word changes its script midway.
_MISREAD = regex.compile(rf"\b[ךםןףץة]\p{{L}}|{_LETTER}\p{{M}}*(?![a-zA-Z])\p{{bc=L}}|[a-zA-Z]{_LETTER}")
_LIGATURE_IN_ORDER = re.compile("ل[اأإآ]|ا?لله")
_BRACKETS = {sign: pair for pair in ("()", "[]", "{}") for sign in pair}
# The patterns below match a line's glyphs by kind: Right to left, Left to right, digit, separator, unit, bracket.
_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "d", "AN": "d", "ES": "s", "CS": "s", "ET": "u"}
_NUMBER = "u*d+(?:sd+)*u*"
_RIGHTWARD_PART = re.compile(f"(?:{_NUMBER})?L(?:[^Rb]*(?:L|b[^Rb]*L[^Rb]*b))*(?:[ s]?{_NUMBER})?|{_NUMBER}|.")
_LEFTWARD_PART = re.compile("R(?:[^L]*R)?|.")


class Glyph(NamedTuple):
    text: str
    box: Box
    """As PDF has it: left, bottom, right and top."""
    number: int
    """Its place among the page's characters."""


def leftward_share(text: str) -> float:
    """Of its letters."""
    count = 0 if text.isascii() else len(_LEFTWARD.findall(text))
    return count and count / max(count, sum(map(str.isalpha, text)))


def as_drawn(glyphs: Sequence[Glyph], turn: int) -> list[Glyph]:
    """Line by line from the left, with a space in each gap. A ligature, or a letter with its marks, is one glyph."""
    whole = _clusters(glyphs)
    places = [Run("", *(box := upright(glyph.box, turn)), box[3] - box[1]) for glyph in whole]
    glyph_at = {id(place): glyph for place, glyph in zip(places, whole, strict=True)}
    drawn = []
    for row in rows_of(places):
        top, bottom = min(place.top for place in row), max(place.bottom for place in row)
        end = row[0].right
        for place in sorted(row, key=lambda place: place.centre):
            glyph = glyph_at[id(place)]
            if place.left - end > WORD_GAP * (bottom - top):
                drawn.append(glyph._replace(text=" "))
            if turn == 0 and _LEFTWARD.match(glyph.text):  # A joined letter's box may be only as high as its ink.
                glyph = glyph._replace(box=(place.left, -bottom, place.right, -top))
            drawn.append(glyph)
            end = max(end, place.right)
    return drawn


def as_read(drawn: list[Glyph], *, is_leftward_page: bool) -> list[Glyph]:
    """The glyphs of one run."""
    kinds = "".join(map(_kind, drawn))
    if "R" not in kinds:
        return drawn
    if kinds.count("R") > kinds.count("L") / (2 if is_leftward_page else 1):
        return _reversed(drawn)
    parts = (drawn[found.start() : found.end()] for found in _LEFTWARD_PART.finditer(kinds))
    return [glyph for part in parts for glyph in (_reversed(part) if len(part) > 1 else part)]


def mirrored(page: Page) -> Page:
    """A page that reads from the right, laid out from the left, so that columns and tables need no second case."""
    runs = [replace(run, left=-run.right, right=-run.left) for run in page.runs]
    rules = [r._replace(at=-r.at) if r.is_down else r._replace(start=-r.end, end=-r.start) for r in page.rules]
    return page._replace(runs=runs, rules=sorted(rules))


def may_be_garbled(page: Page) -> bool:
    """Fonts often misname joined letters, and vowel marks are drawn apart from their letters."""
    text = " ".join(run.text for run in page.runs)
    letters = 0 if text.isascii() else len(_LEFTWARD.findall(text))
    faults = page.unmapped + len(_MISREAD.findall(text)) + len(_VOWEL.findall(text)) // 5 if letters else 0
    return faults > letters / 100


def _clusters(glyphs: Sequence[Glyph]) -> list[Glyph]:
    clusters: list[Glyph] = []
    # The spaces that PDFium adds have no width, and stand where its own order of words needs them.
    for _, group in groupby((g for g in glyphs if g.text != " " or g.box[0] != g.box[2]), key=lambda g: g.box):
        first, *others = group
        text = first.text + "".join(glyph.text for glyph in others)
        if _LEFTWARD.search(text) and not _LIGATURE_IN_ORDER.fullmatch(text):
            text = text[::-1]  # PDFium reverses the letters of a ligature along with the line.
        if clusters and all(map(unicodedata.combining, text)):
            last = clusters[-1]
            box = min(last.box[0], first.box[0]), last.box[1], max(last.box[2], first.box[2]), last.box[3]
            is_near = box[2] - box[0] < 2 * (box[3] - box[1])
            clusters[-1] = last._replace(text=last.text + text, box=box if is_near else last.box)
        else:
            clusters.append(first._replace(text=text))
    return clusters


def _kind(glyph: Glyph) -> str:
    sign = glyph.text[0]
    return "b" if sign in _BRACKETS else _KINDS.get(unicodedata.bidirectional(sign), " ")


def _reversed(drawn: list[Glyph]) -> list[Glyph]:
    parts = [drawn[found.start() : found.end()] for found in _RIGHTWARD_PART.finditer("".join(map(_kind, drawn)))]
    read = [glyph for part in reversed(parts) for glyph in part]
    # Some programs name a bracket by its shape and others by its meaning. The space beside it tells which it is.
    is_open = False
    for index, glyph in enumerate(read):
        if pair := _BRACKETS.get(glyph.text):
            is_after_space = index == 0 or read[index - 1].text == " "
            is_before_word = index + 1 < len(read) and read[index + 1].text[0].isalnum()
            is_open = is_before_word or (is_after_space and not is_open)
            read[index] = glyph._replace(text=pair[0] if is_open else pair[1])
    return read
