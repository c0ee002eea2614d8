"""Fits the weights of search's signals on every second question, and writes them to the package.

It maximises the probability that a chain visits exactly a question's gold passages, in any order, and then stops.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import combinations, permutations

import numpy as np
from scipy.optimize import minimize

from benchmarks.retrieval.corpora import QuestionSet, argument_parser, question_sets
from brain_pipeline.schema.search import Stage
from brain_pipeline.search.engine import Request, match
from brain_pipeline.search.links import Linker
from brain_pipeline.search.live import LiveCorpus
from brain_pipeline.search.matches import Matches
from brain_pipeline.search.question import read_question
from brain_pipeline.search.retrieval.graph import BEAM, reachable
from brain_pipeline.search.signals import WEIGHTS_FILE, Chain, first_signals, next_signals, stop_signals

LONGEST_CHAIN = len(BEAM) + 1
QUESTIONS_PER_SET = 150
UNTITLED_WEIGHT = 0.4
SINGLE_HOP_WEIGHT = 3
"""Three of the four sets are multi-hop, and most questions that people ask are not."""
SHRINKAGE = 2e-4


@dataclass
class Choices:
    """Every choice that a chain of gold passages faces. A choice is a block of options, and an option a row."""

    names: dict[str, list[str]] = field(default_factory=dict)
    blocks: list[np.ndarray] = field(default_factory=list)
    is_open: list[np.ndarray] = field(default_factory=list)
    """False for a passage of a source that the chain has already, and for a gold source's other passages."""
    starts: list[int] = field(default_factory=lambda: [0])
    orders: list[list[int]] = field(default_factory=list)
    """The options taken in one order of one question's gold passages, filled up with -1."""
    question_of_order: list[int] = field(default_factory=list)
    question_weights: list[float] = field(default_factory=list)

    def add(self, matches: Matches, gold: list[int], weight: float) -> None:
        linker, taken = Linker(matches), {}
        for size in range(min(len(gold) + 1, LONGEST_CHAIN)):
            for chain in combinations(gold, size):
                left = np.array([row for row in gold if row not in chain], int)
                rows = np.union1d(reachable(matches, linker, np.array([chain])) if chain else matches.candidates, left)
                options = [*rows.tolist(), "stop"]
                taken[frozenset(chain)] = {option: self.starts[-1] + at for at, option in enumerate(options)}
                self._add_block(matches, linker, chain, rows, gold)
        for order in permutations(gold):
            path = [taken[frozenset(order[:at])][option] for at, option in enumerate([*order, "stop"][:LONGEST_CHAIN])]
            self.orders.append(path + [-1] * (LONGEST_CHAIN - len(path)))
            self.question_of_order.append(len(self.question_weights))
        self.question_weights.append(weight)

    def _add_block(self, matches: Matches, linker: Linker, chain: Chain, rows: np.ndarray, gold: list[int]) -> None:
        if not self.names:
            some = rows[None, :1]
            onward = next_signals(matches, linker, some, reachable(matches, linker, some))
            parts = first_signals(matches, rows), onward, stop_signals(matches, some)
            self.names = dict(zip(("first", "next", "stop"), map(list, parts), strict=True))
        first, onward, stop = map(len, self.names.values())
        block = np.zeros((len(rows) + bool(chain), first + onward + stop), np.float32)
        source, is_open = matches.corpus.source, np.ones(len(block), bool)
        is_open[: len(rows)] = ~np.isin(source[rows], source[gold]) | np.isin(rows, list(set(gold) - set(chain)))
        if chain:
            block[:-1, first:-stop] = np.vstack(list(next_signals(matches, linker, np.array([chain]), rows).values())).T
            block[-1, -stop:] = np.concatenate(list(stop_signals(matches, np.array([chain])).values()))
        else:
            block[:, :first] = np.transpose(list(first_signals(matches, rows).values()))
        self.blocks.append(block)
        self.is_open.append(is_open)
        self.starts.append(self.starts[-1] + len(block))


def best_weights(choices: Choices) -> dict[str, dict[str, float]]:
    signals, starts = np.concatenate(choices.blocks), choices.starts[:-1]
    orders, asked = np.array(choices.orders), np.array(choices.question_of_order)
    block, is_step = np.repeat(np.arange(len(starts)), np.diff(choices.starts)), orders >= 0
    is_open = np.concatenate(choices.is_open)
    shares = np.array(choices.question_weights) / sum(choices.question_weights)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = np.where(is_open, signals @ weights.astype(np.float32), -np.inf)
        raised = np.exp(scores - np.maximum.reduceat(scores, starts)[block])
        chances = raised / np.add.reduceat(raised, starts)[block]
        of_order = np.where(is_step, chances[orders], 1).astype(float).prod(axis=1)
        of_question = np.bincount(asked, of_order) + 1e-9
        credit = (of_order * (shares / of_question)[asked]).repeat(is_step.sum(axis=1))
        taken = np.bincount(orders[is_step], credit, len(scores))
        surplus = chances * np.add.reduceat(taken, starts)[block] - taken
        loss = -shares @ np.log(of_question) + SHRINKAGE * weights @ weights
        return loss, surplus.astype(np.float32) @ signals + 2 * SHRINKAGE * weights

    fitted = iter(minimize(loss_and_gradient, np.zeros(signals.shape[1]), jac=True, method="L-BFGS-B").x.tolist())
    return {part: {name: round(next(fitted), 2) for name in names} for part, names in choices.names.items()}


def examples(of: QuestionSet, stages: frozenset[Stage]) -> Iterator[tuple[Matches, list[int]]]:
    """Each question's matches, and the best-matching passage of each gold source."""
    view = LiveCorpus(of.brain.path).view()
    corpus, request = (
        view.corpus,
        Request(5, datetime.now(UTC).date(), min_similarity=view.compiled.brain.config.search.min_similarity),
    )
    sources = {path.removesuffix(".md"): number for number, path in enumerate(corpus.compiled.sources.paths)}
    for question in of.for_fitting[:QUESTIONS_PER_SET]:
        matches = match(read_question(question["question"], corpus, request.today), corpus, request, stages, {})
        rough = matches.bm25 / matches.best_bm25 + matches.closeness
        passages = (np.flatnonzero(corpus.source == sources[gold]) for gold in question["gold"][:LONGEST_CHAIN])
        yield matches, [int(rows[rough[rows].argmax()]) for rows in passages]


def fit(sets: Iterable[QuestionSet]) -> None:
    sets, fitted = list(sets), {}
    for name, stages in {"with_vectors": {Stage.KEYWORD, Stage.VECTOR}, "without_vectors": {Stage.KEYWORD}}.items():
        choices = Choices()
        for each in sets:
            weight = (1 if each.has_titles else UNTITLED_WEIGHT) / min(len(each.for_fitting), QUESTIONS_PER_SET)
            for matches, gold in examples(each, frozenset(stages)):
                choices.add(matches, gold, weight * (SINGLE_HOP_WEIGHT if len(gold) == 1 else 1))
        fitted[name] = best_weights(choices)
    WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    fit(question_sets(argument_parser(__doc__).parse_args()))
