"""Joins a PDF's lines into paragraphs, and its broken words into whole ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.schema.documents import Block
from brain_pipeline.sources.parsers.pdf.glyphs import Page, Run
from brain_pipeline.sources.parsers.pdf.layout import body_size, columns
from brain_pipeline.sources.parsers.text import BULLET, addresses

LARGER = 1.15
TITLE_SIZE = 1.3
MAX_TITLE_CHARS = 200

_WORD = re.compile(r"\w+(?:-\w+)*")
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


def leading_title(pages: list[Page]) -> str | None:
    """The first paragraph, if its type is plainly larger than the body's."""
    first = next(_paragraphs(pages[0]), None)
    is_title = first and first.size >= TITLE_SIZE * body_size(pages) and 3 < len(first.text) <= MAX_TITLE_CHARS
    return first.text if first and is_title else None


def page_blocks(pages: list[Page]) -> list[Block]:
    paragraphs: list[_Paragraph] = []
    for paragraph in (paragraph for page in pages for paragraph in _paragraphs(page)):
        if paragraphs and _goes_on(paragraphs[-1], paragraph):
            # Over a page's end only the rest of the sentence moves, so that locators stay true.
            is_same_page = paragraph.page == paragraphs[-1].page
            end = len(paragraph.text) if is_same_page else split_sentences(paragraph.text.replace("\n", " "))[0][1]
            paragraphs[-1].text += "\n" + paragraph.text[:end]
            paragraph.text = paragraph.text[end:].lstrip()
        if paragraph.text:
            paragraphs.append(paragraph)
    words = {word for paragraph in paragraphs for word in _WORD.findall(paragraph.text.lower())}
    blocks = []
    for paragraph in paragraphs:
        text = _BROKEN.sub(lambda found: _rejoined(found[1], found[2], found[3], words), paragraph.text)
        text = _UNSPACED.sub("", text).replace("\n", " ").replace("\u00ad", "")
        prefix = bullet[0] if (bullet := BULLET.match(text)) else ""
        text = text.removeprefix(prefix)
        blocks.append(
            Block(text, "item" if prefix else "prose", addresses(text), f"page {paragraph.page}", None, prefix)
        )
    return blocks


def _paragraphs(page: Page) -> Iterator[_Paragraph]:
    for lines in columns(page):
        steps = [below.middle - above.middle for above, below in pairwise(lines)]
        step, right = median_low(steps or [0]), max(line.right for line in lines)
        paragraph = _Paragraph(page.number, lines[0].text, lines[0].size)
        for above, line in pairwise(lines):
            if _starts_paragraph(above, line, step, right):
                yield paragraph
                paragraph = _Paragraph(page.number, line.text, line.size)
            else:
                paragraph.text += "\n" + line.text
        yield paragraph


def _starts_paragraph(above: Run, line: Run, step: float, right: float) -> bool:
    if not _same_size(above.size, line.size) or line.middle - above.middle > 1.35 * max(step, line.size):
        return True
    if above.is_row or line.is_row:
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
