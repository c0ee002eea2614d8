"""All that one search can find: the compiled passages, and after them those that the journal has gained since."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np

from brain_pipeline.core.bm25 import inverse_frequency
from brain_pipeline.core.progress import Progress
from brain_pipeline.core.terms import terms
from brain_pipeline.domains.spec import Domain
from brain_pipeline.models.embedding import Embedder
from brain_pipeline.models.embedding.local import LocalEmbedder
from brain_pipeline.search.index.arrays import NO_ROWS, Floats, Ints, Mask
from brain_pipeline.search.index.facts import Fact, Field
from brain_pipeline.search.index.graph import Graph
from brain_pipeline.search.index.lines import Column
from brain_pipeline.search.index.segment import Segment, function_terms


@dataclass(frozen=True, eq=False)
class Corpus:
    """Its content never changes, so threads share it. A passage is known by its row, counted through both segments."""

    compiled: Segment
    graph: Graph
    """Of the compiled passages."""
    recent: Segment
    outdated: Collection[str]
    """The ids of compiled sources that the journal has replaced or withdrawn."""
    language: str
    domain: Domain
    embedder: Embedder | None
    date_order: str = "auto"
    filtered: dict[object, Mask] = field(default_factory=dict)
    """What the filter stage found for the latest filters."""

    def __len__(self) -> int:
        return len(self.compiled) + len(self.recent)

    @cached_property
    def segments(self) -> list[tuple[int, Segment]]:
        """Each segment after its first row."""
        return [(0, self.compiled), (len(self.compiled), self.recent)]

    def locate(self, row: int) -> tuple[Segment, int]:
        return (self.compiled, row) if row < len(self.compiled) else (self.recent, row - len(self.compiled))

    @cached_property
    def source(self) -> Ints:
        """Each row's source, counted through both segments."""
        return np.concatenate([self.compiled.source, self.recent.source + len(self.compiled.sources.ids)])

    @cached_property
    def days(self) -> Ints:
        """The ordinal of each row's day, or 0."""
        return np.concatenate([segment.days for _, segment in self.segments])

    @cached_property
    def dated_share(self) -> float:
        return float(np.count_nonzero(self.days[self.is_current]) / max(self.is_current.sum(), 1))

    def written_in(self, first: date, last: date) -> Mask:
        return (self.days >= first.toordinal()) & (self.days <= last.toordinal())

    def last_meeting(self, until: date, allowed: Mask) -> date | None:
        """Among the allowed passages, the last day with a list of those present, or else the last day of any."""
        facts, days = self.graph.facts, self.days * (self.written_in(date.min, until) & allowed)
        listing = facts.owners()[facts.values[:, Field.KIND] == Fact.ATTENDANCE] if len(facts.values) else NO_ROWS
        return date.fromordinal(day) if (day := days[listing].max(initial=0) or days.max(initial=0)) else None

    @cached_property
    def first_lines(self) -> Ints:
        """Each row's first line, as a row of `Column`."""
        tables = (segment.lines.table for _, segment in self.segments)
        return np.concatenate([table.values[table.offsets[:-1]] for table in tables])

    @cached_property
    def is_note(self) -> Mask:
        """Whether each row has a day, or is a list or a chat."""
        return (self.days > 0) | (self.first_lines[:, Column.IS_NOTE] > 0)

    @cached_property
    def times(self) -> Ints:
        """For each time that a compiled passage refers to: the row, and the first and last day."""
        facts = self.graph.facts
        if not len(facts.values):
            return np.zeros((0, 3), np.int32)
        table = np.column_stack([facts.owners(), facts.values[:, [Field.FIRST_DAY, Field.LAST_DAY]]])
        times: Ints = table[facts.values[:, Field.KIND] == Fact.TIME]
        return times

    @cached_property
    def is_current(self) -> Mask:
        ids = self.compiled.sources.ids
        is_outdated = np.fromiter((source_id in self.outdated for source_id in ids), bool, len(ids))
        return np.concatenate([~is_outdated[self.compiled.source], np.ones(len(self.recent), bool)])

    @cached_property
    def relative_lengths(self) -> Floats:
        lengths = np.concatenate([segment.postings.lengths for _, segment in self.segments]).astype(np.float32)
        relative: Floats = lengths / lengths.mean() if lengths.any() else lengths
        return relative

    @cached_property
    def term_weights(self) -> Floats:
        """For each compiled term, and a last 0 for `NO_TERM`."""
        holders = np.diff(self.compiled.postings.passages.offsets)
        return np.append(inverse_frequency(holders, len(self)), np.float32(0))

    @cached_property
    def rarest_name_terms(self) -> tuple[Ints, ...]:
        """For each compiled passage, the rarest term of its source's title, and that of its opening."""
        sources = self.compiled.sources
        return tuple(
            table[np.arange(len(table)), self.term_weights[table].argmax(axis=1)][self.compiled.source]
            for table in (sources.title_terms, sources.opening_terms)
        )

    @cached_property
    def function_terms(self) -> frozenset[str]:
        return function_terms(self.language)

    @cached_property
    def type_terms(self) -> dict[str, set[str]]:
        """The terms by which a question may ask for each node type."""
        return {
            name: set(terms(" ".join([name, spec.plural, *spec.synonyms]), self.language))
            for name, spec in self.domain.nodes.items()
        }

    @cached_property
    def has_vectors(self) -> bool:
        return self.embedder is not None and any(segment.vectors.size for _, segment in self.segments)

    def warm(self) -> None:
        """Load and compute now what the first search otherwise would."""
        _ = self.compiled.postings.numbers, self.graph.key_numbers, self.rarest_name_terms, self.is_note
        if self.has_vectors and isinstance(self.embedder, LocalEmbedder):
            self.embedder.prepare([], Progress())

    def holders(self, term: str) -> tuple[Ints, Ints]:
        """The rows that hold a term, and how often."""
        found = [
            segment.postings.passages[number] + (first, 0)
            for first, segment in self.segments
            if (number := segment.postings.numbers.get(term)) is not None
        ]
        pairs = found[0] if len(found) == 1 else np.concatenate([np.zeros((0, 2), np.int32), *found])
        return pairs[:, 0], pairs[:, 1]

    def holder_count(self, term: str) -> int:
        return sum(
            len(segment.postings.passages[number])
            for _, segment in self.segments
            if (number := segment.postings.numbers.get(term)) is not None
        )
