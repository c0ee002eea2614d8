"""How each passage matches a question on its own: what the first three stages found, on scales that compare."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.index.arrays import NO_ROWS, Floats, Ints, Mask, best_rows, spread
from brain_pipeline.search.listings import Listing
from brain_pipeline.search.question import Question

CANDIDATES = 100
TIMELY = 30
MIN_COSINE_SPREAD = 0.2
"""Among a few passages that are all alike, the nearest is not made to stand out."""


@dataclass(frozen=True, eq=False)
class Matches:
    question: Question
    corpus: Corpus
    allowed: Mask
    by_term: Floats
    """BM25 for each term and passage; zeros with the keyword stage off."""
    cosines: Floats | None
    """None with the vector stage off."""
    min_similarity: float
    candidate_count: int = CANDIDATES
    vector: Floats | None = None
    """The question's."""
    uses_tables: bool = False

    @cached_property
    def bm25(self) -> Floats:
        scores: Floats = self.by_term.sum(axis=0) * self.allowed
        return scores

    @cached_property
    def best_bm25(self) -> float:
        return float(self.bm25.max(initial=0)) or 1.0

    @cached_property
    def closeness(self) -> Floats:
        """The cosine, from 0 for an average passage to 1 for the nearest. Embedders differ in their raw range."""
        if self.cosines is None:
            return np.zeros(len(self.corpus), np.float32)
        usual = self.cosines.mean()
        spread = max(self.cosines.max(where=self.allowed, initial=usual) - usual, MIN_COSINE_SPREAD)
        closeness: Floats = (self.cosines - usual) / spread
        return closeness

    @cached_property
    def is_about(self) -> Floats:
        """For each name in the question and each passage, whether its source is about that; namesakes share it."""
        graph, found = self.corpus.graph, np.zeros((len(self.question.names), len(self.corpus)), np.float32)
        for number, name in enumerate(self.question.names):
            if len(rows := graph.about.gather(name.things)[1]):
                found[number, rows] = len(set(self.corpus.source[rows].tolist())) ** -0.5
        return found

    @cached_property
    def mentions(self) -> Mask:
        """For each name in the question and each passage, whether the passage mentions it."""
        graph, found = self.corpus.graph, np.zeros((len(self.question.names), len(self.corpus)), bool)
        recent = len(self.corpus.compiled)
        for number, name in enumerate(self.question.names):
            found[number, graph.holders.gather(name.things)[1]] = True
            # Passages that wait for a compile are not in the graph, so the name's words have to do.
            found[number, recent:] = self.by_term[name.terms, recent:].all(axis=0) & name.terms.any()
        return found

    @cached_property
    def name_shares(self) -> Floats:
        """Each name's part in what the question asks."""
        return np.array([self.question.shares[name.terms].sum() for name in self.question.names], np.float32)

    @cached_property
    def name_certainties(self) -> Floats:
        return np.array([name.certainty for name in self.question.names], np.float32)

    @cached_property
    def names_share(self) -> float:
        """How much of the question is names."""
        return min(1.0, float(self.name_certainties @ self.name_shares))

    @cached_property
    def candidates(self) -> Ints:
        """The passages that are worth a closer look, by a rough sum of their matches."""
        return best_rows(self._rough * self.is_related, self.candidate_count)

    @cached_property
    def listing(self) -> Listing | None:
        return Listing.of(self.question, self.corpus, self.allowed) if self.uses_tables else None

    @property
    def needs_no_match(self) -> bool:
        """Whether the question asks for all of a period or of a table, so that `timely` alone answers it."""
        return self.question.is_only_a_period or self.listing is not None

    @cached_property
    def timely(self) -> Ints:
        """The best passages of the period or table that the question asks about, however many others match better."""
        if self.listing:
            return self.listing.passages(self.corpus, self.candidate_count)
        if (period := self.question.intent.period) is None:
            return NO_ROWS
        first, last = (day.toordinal() for day in period)
        (rows, starts, ends), days = self.corpus.times.T, self.corpus.days
        is_timely = self.corpus.written_in(*period)
        is_timely[rows[(starts >= first) & (ends <= last)]] = True
        if not self.question.is_only_a_period:
            return best_rows(self._rough * (is_timely & self.allowed), TIMELY)
        # The longest passage of each day comes before the second of any.
        lengths = (self.corpus.relative_lengths + 1) * (is_timely & self.allowed)
        return best_rows(spread(lengths, days, 0.5), self.candidate_count)

    @cached_property
    def _rough(self) -> Floats:
        named = self.name_certainties @ self.is_about + self.name_shares @ self.mentions
        rough: Floats = np.exp(self.bm25 / self.best_bm25 + named + self.closeness)
        return rough

    @cached_property
    def is_related(self) -> Mask:
        """Whether a passage has a telling word of the question, a thing that it names, or a like meaning."""
        related = self.by_term[self.question.is_telling].any(axis=0) | self.mentions.any(axis=0)
        if self.cosines is not None:
            related |= self.cosines >= self.min_similarity
        found: Mask = (related | self.is_about.any(axis=0)) & self.allowed
        return found

    @cached_property
    def is_asked(self) -> Mask:
        """For each compiled term, whether the question has it."""
        numbers, asked = self.corpus.compiled.postings.numbers, np.zeros(len(self.corpus.term_weights), bool)
        asked[[numbers[term] for term in self.question.terms if term in numbers]] = True
        return asked

    def coverage(self, rows: Ints) -> Floats:
        """The part of the question's weight that each of these passages has the terms for."""
        covered: Floats = self.question.shares @ (self.by_term[:, rows] > 0)
        return covered

    def word_share(self, rows: Ints) -> Floats:
        """The part of the question's telling terms that each of these passages has, whatever their weight."""
        is_telling = self.question.is_telling
        share: Floats = (self.by_term[:, rows][is_telling] > 0).sum(axis=0) / max(is_telling.sum(), 1)
        return share
