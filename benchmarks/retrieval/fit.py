"""Fits the weights of search's signals to a mix of all the sets, and writes them to the package.

For measuring, each set's questions are dealt into folds, and a question is ranked with weights fitted without its fold.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from benchmarks.retrieval.choices import LONGEST_CHAIN, Choices, example, signal_names
from benchmarks.retrieval.corpora import QuestionSet, argument_parser, question_sets
from brain_pipeline.schema.search import Stage
from brain_pipeline.search.engine import match
from brain_pipeline.search.matches import Matches
from brain_pipeline.search.question import read_question
from brain_pipeline.search.signals import WEIGHTS_FILE, Weights

FOLDS = 4
QUESTIONS_PER_SET = {"2wiki": 120}
"""Its questions are made from a few templates. Of the other sets, all count."""
IMPORTANCE = {"2wiki": 0.5, "musique-untitled": 0.5, "hotpotqa-untitled": 0.5}
"""Of each question, where it is not 1."""


@dataclass(frozen=True)
class Mix:
    choices: Choices
    names: list[tuple[str, str]]
    importance: np.ndarray
    fold: np.ndarray

    @classmethod
    def of(cls, sets: Sequence[QuestionSet], *, with_vectors: bool) -> Self:
        examples, names, importance, fold = [], [], [], []
        for each in sets:
            for number, (matches, gold) in enumerate(_matched(each, with_vectors=with_vectors)):
                names = names or signal_names(matches)
                examples.append(example(matches, gold, names))
                importance.append(IMPORTANCE.get(each.name, 1))
                fold.append(number % FOLDS)
        return cls(Choices.of(examples), names, np.array(importance), np.array(fold))

    @cached_property
    def best(self) -> np.ndarray:
        return self.choices.fitted(self.importance, np.zeros(len(self.names)))

    @cached_property
    def without_fold(self) -> list[np.ndarray]:
        return [self.choices.fitted(self.importance * (self.fold != fold), self.best) for fold in range(FOLDS)]

    def named(self, weights: np.ndarray) -> Weights:
        pairs = list(zip(self.names, weights.round(2).tolist(), strict=True))
        return Weights(*({name: each for (own, name), each in pairs if own == part} for part in Weights._fields))

    def held_out_loss(self, without_fold: Sequence[np.ndarray]) -> float:
        losses = np.choose(self.fold, [self.choices.losses(weights) for weights in without_fold])
        return float(np.average(losses, weights=self.importance))

    def gains(self) -> dict[tuple[str, str], float]:
        """How much the held-out loss rises without each signal, when one Newton step lets the others make up for it."""
        inverses = [
            np.linalg.inv(self.choices.curvature(weights, self.importance * (self.fold != fold)))
            for fold, weights in enumerate(self.without_fold)
        ]
        folds, loss = list(zip(self.without_fold, inverses, strict=True)), self.held_out_loss(self.without_fold)
        return {
            name: self.held_out_loss([own - own[at] / inverse[at, at] * inverse[at] for own, inverse in folds]) - loss
            for at, name in enumerate(self.names)
        }


def _matched(of: QuestionSet, *, with_vectors: bool) -> Iterator[tuple[Matches, list[int]]]:
    """Each question's matches, and the best-matching passage of each gold source."""
    corpus, request = of.corpus, of.request()
    stages = frozenset({Stage.KEYWORD, Stage.VECTOR} if with_vectors else {Stage.KEYWORD})
    for question, gold in of.questions[: QUESTIONS_PER_SET.get(of.name)]:
        matches = match(read_question(question, corpus, request.today, corpus.is_current), corpus, request, stages, {})
        rough = matches.bm25 / matches.best_bm25 + matches.closeness
        passages = (np.flatnonzero(corpus.source == source) for source in gold[:LONGEST_CHAIN])
        yield matches, [int(rows[rough[rows].argmax()]) for rows in passages]


def write_weights(with_vectors: Mix, without_vectors: Mix) -> None:
    mixes = {"with_vectors": with_vectors, "without_vectors": without_vectors}
    weights = {name: mix.named(mix.best)._asdict() for name, mix in mixes.items()}
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    options = argument_parser(__doc__).parse_args()
    sets = list(question_sets(options.data, options.work))
    write_weights(Mix.of(sets, with_vectors=True), Mix.of(sets, with_vectors=False))
