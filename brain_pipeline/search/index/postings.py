"""Which terms each passage has, and which passages have each term."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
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
        earlier = {key: row for row, key in enumerate(before.keys)} if before else {}
        new_rows = [row for row, key in enumerate(keys) if key not in earlier]
        counted = [Counter(terms_of(row)) for row in new_rows]
        seen = dict(before.numbers) if before else {}
        numbers = [seen.setdefault(term, len(seen)) for term in chain.from_iterable(counted)]
        counts = list(chain.from_iterable(counter.values() for counter in counted))
        rows = np.repeat(np.array(new_rows, np.int32), [len(counter) for counter in counted])
        pairs = np.array([numbers, counts], np.int32).T
        if before:
            kept = np.array([(row, earlier[key]) for row, key in enumerate(keys) if key in earlier], np.int32)
            now, then = kept.reshape(-1, 2).T
            origin, carried = before.terms.gather(then)
            rows, pairs = np.concatenate([rows, now[origin]]), np.concatenate([pairs, carried])

        spelled = list(seen)
        used = sorted(np.flatnonzero(np.bincount(pairs[:, 0])).tolist(), key=spelled.__getitem__)
        renumbered = np.zeros(len(seen), np.int32)
        renumbered[used] = np.arange(len(used))
        pairs[:, 0] = renumbered[pairs[:, 0]]
        terms = Lists.grouped(rows, pairs, len(keys))
        owners, (term, count) = terms.owners(), terms.values.T
        return cls(
            vocabulary=Texts(spelled[number] for number in used),
            keys=Texts(keys),
            terms=terms,
            passages=Lists.grouped(term, np.column_stack([owners, count]), len(used)),
            lengths=np.bincount(owners, count, len(keys)).astype(np.int32),
        )
