"""Gathers a page's characters into runs: stretches of one line with no wide gap or rule in them."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium
from pypdfium2 import raw

from brain_pipeline.sources.addresses import web_address
from brain_pipeline.sources.parsers.pdf import bidi
from brain_pipeline.sources.parsers.pdf.bidi import Glyph
from brain_pipeline.sources.parsers.pdf.geometry import Box, Link, Page, Rule, Run, upright
from brain_pipeline.sources.parsers.pdf.rules import read_rules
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
_SYMBOL_BULLET = re.compile(r"^[\uf0a7\uf0b7\uf0d8]")
_BOLD_FONT = re.compile(rb"bold|black|heavy|CMBX|SFBX", re.IGNORECASE)


def read_page(page: pdfium.PdfPage, number: int) -> Page:
    with closing(page.get_textpage()) as textpage:
        glyphs = list(_glyphs(textpage))
        letters = [glyph for glyph in glyphs if glyph.text != " "]
        turns = Counter(_turn(textpage, glyph) for glyph in letters[:: len(letters) // 20 + 1])
        turn = max(turns, key=turns.__getitem__, default=0)
        leftward = bidi.leftward_share("".join(glyph.text for glyph in letters))
        rules, links = read_rules(page, turn) if letters else [], list(_links(page))
        glyphs = bidi.as_drawn(glyphs, turn) if leftward else glyphs
        runs, unmapped = [], 0
        for run, own in _runs(textpage, glyphs, [rule for rule in rules if rule.is_down]):
            if not (own := _unstruck(run, own, rules)):
                continue
            own = bidi.as_read(own, is_leftward_page=leftward > 1 / 2) if leftward else own
            run.text, count = _UNMAPPED.subn("", _text(own))
            unmapped += count
            if run.text.strip():
                run.is_bold = all(_is_bold(textpage, glyph) for glyph in (own[0], own[-1]))
                run.links = tuple(_linked_words(own, links))
                runs.append(run)
    _, top, _, bottom = upright(page.get_bbox(), turn)
    read = Page(number, top, bottom, runs, rules, unmapped)
    return bidi.mirrored(read) if leftward > 1 / 2 else read


def _glyphs(textpage: pdfium.PdfTextPage) -> Iterator[Glyph]:
    handle, box = textpage.raw, raw.FS_RECTF()
    for index in range(textpage.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF))
        character = " " if character.isspace() else "-" if character in _LINE_END_HYPHENS else character
        raw.FPDFText_GetLooseCharBox(handle, index, ctypes.byref(box))
        yield Glyph(character, (box.left, box.bottom, box.right, box.top), index)


def _runs(textpage: pdfium.PdfTextPage, glyphs: list[Glyph], walls: list[Rule]) -> list[tuple[Run, list[Glyph]]]:
    """Each run, still without its text, and its glyphs. `walls` are the rules down the page, from the left."""
    runs: list[tuple[Run, list[Glyph]]] = []
    own: list[Glyph] = []
    places = [wall.at for wall in walls]
    floor = before = 0.0  # The bottom and the centre of the glyph before.
    space, run = "", None
    for glyph in glyphs:
        if glyph.text == " ":
            space = " "
            continue
        left, top, right, bottom = upright(glyph.box, run.turn if run else 0)
        gap = max(left - run.right, run.left - right) if run else 0
        between = walls[bisect_left(places, before) : bisect_left(places, (left + right) / 2)] if walls else ()
        is_parted = between and any(wall.start < (top + bottom) / 2 < wall.end for wall in between)
        if run and not is_parted and run.is_level_with(top, bottom) and gap < WIDE_GAP * max(run.size, bottom - top):
            if bottom - top < 0.85 * run.size and bottom < floor - 0.2 * run.size:
                space = raised(own[-1].text, glyph.text) or space
            own += [glyph._replace(text=space), glyph] if space else [glyph]
            run.left, run.right = min(run.left, left), max(run.right, right)
            if len(own) <= 4:  # The first sign may be a bullet, a large initial or a footnote's number.
                run.top, run.bottom, run.size = top, bottom, bottom - top
        else:
            turn = _turn(textpage, glyph)
            left, top, right, bottom = upright(glyph.box, turn)
            runs.append((run := Run("", left, top, right, bottom, bottom - top, turn), own := [glyph]))
        space, floor, before = "", bottom, (left + right) / 2
    return runs


def _unstruck(run: Run, glyphs: list[Glyph], rules: list[Rule]) -> list[Glyph]:
    """A rule strikes words out if it runs through their middle, and ends where the text does or sooner."""
    low, high = (bisect_left(rules, (False, run.top + share * run.size)) for share in (0.4, 0.7))
    strikes = [r for r in rules[low:high] if run.left - run.size < r.start and r.end < run.right + run.size]
    if not strikes:
        return glyphs
    kept: list[Glyph] = []
    for glyph in glyphs:
        left, _, right, _ = upright(glyph.box, run.turn)
        if glyph.text == " ":
            kept += [glyph] * bool(kept and kept[-1].text != " ")
        elif not any(strike.start < (left + right) / 2 < strike.end for strike in strikes):
            kept.append(glyph)
    return kept[:-1] if kept and kept[-1].text == " " else kept


def _turn(textpage: pdfium.PdfTextPage, glyph: Glyph) -> int:
    return int(round(raw.FPDFText_GetCharAngle(textpage.raw, glyph.number) / (math.pi / 2)) % 4)


def _is_bold(textpage: pdfium.PdfTextPage, glyph: Glyph) -> bool:
    """By its font's name, since the weight that a PDF states is often wrong."""
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(textpage.raw, glyph.number, name, len(name), None)
    return bool(_BOLD_FONT.search(name.value))


def _links(page: pdfium.PdfPage) -> Iterator[tuple[Box, str]]:
    """The areas of a page that lead to the web."""
    position, link, box = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page.raw, ctypes.byref(position), ctypes.byref(link)):
        if (action := raw.FPDFLink_GetAction(link)) and raw.FPDFLink_GetAnnotRect(link, ctypes.byref(box)):
            target = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(page.pdf.raw, action, None, 0))
            raw.FPDFAction_GetURIPath(page.pdf.raw, action, target, len(target))
            if address := web_address(target.value.decode(errors="replace")):
                yield (box.left, min(box.bottom, box.top), box.right, max(box.bottom, box.top)), address


def _linked_words(glyphs: Sequence[Glyph], links: Sequence[tuple[Box, str]]) -> Iterator[Link]:
    def address(glyph: Glyph) -> str:
        x, y = (glyph.box[0] + glyph.box[2]) / 2, (glyph.box[1] + glyph.box[3]) / 2
        return next((to for (left, low, right, high), to in links if left < x < right and low < y < high), "")

    for target, linked in groupby(glyphs if links else (), key=address):
        if target and (words := _text(list(linked)).strip()):
            yield words, target


def _text(glyphs: Sequence[Glyph]) -> str:
    text = "".join(glyph.text for glyph in glyphs).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _SYMBOL_BULLET.sub("•", text))
    return unicodedata.normalize(
        "NFC", _ACCENTED.sub(lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], text)
    )
