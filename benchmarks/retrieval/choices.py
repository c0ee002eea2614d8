"""The ranking's model as a problem to fit: the choices that a chain of gold passages faces, and the best weights.

The weights maximise the probability that a chain visits exactly a question's gold passages, in any order, and stops.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize

from brain_pipeline.search.links import Linker
from brain_pipeline.search.matches import Matches
from brain_pipeline.search.retrieval.graph import BEAM, reachable
from brain_pipeline.search.signals import Chain, Weights, first_signals, next_signals, stop_signals

LONGEST_CHAIN = len(BEAM) + 1
SHRINKAGE = 2e-4
LEAST_LIKELIHOOD = 1e-6
"""So that a question whose passages no signal leads to does not outweigh the others."""
NO_STEP = -1


class Example(NamedTuple):
    blocks: list[np.ndarray]
    """For each set of gold passages that a chain can have, a row of signals for each option."""
    orders: list[list[tuple[int, int]]]
    """For each order of the gold passages, the block and the option of each step."""


def signal_names(matches: Matches) -> list[tuple[str, str]]:
    """For each column of a block, the part of the model and the signal."""
    linker, chains = Linker(matches), matches.candidates[None, :1]
    onward = next_signals(matches, linker, chains, reachable(matches, linker, chains))
    parts = first_signals(matches, matches.candidates), onward, stop_signals(matches, chains)
    return [(part, name) for part, signals in zip(Weights._fields, parts, strict=True) for name in signals]


def example(matches: Matches, gold: Sequence[int], names: Sequence[tuple[str, str]]) -> Example:
    linker, sizes = Linker(matches), range(min(len(gold) + 1, LONGEST_CHAIN))
    chains = [chain for size in sizes for chain in combinations(gold, size)]
    places = {frozenset(chain): place for place, chain in enumerate(chains)}

    def step(chain: Chain, row: int | None) -> tuple[int, int]:
        return places[frozenset(chain)], [*(each for each in gold if each not in chain), None].index(row)

    ways = ([*order, None][:LONGEST_CHAIN] for order in permutations(gold))
    orders = [[step(tuple(way[:at]), row) for at, row in enumerate(way)] for way in ways]
    return Example([_block(matches, linker, chain, gold, names) for chain in chains], orders)


def _block(
    matches: Matches, linker: Linker, chain: Chain, gold: Sequence[int], names: Sequence[tuple[str, str]]
) -> np.ndarray:
    """The gold passages that are left, the stop, and then the passages of other sources."""
    chains, left, source = np.array([chain]), np.setdiff1d(gold, chain).astype(int), matches.corpus.source
    rows = np.union1d(reachable(matches, linker, chains) if chain else matches.candidates, left)
    part, signals = (
        ("next", next_signals(matches, linker, chains, rows)) if chain else ("first", first_signals(matches, rows))
    )
    table, stop = np.zeros((len(rows), len(names)), np.float32), np.zeros((min(len(chain), 1), len(names)), np.float32)
    for name, values in signals.items():
        table[:, names.index((part, name))] = values
    for name, values in stop_signals(matches, chains).items() if chain else ():
        stop[:, names.index(("stop", name))] = values
    sought = np.searchsorted(rows, [row for row in gold if row not in chain]).astype(int)
    return np.vstack([table[sought], stop, table[~np.isin(source[rows], source[list(gold)])]])


@dataclass(frozen=True)
class Choices:
    """All examples' blocks, end to end."""

    table: np.ndarray
    block: np.ndarray
    """Of each row."""
    orders: np.ndarray
    """The rows taken in one order of one question's gold passages, filled up with `NO_STEP`."""
    question: np.ndarray
    """Of each order."""

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        blocks = [block for each in examples for block in each.blocks]
        starts, firsts = np.cumsum([0, *map(len, blocks)]), np.cumsum([0, *(len(each.blocks) for each in examples)])
        orders = [
            [starts[first + block] + option for block, option in order] + [NO_STEP] * (LONGEST_CHAIN - len(order))
            for each, first in zip(examples, firsts, strict=False)
            for order in each.orders
        ]
        question = np.arange(len(examples)).repeat([len(each.orders) for each in examples])
        return cls(np.concatenate(blocks), np.arange(len(blocks)).repeat(np.diff(starts)), np.array(orders), question)

    def losses(self, weights: np.ndarray) -> np.ndarray:
        """Each question's negative log-likelihood."""
        return -np.log(self._likelihoods(self._chances(weights))[1])

    def fitted(self, importance: np.ndarray, start: np.ndarray) -> np.ndarray:
        """`importance` is each question's, and 0 leaves one out."""
        shares = importance / importance.sum()
        # Signals go together, so the search runs along axes on which the loss curves equally.
        axes = np.linalg.inv(np.linalg.cholesky(self.curvature(start, importance)))

        def loss_and_gradient(step: np.ndarray) -> tuple[float, np.ndarray]:
            chances = self._chances(weights := start + step @ axes)
            taken, likelihoods = self._taken(chances, shares)
            surplus = (chances * np.bincount(self.block, taken)[self.block] - taken).astype(np.float32)
            loss = -shares @ np.log(likelihoods) + SHRINKAGE * weights @ weights
            return loss, axes @ (surplus @ self.table + 2 * SHRINKAGE * weights)

        best = minimize(loss_and_gradient, np.zeros(len(axes)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
        return start + best.x @ axes

    def curvature(self, weights: np.ndarray, importance: np.ndarray) -> np.ndarray:
        """The second derivatives of the loss, with the share of each order held fixed."""
        chances = self._chances(weights)
        visits = np.bincount(self.block, self._taken(chances, importance / importance.sum())[0])
        weighed = self.table * chances.astype(np.float32)[:, None]
        means = np.add.reduceat(weighed, np.flatnonzero(np.diff(self.block, prepend=-1)))
        weighed *= visits.astype(np.float32)[self.block, None]
        return weighed.T @ self.table - (means.T * visits) @ means + 2 * SHRINKAGE * np.eye(len(weights))

    def _chances(self, weights: np.ndarray) -> np.ndarray:
        scores = self.table @ weights.astype(np.float32)
        highest = np.maximum.reduceat(scores, np.flatnonzero(np.diff(self.block, prepend=-1)))
        raised = np.exp(scores - highest[self.block])
        return raised / np.bincount(self.block, raised)[self.block]

    def _likelihoods(self, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each order, and of each question."""
        of_order = np.where(self.orders == NO_STEP, 1, chances[self.orders]).prod(axis=1)
        return of_order, np.bincount(self.question, of_order) + LEAST_LIKELIHOOD

    def _taken(self, chances: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How much of the questions' shares goes through each row, and each question's likelihood."""
        (of_order, likelihoods), is_step = self._likelihoods(chances), self.orders != NO_STEP
        credit = (of_order * (shares / likelihoods)[self.question]).repeat(is_step.sum(axis=1))
        return np.bincount(self.orders[is_step], credit, len(chances)), likelihoods
