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
MIN_PROBABILITY = 0.02
UNLINKED_CANDIDATES = 50


class Step(NamedTuple):
    chain: Chain
    rows: Ints
    probabilities: Floats
    """That the answer's passages begin with the chain, and go on to each row."""


class Hop(NamedTuple):
    start: int
    end: int
    node: int | None
    """What both name. None if they only share a word that the graph has no node for."""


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
            if (node := links.through(row)) is not None or row in links.reached:
                hops.insert(0, Hop(start, row, node))
                row = start
        return hops


def walk(matches: Matches, first: Floats, weights: Weights) -> Walk:
    """`first` is the probability that each passage begins a chain."""
    linker, scores, steps, source = Linker(matches), np.zeros_like(first), list[Step](), matches.corpus.source
    likely: dict[Chain, float] = {(int(row),): float(first[row]) for row in best_rows(first, BEAM[0])}
    for width in BEAM:
        if not (kept := [chain for chain in list(likely)[:width] if likely[chain] >= MIN_PROBABILITY]):
            break
        chains = np.array(kept)
        rows = reachable(matches, linker, chains)
        onward = weigh(next_signals(matches, linker, chains, rows), weights.next)
        onward[(source[chains][:, :, None] == source[rows]).any(axis=1)] = -np.inf
        chances = softmax(np.column_stack([onward, weigh(stop_signals(matches, chains), weights.stop)]))[:, :-1]
        taken = [Step(chain, rows, likely[chain] * own) for chain, own in zip(kept, chances, strict=True)]
        scores[rows] += sum(step.probabilities for step in taken)
        steps += taken
        likely = _merged(
            [
                (step.probabilities[at], (*step.chain, int(rows[at])))
                for step in taken
                for at in best_rows(step.probabilities, width)
            ]
        )
    return Walk(scores, steps, linker)


def reachable(matches: Matches, linker: Linker, chains: Ints) -> Ints:
    """The passages that match the question or are linked from a chain, sorted."""
    links = map(linker.links, set(chains.ravel().tolist()))
    found = [matches.candidates[:UNLINKED_CANDIDATES], *(each.reached for each in links)]
    return np.flatnonzero(np.bincount(np.concatenate(found)))


def _merged(chains: list[tuple[float, Chain]]) -> dict[Chain, float]:
    """Chains of the same passages are one, in their likeliest order. The likeliest comes first."""
    orders: dict[frozenset[int], Chain] = {}
    merged: dict[Chain, float] = defaultdict(float)
    for probability, chain in sorted(chains, reverse=True):
        merged[orders.setdefault(frozenset(chain), chain)] += probability
    return dict(sorted(merged.items(), key=lambda item: -item[1]))
