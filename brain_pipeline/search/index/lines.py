"""The lines of each passage: list items, turns, headings and short runs of sentences, which a search ranks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby
from typing import Any, Self

import numpy as np

from brain_pipeline.core.hashing import digest
from brain_pipeline.extraction.outline import Line, outline
from brain_pipeline.models.embedding.sentences import MAX_LINE_CHARS, Sentence
from brain_pipeline.schema.documents import Chunk, Range, Span
from brain_pipeline.search.index.arrays import Floats, Ints, Lists, Texts

Row = Mapping[str, Any]
Embed = Callable[[Sequence[Sentence]], Floats]
"""Gives a row of zeros for a sentence that has no vector, and no columns if none has."""

MIN_LINES_OF_NOTES = 4
"""A passage of fewer is prose, for which its own vector will do, unless it has a day and several lines."""
NONE = -1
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

    source_keys: Texts
    """What each source's lines were made from, so that the next index can take them over."""
    source_offsets: Ints
    table: Lists
    """For each passage, a row of `Column` for each line."""
    vector_rows: Ints
    """Each line's row in `vectors`, or `NONE`."""
    vectors: Ints
    """In eight bits, times `VECTOR_SCALE`."""

    @classmethod
    def build(
        cls,
        source: Ints,
        chunk_keys: Sequence[str],
        rows_of: Callable[[list[int]], Sequence[Row]],
        embed: Embed | None,
        before: "Lines | None",
    ) -> Self:
        """`rows_of` gives rows of `chunks` by their numbers. It is asked only for sources that `before` lacks."""
        offsets = np.append(np.flatnonzero(np.diff(source, prepend=NONE)), len(source))
        ranges = list(map(range, offsets[:-1], offsets[1:]))
        keys = [digest(chunk_keys[each.start : each.stop]) for each in ranges]
        before = before or cls._analysed([], [], None)
        known = before.source_keys.positions()
        new = [number for number, key in enumerate(keys) if key not in known]
        fresh = cls._analysed([keys[at] for at in new], rows_of([row for at in new for row in ranges[at]]), embed)
        known |= {keys[number]: len(before.source_keys) + at for at, number in enumerate(new)}
        return cls._joined(before, fresh)._taken(np.array([known[key] for key in keys], int))

    @classmethod
    def _analysed(cls, keys: list[str], rows: Sequence[Row], embed: Embed | None) -> Self:
        table: list[list[int]] = []
        sizes, offsets, wanted = list[int](), [0], dict[int, Sentence]()
        for _, own in groupby(rows, key=lambda row: row["source_id"]):
            for row, lines in _passages(list(own)):
                for values, has_vector in lines:
                    if has_vector and embed:
                        text = row["text"][values[Column.BODY] : values[Column.END]]
                        wanted[len(table)] = Sentence(row["content_hash"], text)
                    table.append(values)
                sizes.append(len(lines))
            offsets.append(len(sizes))
        vectors = embed(list(wanted.values())) if embed and wanted else np.zeros((0, 0), np.float32)
        lines_of = Lists.sized(np.array(sizes, int), np.array(table, np.int32).reshape(-1, len(Column)))
        numbers, is_held, vector_rows = np.array(list(wanted), int), vectors.any(axis=1), np.full(len(table), NONE)
        vector_rows[numbers[is_held]] = np.arange(is_held.sum())
        # A source that lacks a vector is not taken over, so the next index tries again.
        for number in set(np.searchsorted(offsets, lines_of.owners()[numbers[~is_held]], "right").tolist()):
            keys[number - 1] = ""
        stored = np.rint(vectors[is_held] * VECTOR_SCALE).astype(np.int8)
        return cls(Texts(keys), np.array(offsets), lines_of, vector_rows, stored)

    @classmethod
    def _joined(cls, first: "Lines", second: "Lines") -> Self:
        def joined(one: Ints, other: Ints) -> Ints:
            return np.concatenate([one[:-1], other + one[-1]])

        moved = np.where(second.vector_rows == NONE, NONE, second.vector_rows + len(first.vectors))
        return cls(
            Texts([*first.source_keys, *second.source_keys]),
            joined(first.source_offsets, second.source_offsets),
            Lists(
                joined(first.table.offsets, second.table.offsets), np.vstack([first.table.values, second.table.values])
            ),
            np.concatenate([first.vector_rows, moved]),
            np.vstack([each for each in (first.vectors, second.vectors) if len(each)] or [first.vectors]),
        )

    def _taken(self, sources: Ints) -> Self:
        passages = Lists(self.source_offsets, np.arange(self.source_offsets[-1])).take(sources)
        lines = Lists(self.table.offsets, np.arange(len(self.vector_rows))).take(passages.values)
        old, keys = self.vector_rows[lines.values], list(self.source_keys)
        is_held = old != NONE
        return type(self)(
            Texts(keys[number] for number in sources.tolist()),
            passages.offsets,
            Lists(lines.offsets, self.table.values[lines.values]),
            np.where(is_held, np.cumsum(is_held) - 1, NONE).astype(np.int32),
            self.vectors[old[is_held]] if is_held.any() else np.zeros((0, 0), np.int8),
        )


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
