"""Cuts a document's blocks into chunks, at boundaries that depend only on nearby content.

A section that is too long is cut at the gap whose following sentence has the lowest hash, and each side again until
it fits: content-defined chunking by local minima. Counting characters from the start would move every boundary after
an insertion, and each moved chunk would be extracted, and paid for, again.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, pairwise
from typing import NamedTuple

from brain_pipeline.core.sentences import bounded, split_sentences
from brain_pipeline.schema.documents import RECORD, SPEAKER, Block, Range, Span

MAX_CHUNK_CHARS = 2000
MIN_CHUNK_CHARS = 300

# How unwelcome a cut is before a sentence.
_BETWEEN_PARAGRAPHS, _BETWEEN_ITEMS, _INSIDE_A_BLOCK, _AFTER_A_HEADING = range(4)
_FINDABLE_UNITS = ("row", "cell", "minute")
"""A sheet's name alone would not find a row again, so these are given after the section."""


@dataclass(frozen=True, slots=True)
class Piece:
    locator: str
    text: str
    sentences: list[Span]
    marks: list[Span]
    day: date | None


class _Sentence(NamedTuple):
    block: Block
    start: int
    end: int
    reluctance: int


def chunk_blocks(blocks: Sequence[Block]) -> Iterator[Piece]:
    for section in _sections(blocks):
        sentences = list(_sentences(section))
        for start, end in pairwise(_cuts(sentences)):
            yield _piece(sentences[start:end])


def _sections(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """A heading with no text of its own joins the section below it."""
    section: list[Block] = []
    for block in blocks:
        if section and _begins_a_section(section[-1], block):
            yield section
            section = []
        section.append(block)
    yield section


def _begins_a_section(before: Block, block: Block) -> bool:
    if before.kind == "heading":
        return before.day not in (None, block.day)
    return block.kind == "heading" or (block.section, block.day) != (before.section, before.day)


def _sentences(section: list[Block]) -> Iterator[_Sentence]:
    for before, block in zip([None, *section], section, strict=False):
        reluctance = _BETWEEN_PARAGRAPHS
        if before and before.kind == "heading":
            reluctance = _AFTER_A_HEADING
        elif before and _in_one_list(before, block):
            reluctance = _BETWEEN_ITEMS
        for start, end in _spans(block):
            yield _Sentence(block, start, end, reluctance)
            reluctance = _INSIDE_A_BLOCK


def _spans(block: Block) -> list[Range]:
    if block.kind in ("prose", "item"):
        return split_sentences(block.text)
    ends = list(accumulate(len(line) + 1 for line in block.text.split("\n")))
    return [span for start, end in pairwise([0, *ends]) for span in bounded(block.text, start, end - 1)]


def _in_one_list(before: Block, block: Block) -> bool:
    return block.kind == before.kind and block.kind in ("item", "row")


def _cuts(sentences: list[_Sentence]) -> list[int]:
    offsets = [0, *accumulate(sentence.end - sentence.start + 1 for sentence in sentences)]
    hashes = [zlib.crc32(block.text[start:end].encode()) for block, start, end, _ in sentences]
    cuts, waiting = {0, len(sentences)}, [(0, len(sentences))]
    while waiting:
        low, high = waiting.pop()
        if offsets[high] - offsets[low] > MAX_CHUNK_CHARS and high - low > 1:
            *_, cut = min(
                (
                    min(offsets[at] - offsets[low], offsets[high] - offsets[at]) < MIN_CHUNK_CHARS,
                    sentences[at].reluctance,
                    hashes[at],
                    abs(2 * at - low - high),  # Among repeated sentences, the middle one keeps the work small.
                    at,
                )
                for at in range(low + 1, high)
            )
            cuts.add(cut)
            waiting += [(low, cut), (cut, high)]
    return sorted(cuts)


def _piece(sentences: list[_Sentence]) -> Piece:
    runs: list[list[_Sentence]] = []
    for sentence in sentences:
        if runs and runs[-1][0].block is sentence.block:
            runs[-1].append(sentence)
        else:
            runs.append([sentence])
    text, before = "", None
    spans: list[Span] = []
    marks: list[Span] = []
    for run in runs:
        block, start, end = run[0].block, run[0].start, run[-1].end
        if before:
            text += "\n" if _in_one_list(before, block) else "\n\n"
        if block.kind == "code":
            line_start = block.text.rfind("\n", 0, start) + 1
            start = start if block.text[line_start:start].strip() else line_start
        elif not block.text[:start].strip():
            text += block.prefix
        elif speaker := next((mark.target for mark in block.marks if mark.kind == SPEAKER), None):
            text += f"{speaker}: "  # The rest of a long message.
        shift = len(text) - start
        text += block.text[start:end]
        spans += (Span(block.kind, sentence.start + shift, sentence.end + shift) for sentence in run)
        marks += (
            Span(mark.kind, max(mark.char_start, start) + shift, min(mark.char_end, end) + shift, mark.target)
            for mark in block.marks
            if mark.char_start < end
            and mark.char_end > start
            # A record that is cut in two is still one record.
            and (mark.kind != RECORD or mark.char_start >= start)
        )
        before = block
    return Piece(_locator(runs[0][0].block, runs[-1][0].block), text, spans, marks, runs[-1][0].block.day)


def _locator(first: Block, last: Block) -> str:
    if first.clock and last.clock:
        times = "-".join(dict.fromkeys(f"{block.clock:%H:%M}" for block in (first, last)))
        return ", ".join(filter(None, [last.section, f"{last.day or ''} {times}".strip()]))
    if not (first.lines and last.lines) or (last.section and last.unit not in _FINDABLE_UNITS):
        return last.section
    start, end = first.lines[0], last.lines[1]
    place = f"{last.unit} {start}" if start == end else f"{last.unit}s {start}-{end}"
    return f"{last.section}, {place}" if last.section else place
