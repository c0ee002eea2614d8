"""Which terms each passage has, and which passages have each term."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from brain_pipeline.search.index.arrays import NO_ROWS, Ints, Lists, Texts


@dataclass(frozen=True)
class Postings:
    vocabulary: Texts
    """Sorted. A term's number is its position."""
    terms: Lists
    """For each passage, pairs of a term and its count."""
    passages: Lists
    """For each term, pairs of a passage and the count."""
    lengths: Ints

    @cached_property
    def numbers(self) -> dict[str, int]:
        return self.vocabulary.positions()

    @classmethod
    def build(cls, passages: Iterable[list[str]]) -> Self:
        """From the terms of each passage."""
        seen: dict[str, int] = {}
        pairs, sizes = [NO_ROWS.reshape(0, 2)], []
        for counted in map(Counter, passages):
            numbers = [seen.setdefault(term, len(seen)) for term in counted]
            pairs.append(np.array([numbers, list(counted.values())], np.int32).T)
            sizes.append(len(counted))
        vocabulary, terms = sorted(seen), Lists.sized(np.array(sizes, int), np.concatenate(pairs))
        terms.values[:, 0] = np.argsort([seen[term] for term in vocabulary])[terms.values[:, 0]]
        (term, count), owners = terms.values.T, terms.owners()
        return cls(
            vocabulary=Texts(vocabulary),
            terms=terms,
            passages=Lists.grouped(term, np.column_stack([owners, count]), len(vocabulary)),
            lengths=np.bincount(owners, count, len(terms.offsets) - 1).astype(np.int32),
        )
