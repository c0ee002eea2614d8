"""The graph stage: a beam search for chains of linked passages that answer the question together.

The passage that holds an answer often shares no word with the question, and is reached only through a thing that
another passage names. A passage scores the probability that a chain goes on to it.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from brain_pipeline.search.index.arrays import Floats, Ints, best_rows
from brain_pipeline.search.links import Linker
from brain_pipeline.search.matches import Matches
from brain_pipeline.search.signals import Chain, Weights, next_signals, softmax, stop_signals, weigh

BEAM = (4, 3, 2)
"""How many chains of one, two and three passages are carried on."""
MIN_PROBABILITY = 0.01


class Step(NamedTuple):
    chain: Chain
    rows: Ints
    probabilities: Floats
    """That the answer's passages begin with the chain, and go on to each row."""


class Hop(NamedTuple):
    start: int
    end: int
    node: int | None
    """What both name. None if the first has the words of the other's title or opening."""


@dataclass(frozen=True)
class Walk:
    scores: Floats
    steps: list[Step]
    linker: Linker

    def path(self, row: int) -> list[Hop]:
        """The links that led to a passage in its likeliest chain, from a passage that the question found itself."""
        arrivals = [(step.probabilities[step.rows == row].sum(), step.chain) for step in self.steps]
        chain, hops = max(arrivals, default=(0, ()))[1], list[Hop]()
        for start in reversed(chain):
            links = self.linker.links(start)
            if (node := links.through(row)) is not None or row in links.echoed:
                hops.insert(0, Hop(start, row, node))
                row = start
        return hops


def walk(matches: Matches, first: Floats, weights: Weights) -> Walk:
    """`first` is the probability that each passage begins a chain."""
    linker, scores, steps = Linker(matches), np.zeros_like(first), []
    chains: dict[Chain, float] = {(int(row),): float(first[row]) for row in best_rows(first, BEAM[0])}
    for width in BEAM:
        longer: list[tuple[float, Chain]] = []
        for chain, probability in list(chains.items())[:width]:
            if probability < MIN_PROBABILITY or not len(rows := reachable(matches, linker, chain)):
                continue
            stop = sum(weights.stop[name] * value for name, value in stop_signals(matches, chain).items())
            onward = weigh(next_signals(matches, linker, chain, rows), weights.next)
            step = Step(chain, rows, probability * softmax(np.append(onward, stop))[:-1])
            steps.append(step)
            scores[rows] += step.probabilities
            longer += ((step.probabilities[at], (*chain, int(rows[at]))) for at in best_rows(step.probabilities, width))
        chains = _merged(longer)
    return Walk(scores, steps, linker)


def reachable(matches: Matches, linker: Linker, chain: Chain) -> Ints:
    """The passages of other sources that match the question or are linked from the chain, sorted."""
    links, source = [linker.links(row) for row in chain], matches.corpus.source
    rows = np.unique(np.concatenate([matches.candidates, *(part for to in links for part in (to.rows, to.echoed))]))
    others: Ints = rows[(source[rows, None] != source[list(chain)]).all(axis=1)]
    return others


def _merged(chains: list[tuple[float, Chain]]) -> dict[Chain, float]:
    """Chains of the same passages are one, in their likeliest order. The likeliest comes first."""
    orders: dict[frozenset[int], Chain] = {}
    merged: dict[Chain, float] = defaultdict(float)
    for probability, chain in sorted(chains, reverse=True):
        merged[orders.setdefault(frozenset(chain), chain)] += probability
    return dict(sorted(merged.items(), key=lambda item: -item[1]))
