"""Joins a PDF's lines into paragraphs and headings, and its broken words into whole ones."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby, pairwise
from statistics import median_low

from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.schema.documents import URL, Block, Span
from brain_pipeline.sources.addresses import addresses
from brain_pipeline.sources.parsers.pdf.geometry import Link, Page, Run, Table, rows_of
from brain_pipeline.sources.parsers.pdf.layout import body_size, columns
from brain_pipeline.sources.parsers.pdf.ruled_tables import with_ruled_tables
from brain_pipeline.sources.parsers.pdf.tables import blocks_of, continues, tables_and_lines
from brain_pipeline.sources.parsers.text import BULLET
from brain_pipeline.sources.tables import Cell

LARGER = 1.15
MAX_HEADING_CHARS = 200
SHORT_HEADING_CHARS = 70
"""A longer line is a heading only in type that is plainly larger."""
MAX_CHARS_BETWEEN_PARTS = 100
"""As much text as a note that a table goes on, or the name of a group of its rows."""

_WORD = re.compile(r"\w+(?:-\w+)*")
_WORD_OR_DATE = re.compile(r"[^\W\d]{2}|\d[-./]\d\d?[-./]\d")
_BROKEN = re.compile(r"(?<!\w)(\w+)([-‐\u00ad])\n(\w+)")
_UNSPACED = re.compile(r"(?<=[\u2e80-\u9fff\uff00-\uffef])\n(?=[\u2e80-\u9fff\uff00-\uffef])|(?<=\w[—–])\n")
_ENDED = re.compile(r"""[.!?:。！？؟]["'”’)\]]*$""")
_ALWAYS_HYPHENED = frozenset({"self", "well", "non", "half", "twenty", "thirty", "forty", "fifty"})


@dataclass
class _Paragraph:
    page: int
    text: str
    """With a line break where each line ended."""
    size: float
    is_bold: bool
    links: tuple[Link, ...]


def page_blocks(pages: list[Page]) -> list[Block]:
    """Each block's section is its page. A heading's level is the rank of its type's size."""
    parts = _rejoined_paragraphs(part for page in pages for part in _parts(with_ruled_tables(page)))
    paragraphs = [part for part in parts if isinstance(part, _Paragraph)]
    words = {word for page in pages for run in page.runs for word in _WORD.findall(run.text.lower())}
    body = body_size(pages)
    sizes = sorted({round(each.size) for each in paragraphs if _is_heading(each, body)}, reverse=True)
    rows: dict[Table, list[Block]] = {}
    for table in _whole_tables(parts):
        rows |= blocks_of(table, partial(_cell, words=words))
    blocks = []
    for part in parts:
        if isinstance(part, Table):
            blocks += rows[part]
        else:
            blocks.append(_block(part, sizes.index(round(part.size)) + 1 if _is_heading(part, body) else 0, words))
    return blocks


def _parts(page: Page) -> Iterator[_Paragraph | Table]:
    for rows in columns(page):
        found = list(tables_and_lines(rows, page.number))
        lines = [each for each in found if isinstance(each, Run)]
        step = median_low([below.middle - above.middle for above, below in pairwise(lines)] or [0])
        right = max(row[-1].right for row in rows)
        for _, group in groupby(found, key=type):
            alike = list(group)
            yield from (each for each in alike if isinstance(each, Table))
            yield from _paragraphs([each for each in alike if isinstance(each, Run)], page.number, step, right)


def _paragraphs(lines: list[Run], page: int, step: float, right: float) -> list[_Paragraph]:
    paragraphs: list[_Paragraph] = []
    for index, line in enumerate(lines):
        if not index or _starts_paragraph(lines[index - 1], line, step, right):
            paragraphs.append(_Paragraph(page, line.text, line.size, line.is_bold, line.links))
        else:
            paragraphs[-1].text += "\n" + line.text
            paragraphs[-1].is_bold &= line.is_bold
            paragraphs[-1].links += line.links
    return paragraphs


def _rejoined_paragraphs(given: Iterable[_Paragraph | Table]) -> list[_Paragraph | Table]:
    parts: list[_Paragraph | Table] = []
    for part in given:
        before = parts[-1] if parts else None
        if isinstance(part, _Paragraph) and isinstance(before, _Paragraph) and _goes_on(before, part):
            # Over a page's end only the rest of the sentence moves, so that locators stay true.
            end = len(part.text) if part.page == before.page else split_sentences(part.text.replace("\n", " "))[0][1]
            before.text += "\n" + part.text[:end]
            before.links += tuple(link for link in part.links if link[0] in part.text[:end])
            part.text = part.text[end:].lstrip()
        if isinstance(part, Table) or part.text:
            parts.append(part)
    return parts


def _whole_tables(parts: list[_Paragraph | Table]) -> list[list[Table]]:
    """Each table as its parts, such as one for each page."""
    tables: list[list[Table]] = []
    between = 0
    for part in parts:
        if isinstance(part, _Paragraph):
            between += len(part.text)
            continue
        if tables and between <= MAX_CHARS_BETWEEN_PARTS and continues(tables[-1], part):
            tables[-1].append(part)
        else:
            tables.append([part])
        between = 0
    return tables


def _is_heading(paragraph: _Paragraph, body: float) -> bool:
    text = paragraph.text
    is_name = len(text) <= MAX_HEADING_CHARS and _WORD_OR_DATE.search(text) and not text.endswith((".", ","))
    return bool(is_name) and paragraph.size > LARGER ** (1 + (len(text) > SHORT_HEADING_CHARS)) * body


def _block(paragraph: _Paragraph, level: int, words: set[str]) -> Block:
    text, section = _unbroken(paragraph.text, words), f"page {paragraph.page}"
    if level:
        return Block(text, "heading", _marks(text, paragraph.links), section, level=level)
    prefix = bullet[0] if (bullet := BULLET.match(text)) else ""
    text = text.removeprefix(prefix)
    bold = (Span("strong", 0, len(text)),) if paragraph.is_bold else ()
    return Block(text, "item" if prefix else "prose", (*bold, *_marks(text, paragraph.links)), section, None, prefix)


def _cell(runs: list[Run], words: set[str]) -> Cell:
    text = _unbroken("\n".join(" ".join(run.text for run in row) for row in rows_of(runs)), words)
    marks = _marks(text, [link for run in runs for link in run.links])
    return Cell(text, marks, is_header=bool(runs) and all(run.is_bold for run in runs))


def _unbroken(text: str, words: set[str]) -> str:
    text = _BROKEN.sub(lambda found: _rejoined(found[1], found[2], found[3], words), text)
    return _UNSPACED.sub("", text).replace("\n", " ").replace("\u00ad", "")


def _marks(text: str, links: Iterable[Link]) -> tuple[Span, ...]:
    marks, end = list(addresses(text)), 0
    for words, address in links:
        if (start := text.find(words, end)) >= 0:
            end = start + len(words)
            if not any(mark.char_start < end and start < mark.char_end for mark in marks):
                marks.append(Span(URL, start, end, address))
    return tuple(marks)


def _starts_paragraph(above: Run, line: Run, step: float, right: float) -> bool:
    if not _same_size(above.size, line.size) or line.middle - above.middle > 1.35 * max(step, line.size):
        return True
    if above.is_row or line.is_row:
        return True
    if above.is_bold and not line.is_bold and not line.text[0].islower() and not above.text.endswith("-"):
        return True
    if line.text[0].islower() or above.text.endswith("-"):
        return False
    # A line that had room for the next word was ended on purpose.
    next_word = (line.right - line.left) * (len(line.text.split()[0]) + 2) / len(line.text)
    is_centred = abs(above.left + above.right - line.left - line.right) < line.size < abs(above.left - line.left)
    is_short = right - above.right > next_word + line.size and not is_centred
    is_indented = line.left - above.left > 0.7 * line.size and bool(_ENDED.search(above.text))
    return is_short or is_indented or bool(BULLET.match(line.text))


def _goes_on(before: _Paragraph, after: _Paragraph) -> bool:
    is_open = not _ENDED.search(before.text) and after.page - before.page <= 1
    return is_open and after.text[0].islower() and _same_size(before.size, after.size)


def _same_size(one: float, other: float) -> bool:
    return max(one, other) <= LARGER * min(one, other)


def _rejoined(start: str, hyphen: str, end: str, words: set[str]) -> str:
    """The hyphen stays if the document writes the word so elsewhere, or if it stands by a name or a number."""
    if hyphen == "\u00ad" or (start + end).lower() in words:
        return start + end
    is_compound = f"{start}-{end}".lower() in words or start.lower() in _ALWAYS_HYPHENED
    is_name = end[0].isupper() != start[-1].isupper() or not (start[-1] + end[0]).isalpha()
    return f"{start}-{end}" if is_compound or is_name else start + end
