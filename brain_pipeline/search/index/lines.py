"""The lines of each passage: list items, turns, headings and short runs of sentences, which a search ranks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby
from typing import Any, Self

import numpy as np

from brain_pipeline.extraction.outline import Line, outline
from brain_pipeline.models.embedding.sentences import MAX_LINE_CHARS, Sentence
from brain_pipeline.schema.documents import Chunk, Range, Span
from brain_pipeline.search.index.arrays import Floats, Ints, Lists

Row = Mapping[str, Any]
Embed = Callable[[Sequence[Sentence]], Floats]
"""Gives a row of zeros for a sentence that has no vector, and no columns if none has."""

MIN_LINES_OF_NOTES = 4
"""A passage of fewer is prose, for which its own vector will do, unless it has a day and several lines."""
NONE, LACKING = -1, -2
VECTOR_SCALE = 127


class Column(IntEnum):
    START = 0
    """With its bullet."""
    BODY = 1
    END = 2
    PARENT = 3
    """How many lines back the heading or item is that it stands under, or the start of its paragraph. 0 for none."""
    IS_HEADING = 4
    IS_NOTE = 5
    """Whether its passage is a list, minutes or a chat, whose lines say different things."""


@dataclass(frozen=True)
class Lines:
    """A line is known by its number, counted through all passages."""

    table: Lists
    """For each passage, a row of `Column` for each line."""
    vector_rows: Ints
    """Each line's row in `vectors`; or `NONE`, or `LACKING` if it should have one."""
    vectors: Ints
    """In eight bits, times `VECTOR_SCALE`."""

    @classmethod
    def build(cls, chunks: Iterable[Row], embed: Embed | None) -> Self:
        """`chunks` are whole rows of that table, and a source's stand together."""
        table: list[list[int]] = []
        sizes, wanted = list[int](), dict[int, Sentence]()
        for _, own in groupby(chunks, key=lambda row: row["source_id"]):
            for row, lines in _passages(list(own)):
                for values, has_vector in lines:
                    if has_vector and embed:
                        text = row["text"][values[Column.BODY] : values[Column.END]]
                        wanted[len(table)] = Sentence(row["content_hash"], text)
                    table.append(values)
                sizes.append(len(lines))
        vectors = embed(list(wanted.values())) if embed and wanted else np.zeros((0, 0), np.float32)
        is_held, vector_rows = vectors.any(axis=1), np.full(len(table), NONE, np.int32)
        vector_rows[list(wanted)] = np.where(is_held, np.cumsum(is_held) - 1, LACKING)
        lines_of = Lists.sized(np.array(sizes, int), np.array(table, np.int32).reshape(-1, len(Column)))
        return cls(lines_of, vector_rows, np.rint(vectors[is_held] * VECTOR_SCALE).astype(np.int8))


def _passages(rows: list[Row]) -> Iterator[tuple[Row, list[tuple[list[int], bool]]]]:
    """Each passage of one source with its lines, and whether each is worth a vector of its own."""
    chunks = [
        Chunk(row["chunk_id"], row["locator"], row["text"], "", _spans(row["sentences"]), _spans(row["marks"]))
        for row in rows
    ]
    by_chunk: dict[str, list[Line]] = {}
    for line in outline(chunks):
        by_chunk.setdefault(line.chunk.chunk_id, []).append(line)
    numbers, count = dict[Line | None, int](), 0
    for row in rows:
        own, found = by_chunk.get(row["chunk_id"], []), []
        said = sum(line.kind in ("prose", "item") for line in own)
        is_note = said >= (2 if row["stated_on"] else MIN_LINES_OF_NOTES)
        for line in own:
            numbers[line] = count
            for start, end in _pieces(line):
                is_first = count == numbers[line]
                parent = numbers.get(line.parent, count) if is_first else numbers[line]
                bullet = row["text"].rfind("\n", 0, start) + 1 if is_first and line.depth is not None else start
                values = [bullet, start, end, count - parent, line.kind == "heading", is_note]
                found.append((values, is_note and line.kind not in ("code", "row")))
                count += 1
        if not found:
            found, count = [([0, 0, len(row["text"]), 0, False, False], False)], count + 1
        yield row, found


def _spans(spans: Sequence[Row]) -> list[Span]:
    return [Span(**span) for span in spans]


def _pieces(line: Line) -> Iterator[Range]:
    start, end = line.sentences[0][1:3]
    for sentence in line.sentences[1:]:
        if sentence.char_end - start > MAX_LINE_CHARS:
            yield start, end
            start = sentence.char_start
        end = sentence.char_end
    yield start, end
