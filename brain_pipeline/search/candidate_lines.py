"""The lines of the passages that are worth a closer look, with what the index knows of each."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from brain_pipeline.core.terms import terms
from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.index.arrays import Floats, Ints, Mask
from brain_pipeline.search.index.facts import Fact, Field
from brain_pipeline.search.index.lines import NONE, VECTOR_SCALE, Column

ANCESTORS = 3
UNINDENTED_LINES = 3


@lru_cache(maxsize=1 << 15)
def line_terms(text: str, language: str) -> tuple[str, ...]:
    return tuple(terms(text, language))


@dataclass(frozen=True, eq=False)
class CandidateLines:
    """In reading order. A line is known by its position here."""

    corpus: Corpus
    rows: Ints
    """Each line's passage."""
    numbers: Ints
    """Each line's number in its segment."""
    table: Ints
    texts: list[str]
    """Without their bullets."""

    @classmethod
    def of(cls, corpus: Corpus, passages: Ints) -> Self:
        """`passages` are sorted, and there is at least one."""
        tables, numbers, texts = [], [], []
        for segment, own in map(corpus.locate, passages.tolist()):
            text, table = segment.texts[own], segment.lines.table
            tables.append(table[own])
            numbers.append(np.arange(table.offsets[own], table.offsets[own + 1]))
            texts += [text[start:end] for start, end in table[own][:, Column.BODY : Column.END + 1].tolist()]
        rows = np.repeat(passages, list(map(len, tables)))
        return cls(corpus, rows, np.concatenate(numbers), np.concatenate(tables), texts)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def terms(self) -> list[tuple[str, ...]]:
        return [line_terms(text, self.corpus.language) for text in self.texts]

    @cached_property
    def word_counts(self) -> Ints:
        """Addresses are not counted."""
        return np.array([text.count(" ") + 1 - text.count("://") for text in self.texts]).clip(0)

    @cached_property
    def days(self) -> Ints:
        return self.corpus.days[self.rows]

    @cached_property
    def parents(self) -> Ints:
        """The position of what each line stands under; `NONE` if nothing, or if that passage is no candidate."""
        return self.at_distance(-self.table[:, Column.PARENT])

    @cached_property
    def repeats(self) -> Ints:
        """In how many sources, or days of one source, each line stands in the same words."""
        first: dict[tuple[str, ...], int] = {}
        wordings = [first.setdefault(own, line) for line, own in enumerate(self.terms)]
        places = set(zip(wordings, self.corpus.source[self.rows].tolist(), self.days.tolist(), strict=True))
        return np.bincount([wording for wording, _, _ in places])[wordings]

    @cached_property
    def has_children(self) -> Mask:
        return self.marked(self.parents[self.parents != NONE])

    @cached_property
    def topics(self) -> Ints:
        """`parents`, but a line that follows an item of a recurring agenda stands under it, even if not indented."""
        topics, is_recurring = self.parents, (self.repeats > 1) & (self.word_counts > 2)
        for distance in range(-UNINDENTED_LINES, 0):
            before = self.at_distance(distance)
            is_sibling = (before != NONE) & (self.parents[before] == self.parents)
            is_item = is_sibling & is_recurring[before] & ~self.has_children[before] & ~is_recurring
            topics = np.where(is_item & (self.table[:, Column.IS_HEADING] == 0), before, topics)
        return topics

    def inherited(self, values: Floats) -> Floats:
        """For each line, along the last axis, the highest of the values of the lines that it stands under."""
        highest, above = np.zeros_like(values), self.topics
        for _ in range(ANCESTORS):
            highest = np.maximum(highest, values[..., above] * (above != NONE))
            above = np.where(above == NONE, NONE, self.topics[above])
        return highest

    def at_distance(self, distance: Ints | int) -> Ints:
        """For each line, the position of the one that stands so many lines on in its source, or `NONE`."""
        source = self.corpus.source[self.rows]
        places = self.numbers + (self.rows >= len(self.corpus.compiled)) * len(self.corpus.compiled.lines.vector_rows)
        found = np.minimum(np.searchsorted(places, places + distance), len(self) - 1)
        return np.where((places[found] == places + distance) & (source[found] == source) & (distance != 0), found, NONE)

    def heading_above(self, line: int) -> str | None:
        """The text of what a line stands under, in whichever passage that is."""
        if not (distance := self.table[line, Column.PARENT]):
            return None
        segment, number = self.corpus.locate(self.rows[line])[0], self.numbers[line] - distance
        start, end = segment.lines.table.values[number, Column.BODY : Column.END + 1]
        return segment.texts[np.searchsorted(segment.lines.table.offsets, number, "right") - 1][start:end]

    def cosines(self, asked: Floats, of_passages: Floats) -> Floats:
        """A line without a vector has its passage's cosine."""
        cosines, lines = of_passages[self.rows], self.corpus.compiled.lines
        compiled = np.flatnonzero(self.rows < len(self.corpus.compiled))
        vector_rows = lines.vector_rows[self.numbers[compiled]]
        if (is_held := vector_rows >= 0).any():
            vectors = lines.vectors[vector_rows[is_held]].astype(np.float32)
            cosines[compiled[is_held]] = np.vecdot(vectors, asked) / VECTOR_SCALE
        return cosines

    def facts(self, *kinds: Fact) -> tuple[Ints, Ints]:
        """Each line with each row of `Field` whose span touches it."""
        lines, facts = self._facts
        is_kept = np.array([kind in kinds for kind in Fact])[facts[:, Field.KIND]]
        return lines[is_kept], facts[is_kept]

    def marked(self, lines: Ints) -> Mask:
        return np.bincount(lines, minlength=len(self)) > 0

    @cached_property
    def _facts(self) -> tuple[Ints, Ints]:
        compiled = np.flatnonzero(self.rows < len(self.corpus.compiled))
        origin, facts = self.corpus.graph.facts.gather(self.rows[compiled])
        lines, facts = compiled[origin], facts.reshape(-1, len(Field)) if len(facts) else np.zeros((0, len(Field)), int)
        starts, ends = self.table[lines, Column.BODY], self.table[lines, Column.END]
        touches = (facts[:, Field.START] < ends) & (facts[:, Field.END] > starts)
        return lines[touches], facts[touches]
