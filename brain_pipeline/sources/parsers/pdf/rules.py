"""The straight lines that a page draws, from which ruled tables are found."""

import ctypes
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from brain_pipeline.sources.parsers.pdf.geometry import Rule, upright

SLACK = 2.5
"""In points: how thick a rule may be, and how far from another it may end and still meet it."""
MIN_LENGTH = 6
MAX_STROKES = 20_000
"""A page with more is a map or a drawing."""
MAX_NESTING = 8

Point = tuple[float, float]


def read_rules(page: pdfium.PdfPage, turn: int) -> list[Rule]:
    """Sorted. Pieces that continue each other are one rule."""
    objects = (raw.FPDFPage_GetObject(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page.raw)))
    strokes = list(islice(_strokes(objects, pdfium.PdfMatrix(), 0), MAX_STROKES + 1))
    pieces = []
    for points in strokes if len(strokes) <= MAX_STROKES else ():
        xs, ys = zip(*points, strict=True)
        left, top, right, bottom = upright((min(xs), min(ys), max(xs), max(ys)), turn)
        if right - left <= SLACK and bottom - top > right - left:
            pieces.append(Rule(True, (left + right) / 2, top, bottom))
        elif bottom - top <= SLACK:
            pieces.append(Rule(False, (top + bottom) / 2, left, right))
    return [rule for rule in _joined(pieces) if rule.end - rule.start >= MIN_LENGTH]


def _strokes(objects: Iterable[Any], outer: pdfium.PdfMatrix, depth: int) -> Iterator[list[Point]]:
    """The ends of each drawn line, and the corners of each filled shape: many programs draw a rule as a thin box."""
    own, fills, strokes = raw.FS_MATRIX(), ctypes.c_int(), ctypes.c_int()
    for each in objects:
        kind = raw.FPDFPageObj_GetType(each)
        if kind not in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_FORM) or not raw.FPDFPageObj_GetMatrix(each, own):
            continue
        matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inner = (raw.FPDFFormObj_GetObject(each, n) for n in range(raw.FPDFFormObj_CountObjects(each)))
            yield from _strokes(inner, matrix, depth + 1) if depth < MAX_NESTING else ()
        elif raw.FPDFPath_GetDrawMode(each, fills, strokes):
            for shape in _shapes(each, matrix):
                yield from map(list, pairwise(shape)) if strokes.value else [shape]


def _shapes(path: Any, matrix: pdfium.PdfMatrix) -> list[list[Point]]:
    shapes: list[list[Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not shapes or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            shapes.append([])
        shapes[-1].append(matrix.on_point(x.value, y.value))
    return [shape for shape in shapes if len(shape) > 1]


def _joined(pieces: list[Rule]) -> list[Rule]:
    aligned: list[Rule] = []
    for piece in sorted(pieces):
        is_in_line = aligned and aligned[-1].is_down == piece.is_down and piece.at - aligned[-1].at <= SLACK
        aligned.append(piece._replace(at=aligned[-1].at) if is_in_line else piece)
    rules: list[Rule] = []
    for piece in sorted(aligned):
        if rules and rules[-1][:2] == piece[:2] and piece.start <= rules[-1].end + SLACK:
            rules[-1] = rules[-1]._replace(end=max(rules[-1].end, piece.end))
        else:
            rules.append(piece)
    return rules
