"""Clusters documents by affinity clustering (Bateni et al., 2017), with a limit on a cluster's size.

In each round every cluster joins the neighbour that it is most strongly tied to. A choice depends only on the ties
nearby, and weights are whole numbers, so the result has no randomness and a new document changes few clusters.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

ROUNDS = 3
MAX_SIZE = 40
MIN_STRENGTH = 300
"""The squared weight of two clusters' ties over the product of their sizes, under which they stay apart."""
MAX_SHARERS = 31
"""A thing that more documents name ties none of them together."""

Numbers = NDArray[np.int64]


class Ties(NamedTuple):
    one: Numbers
    other: Numbers
    weight: Numbers


def cluster(uses: pl.DataFrame, max_size: int = MAX_SIZE) -> pl.DataFrame:
    """`uses` has a row for each `document` and `thing` that it names. Returns each tied `document` with a `cluster`."""
    shared = uses.with_columns(thing=pl.col("thing").hash()).with_columns(sharers=pl.len().over("thing"))
    shared = shared.filter(pl.col("sharers").is_between(2, MAX_SHARERS))
    documents = shared["document"].unique().sort().to_frame().with_row_index("number")
    ties = _ties(shared.join(documents, on="document"))
    parent, size = list(range(documents.height)), [1] * documents.height

    def root(number: int) -> int:
        while parent[number] != number:
            number = parent[number]
        return number

    roots = np.array(parent, np.int64)
    for _ in range(ROUNDS):
        ties = _summed(Ties(roots[ties.one], roots[ties.other], ties.weight))
        for one, other in _strongest(ties, np.array(size, np.int64), max_size):
            one, other = root(one), root(other)
            low, high = (one, other) if one < other else (other, one)
            if low != high and size[low] + size[high] <= max_size:
                parent[high], size[low] = low, size[low] + size[high]
        roots = np.array(parent, np.int64)
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return documents.select("document", cluster=roots)


def _ties(shared: pl.DataFrame) -> Ties:
    """One for each two documents and each thing that they share."""
    shared = shared.sort("thing")
    numbers, sharers = (shared[name].cast(pl.Int64).to_numpy() for name in ("number", "sharers"))
    things = shared["thing"].to_numpy()
    later = np.searchsorted(things, things, "right") - np.arange(len(things)) - 1
    one = np.repeat(np.arange(len(things)), later)
    other = np.arange(len(one)) - np.repeat(np.cumsum(later) - later, later) + one + 1
    # Weights move only when the number of sharers doubles.
    weights = 64 >> np.log2(sharers).astype(np.int64)
    return Ties(numbers[one], numbers[other], weights[one])


def _summed(ties: Ties) -> Ties:
    """Each pair of two clusters once."""
    pairs = np.minimum(ties.one, ties.other) << 32 | np.maximum(ties.one, ties.other)
    order = np.argsort(pairs)
    order = order[(ties.one != ties.other)[order]]
    firsts = np.flatnonzero(np.diff(pairs := pairs[order], prepend=-1))
    return Ties(pairs[firsts] >> 32, pairs[firsts] & 0xFFFFFFFF, np.add.reduceat(ties.weight[order], firsts))


def _strongest(ties: Ties, sizes: Numbers, max_size: int) -> Iterator[tuple[int, int]]:
    """Each cluster with the neighbour that it would join, the strongest ties first. Of equals, the lowest wins."""
    own, others = sizes[ties.one], sizes[ties.other]
    strength = ties.weight**2 / (own * others)
    is_strong = (own + others <= max_size) & (strength >= MIN_STRENGTH)
    one, other, strength = ties.one[is_strong], ties.other[is_strong], np.tile(strength[is_strong], 2)
    one, other = np.concatenate([one, other]), np.concatenate([other, one])
    best, chosen = np.zeros(len(sizes)), np.full(len(sizes), len(sizes))
    np.maximum.at(best, one, strength)
    is_best = strength == best[one]
    np.minimum.at(chosen, one[is_best], other[is_best])
    order = np.argsort(-best, kind="stable")[: np.count_nonzero(best)]
    return zip(order.tolist(), chosen[order].tolist(), strict=True)
