"""Clusters documents by affinity clustering (Bateni et al., 2017), with a limit on a cluster's size.

In each round every cluster joins the neighbour that it is most strongly tied to. A choice depends only on the ties
nearby, and weights are whole numbers, so the result has no randomness and a new document changes few clusters.
"""

import polars as pl

ROUNDS = 3
MAX_SIZE = 40
MIN_STRENGTH = 300
"""The squared weight of two clusters' ties over the product of their sizes, under which they stay apart."""
MAX_SHARERS = 31
"""A thing that more documents name ties none of them together."""


def cluster(uses: pl.DataFrame, max_size: int = MAX_SIZE) -> pl.DataFrame:
    """`uses` has a row for each `document` and `thing` that it names. Returns each tied `document` with a `cluster`."""
    sharers = pl.len().over("thing")
    # Weights move only when the number of sharers doubles.
    shared = uses.filter(sharers.is_between(2, MAX_SHARERS)).with_columns(
        weight=(64 // 2 ** sharers.log(2).add(1e-9).floor()).cast(pl.Int64), number=pl.col("document").rank("dense") - 1
    )
    numbers = shared.select("document", "number").unique().sort("number")
    ends = shared.select("weight", thing=pl.col("thing").rank("dense"), one=pl.col("number").cast(pl.Int64))
    ties = ends.join(ends.select("thing", other="one"), on="thing").filter(pl.col("one") < pl.col("other"))
    parent, size = list(range(numbers.height)), [1] * numbers.height

    def root(number: int) -> int:
        while parent[number] != number:
            number = parent[number]
        return number

    for _ in range(ROUNDS):
        roots, sizes = pl.Series(list(map(root, parent)), dtype=pl.Int64), pl.Series(size, dtype=pl.Int64)
        both = [pl.lit(roots.gather(ties[end])) for end in ("one", "other")]
        moved = ties.select("weight", one=pl.min_horizontal(both), other=pl.max_horizontal(both))
        ties = moved.filter(pl.col("one") != pl.col("other")).group_by("one", "other").agg(pl.sum("weight"))
        for one, other in _strongest(ties, sizes, max_size).iter_rows():
            low, high = sorted((root(one), root(other)))
            if low != high and size[low] + size[high] <= max_size:
                parent[high], size[low] = low, size[low] + size[high]
    return numbers.select("document", cluster=pl.Series(list(map(root, parent)), dtype=pl.Int64))


def _strongest(ties: pl.DataFrame, sizes: pl.Series, max_size: int) -> pl.DataFrame:
    """Each cluster with the neighbour that it would join, the strongest ties first. `ties` has each pair once."""
    own, others = sizes.gather(ties["one"]), sizes.gather(ties["other"])
    strong = ties.select("one", "other", strength=ties["weight"] ** 2 / (own * others)).filter(
        own + others <= max_size, pl.col("strength") >= MIN_STRENGTH
    )
    both_ways = pl.concat([strong, strong.select(one="other", other="one", strength="strength")])
    best = both_ways.sort(-pl.col("strength"), "one", "other").unique("one", keep="first", maintain_order=True)
    return best.select("one", "other")
