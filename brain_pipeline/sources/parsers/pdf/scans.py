"""Pages that have to be read by OCR: which they are, their pictures, and their lines as runs of text."""

import math
from contextlib import closing
from statistics import median
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from pypdfium2 import raw

from brain_pipeline.sources.parsers.pdf.geometry import Page, Run
from brain_pipeline.sources.pictures import TextLine

if TYPE_CHECKING:
    from PIL.Image import Image

STAMP_CHARS = 40
"""A scanner's stamp or a page number, which is all the text that a scanned page may have outside its margins."""
STAMP_MARGIN = 0.08
OUTLINED_LETTERS = 200
"""A page without text that draws as many shapes may be letters that were turned into outlines."""
PAGE_PIXELS = 3_000_000
MIN_CONFIDENCE = 0.6
SURE = 0.9
INK = 0.8
"""The share of a line's box that its type fills."""
SAME_TYPE = 1.45
"""Boxes of one size of type differ this much, as their letters rise and hang."""
UNSURE = (
    "OCR is unsure of much of {}, as it is of blurred print, handwriting and scripts such as Cyrillic and Arabic. "
    "Scan it more sharply, or set sources.ocr_model to a model of its script."
)


def needs_ocr(page: pdfium.PdfPage, read: Page) -> bool:
    """A picture with no text over it, or text whose fonts do not say which letters they draw."""
    if read.unmapped > max(STAMP_CHARS, read.chars):
        return True
    margin = STAMP_MARGIN * (read.bottom - read.top)
    if sum(len(run.text) for run in read.runs if read.top + margin < run.middle < read.bottom - margin) > STAMP_CHARS:
        return False
    bounds = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    if read.runs:
        return bool(covered > page.get_width() * page.get_height() / 2)
    return bool(covered or read.unmapped or raw.FPDFPage_CountObjects(page.raw) > OUTLINED_LETTERS)


def draw_page(data: bytes, number: int) -> tuple["Image", bool]:
    with closing(pdfium.PdfDocument(data)) as document, closing(document[number - 1]) as page:
        scale = math.sqrt(PAGE_PIXELS / (page.get_width() * page.get_height()))
        return page.render(scale=scale).to_pil().convert("RGB"), False


def scanned_page(number: int, lines: list[TextLine], body_size: float = 10) -> Page:
    """Scaled so that most of its type has `body_size`, as the typed pages beside it have."""
    lines = [line for line in lines if line.confidence >= MIN_CONFIDENCE and line.text.strip()]
    if not lines:
        return Page(number, 0, 0, [])
    usual = median(max(1, line.bottom - line.top) for line in lines for _ in line.text)
    scale = body_size / (INK * usual)
    runs = []
    for text, _, left, top, right, bottom in lines:
        ratio, middle = (bottom - top) / usual, scale * (top + bottom) / 2
        size, padding = body_size * (ratio if ratio > SAME_TYPE else 1), scale * usual * (1 - INK) / 2
        left, right = scale * left + padding, scale * right - padding
        runs.append(Run(" ".join(text.split()), left, middle - size / 2, right, middle + size / 2, size))
    return Page(number, min(run.top for run in runs), max(run.bottom for run in runs), runs)


def is_unsure(lines: list[TextLine]) -> bool:
    """Whether OCR doubts much of what it saw. It also leaves a blank for each letter that it does not know."""
    doubted = total = 0.0
    for text, confidence, left, top, right, bottom in lines:
        if (heights := (right - left) / max(1, bottom - top)) > 4:  # Shorter ones are as often parts of a drawing.
            total += heights
            doubted += heights * (confidence < SURE or len("".join(text.split())) < heights / 2)
    return 4 * doubted > total
