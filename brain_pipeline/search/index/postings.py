"""Which terms each passage has, and which passages have each term."""

from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from brain_pipeline.search.index.arrays import Ints, Lists, Texts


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
        return {term: number for number, term in enumerate(self.vocabulary)}

    @classmethod
    def build(cls, keys: Sequence[str], terms_of: Callable[[int], list[str]], before: "Postings | None") -> Self:
        """Only passages whose key `before` lacks are analysed. Nothing else of `before` carries over."""
        place = {key: row for row, key in enumerate(before.keys)} if before else {}
        seen = dict(before.numbers) if before else {}
        sizes, numbers, counts = array("i"), array("i"), array("i")
        known = len(before.keys) if before else 0
        for row, key in enumerate(keys):
            if key not in place:
                counted, place[key] = Counter(terms_of(row)), known + len(sizes)
                sizes.append(len(counted))
                numbers.extend([seen.setdefault(term, len(seen)) for term in counted])
                counts.extend(counted.values())
        analysed = Lists.sized(np.array(sizes), np.column_stack([numbers, counts]))
        terms = (before.terms + analysed if before else analysed).take(np.array([place[key] for key in keys], int))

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
