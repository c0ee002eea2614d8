"""Which terms each passage has, and which passages have each term."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from brain_pipeline.search.index.arrays import NO_ROWS, Ints, Lists, Texts


@dataclass(frozen=True)
class Postings:
    vocabulary: Texts
    """Sorted. A term's number is its position."""
    keys: Texts
    """What each passage's terms were made from, so that the next index can take them over."""
    terms: Lists
    """For each passage, pairs of a term and its count."""
    passages: Lists
    """For each term, pairs of a passage and the count."""
    lengths: Ints

    @cached_property
    def numbers(self) -> dict[str, int]:
        return self.vocabulary.positions()

    @classmethod
    def build(cls, keys: Sequence[str], terms_of: Callable[[int], list[str]], before: "Postings | None") -> Self:
        """Only passages whose key `before` lacks are analysed. Nothing else of `before` carries over."""
        known, seen = (before.keys.positions(), before.vocabulary.positions()) if before else ({}, {})
        sizes = np.diff(before.terms.offsets).tolist() if before else []
        pairs = [before.terms.values if before else NO_ROWS.reshape(0, 2)]
        for row, key in enumerate(keys):
            if key not in known:
                counted, known[key] = Counter(terms_of(row)), len(sizes)
                numbers = [seen.setdefault(term, len(seen)) for term in counted]
                pairs.append(np.array([numbers, list(counted.values())], np.int32).T)
                sizes.append(len(counted))
        analysed = Lists.sized(np.array(sizes, int), np.concatenate(pairs))
        terms = analysed.take(np.fromiter(map(known.__getitem__, keys), int, len(keys)))

        spelled, (term, count) = list(seen), terms.values.T
        used = sorted(np.flatnonzero(np.bincount(term)).tolist(), key=spelled.__getitem__)
        renumbered = np.zeros(len(seen), np.int32)
        renumbered[used] = np.arange(len(used))
        term[:], owners = renumbered[term], terms.owners()
        return cls(
            vocabulary=Texts(map(spelled.__getitem__, used)),
            keys=Texts(keys),
            terms=terms,
            passages=Lists.grouped(term, np.column_stack([owners, count]), len(used)),
            lengths=np.bincount(owners, count, len(keys)).astype(np.int32),
        )
