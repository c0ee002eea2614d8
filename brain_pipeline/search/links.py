"""The ways in which one passage leads to others, for one question."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from brain_pipeline.search.index.arrays import NO_ROWS, Floats, Ints, Mask
from brain_pipeline.search.matches import Matches
from brain_pipeline.search.shared_words import SharedWords

MAX_MENTIONS = 64
MAX_SHARING_SOURCES = 40
"""A thing that more sources mention says nothing of a link between two of them."""
MAX_PASSAGES_PER_SUBJECT = 200
MAX_HOLDERS_OF_A_RARE_TERM = 15


class Strength(IntEnum):
    """What is measured of a link, each from 0 to 1."""

    DIRECTNESS = 0
    """1 if it leads to a source that is about a thing named here. Otherwise the rarity of the thing that both name."""
    SUBJECT_RARITY = 1
    """For a link to a thing's own source, how few sources name the thing."""


@dataclass(frozen=True)
class Links:
    """The links from one passage: an entry for each thing, and each passage that it leads to."""

    rows: Ints
    nodes: Ints
    strengths: Floats
    """A column for each `Strength`."""
    has_term: Mask
    """For each compiled term, whether the passage holds it."""
    echoed: Ints
    """Passages whose title or opening has a rare word of this one. It catches a name that is spelled in two ways."""
    words: SharedWords

    @property
    def reached(self) -> Ints:
        return np.concatenate([self.rows, self.echoed, self.words.rows])

    def strongest(self, rows: Ints) -> Floats:
        """The strengths towards each of these rows, which are sorted and include all that the links lead to."""
        found = np.zeros((len(rows), len(Strength)), np.float32)
        np.maximum.at(found, np.searchsorted(rows, self.rows), self.strengths)
        return found

    def through(self, row: int) -> int | None:
        """The node of the most direct link to a row."""
        entries = np.flatnonzero(self.rows == row)
        return int(self.nodes[entries[self.strengths[entries].sum(axis=1).argmax()]]) if len(entries) else None


class Linker:
    def __init__(self, matches: Matches) -> None:
        self._matches, self._corpus, self._graph = matches, matches.corpus, matches.corpus.graph
        self._found: dict[int, Links] = {}
        self._is_named = np.zeros(len(self._graph.thing), bool)
        for name in matches.question.names:
            self._is_named[name.things] = True

    def links(self, row: int) -> Links:
        if row not in self._found:
            has_term = np.zeros(len(self._corpus.term_weights), bool)
            things: tuple[Ints, Ints, Floats]
            things, echoed = (NO_ROWS, NO_ROWS, np.zeros((0, len(Strength)), np.float32)), NO_ROWS
            if row < len(self._corpus.compiled):
                own = self._corpus.compiled.postings.terms[row][:, 0]
                has_term[own] = True
                things, echoed = self._through_things(row), self._echoed(own)
            self._found[row] = Links(*things, has_term, echoed, SharedWords.of(self._matches, row))
        return self._found[row]

    def _through_things(self, row: int) -> tuple[Ints, Ints, Floats]:
        graph, source = self._graph, self._corpus.source
        mentions, subjects = graph.mentions[row][:MAX_MENTIONS], graph.subjects[source[row]]
        nodes = np.concatenate([mentions[:, 2], subjects])
        things = graph.thing[nodes]
        is_own = (things[:, None] == graph.thing[subjects]).any(axis=1)
        is_asked, sources = self._is_named[things], graph.source_counts[things]
        is_new, rarity = ~is_asked & ~is_own, np.maximum(sources - 1, 1) ** -0.5

        to_subject = np.zeros((len(nodes), len(Strength)), np.float32)
        to_subject[:, Strength.DIRECTNESS] = 1
        to_subject[:, Strength.SUBJECT_RARITY] = rarity
        onward = np.flatnonzero(is_new & (graph.about.sizes(things) <= MAX_PASSAGES_PER_SUBJECT))

        shared = np.zeros_like(to_subject)
        shared[:, Strength.DIRECTNESS] = rarity
        sideways = np.flatnonzero((is_new | is_own) & (sources <= MAX_SHARING_SOURCES))

        (first, about), (second, holders) = graph.about.gather(things[onward]), graph.holders.gather(things[sideways])
        first, second, rows = onward[first], sideways[second], np.concatenate([about, holders])
        is_kept = (source[rows] != source[row]) & self._matches.allowed[rows]
        strengths = np.concatenate([to_subject[first], shared[second]])
        return rows[is_kept], nodes[np.concatenate([first, second])][is_kept], strengths[is_kept]

    def _echoed(self, own: Ints) -> Ints:
        corpus, is_rare = self._corpus, np.zeros(len(self._corpus.term_weights), bool)
        is_rare[own] = corpus.compiled.postings.passages.sizes(own) <= MAX_HOLDERS_OF_A_RARE_TERM
        rare = np.flatnonzero(is_rare & ~self._matches.is_asked)
        origin, holders = corpus.compiled.postings.passages.gather(rare)
        rows, (title, opening) = holders[:, 0], corpus.rarest_name_terms
        echoed: Ints = rows[
            ((title[rows] == rare[origin]) | (opening[rows] == rare[origin])) & self._matches.allowed[rows]
        ]
        return echoed
