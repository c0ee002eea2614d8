"""Fits the two parts of a head as `statements/head.py` runs it: the regression by L-BFGS, and the network by Adam."""

from collections.abc import Sequence

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.tracer import getval
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from brain_pipeline.models.embedding.states import token_states
from brain_pipeline.statements import head
from brain_pipeline.statements.candidates import Candidate
from brain_pipeline.statements.features import COLUMNS, CONTEXT_COLUMNS, context_columns, feature_values, features
from brain_pipeline.statements.people import masked

PENALTY = 10.0
FILTERS, HIDDEN_WIDTH = 128, 64
EPOCHS, BATCH, LEARNING_RATE, WEIGHT_DECAY = 4, 64, 1.5e-3, 0.1
STATE_DROPOUT, CONTEXT_DROPOUT, DROPOUT = 0.2, 0.4, 0.2
LEAST_LOGIT = head.LEAST_LOGIT - 0.5
"""The regression is surer of what it was fitted to, so the network learns from a wider band than it will read."""

Weights = dict[str, np.ndarray]
Rows = NDArray[np.intp]


class Sentences:
    """The inputs of both parts. Those of the network are computed when a sentence first reaches it."""

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self._candidates, self._own = candidates, list(map(features, candidates))
        self._read: dict[int, tuple[np.ndarray, list[int]]] = {}
        values = list(map(feature_values, self._own))
        entries = [value for row in values for value in row.values()], [column for row in values for column in row]
        self.features = sparse.csr_matrix((*entries, np.cumsum([0, *map(len, values)])), (len(values), COLUMNS), "f")

    def read(self, row: int) -> tuple[np.ndarray, list[int]]:
        if row not in self._read:
            each = self._candidates[row]
            states = token_states(masked(each.body, each.people)).astype(np.float16)
            self._read[row] = states, context_columns(each, self._own[row])
        return self._read[row]

    def inputs(self, rows: Rows, weights: Weights) -> head.Inputs:
        """A short sentence repeats its last token, which changes no filter's strongest response."""
        read, context = list(map(self.read, rows)), np.zeros((len(rows), CONTEXT_COLUMNS), np.float32)
        places = np.arange(max(len(states) for states, _ in read))
        for row, (_, columns) in enumerate(read):
            context[row, columns] = 1
        padded = np.stack([states.take(places, axis=0, mode="clip") for states, _ in read], dtype=np.float32)
        return head.Inputs((padded - weights["mean"]) / weights["deviation"], context)


def fit(sentences: Sentences, rows: Rows, targets: np.ndarray, importance: np.ndarray) -> Weights:
    """`targets` and `importance` have a row for each sentence, and a column for each output."""
    targets, importance = targets.astype(np.float32), importance.astype(np.float32)
    weights = _fit_regression(sentences.features[rows], targets[rows], importance[rows])
    rows = rows[(_linear(weights, sentences, rows).max(axis=1) > LEAST_LOGIT) | targets[rows].any(axis=1)]
    return weights | _fit_network(sentences, rows, targets, importance)


def predict(weights: Weights, sentences: Sentences, rows: Rows) -> np.ndarray:
    linear = _linear(weights, sentences, rows)
    scores = np.zeros_like(linear)
    for place in np.flatnonzero(linear.max(axis=1) >= head.LEAST_LOGIT):
        network = head.network_logits(weights, sentences.inputs(rows[[place]], weights))
        scores[place] = head.mixed(linear[place], network[0])
    return scores


def _linear(weights: Weights, sentences: Sentences, rows: Rows) -> np.ndarray:
    return sentences.features[rows] @ weights["features"] + weights["bias"]


def _fit_regression(every: sparse.csr_matrix, targets: np.ndarray, importance: np.ndarray) -> Weights:
    used, outputs = np.flatnonzero(every.getnnz(axis=0) > 2), targets.shape[1]
    rows = every[:, used]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        values = flat.reshape(-1, outputs).astype(np.float32)
        logits = rows @ values[:-1] + values[-1]
        errors = importance * (expit(logits) - targets)
        gradient = np.vstack([rows.T @ errors + PENALTY * values[:-1], errors.sum(axis=0)])
        loss = (importance * (np.logaddexp(0, logits) - targets * logits)).sum(dtype=float)
        return loss + PENALTY / 2 * np.square(values[:-1]).sum(dtype=float), gradient.ravel().astype(float)

    start = np.zeros((len(used) + 1) * outputs)
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 70, "maxcor": 5})
    values, of_features = found.x.reshape(-1, outputs).astype(np.float32), np.zeros((COLUMNS, outputs), np.float32)
    of_features[used] = values[:-1]
    return {"features": of_features, "bias": values[-1]}


def _fit_network(sentences: Sentences, rows: Rows, targets: np.ndarray, importance: np.ndarray) -> Weights:
    chance = np.random.default_rng(0)
    sample = np.concatenate([sentences.read(row)[0] for row in rows[::10]], dtype=np.float32)
    scaling = {"mean": sample.mean(axis=0), "deviation": sample.std(axis=0) + np.float32(0.02)}
    weights = _initial(sample.shape[1], targets.shape[1], chance)

    def mask(shape: tuple[int, ...], rate: float) -> np.ndarray:
        return (chance.random(shape, np.float32) >= rate) * np.float32(1 / (1 - rate))

    def loss(weights: Weights, batch: Rows) -> float:
        states, context = sentences.inputs(batch, scaling)
        states *= mask((len(batch), 1, states.shape[2]), STATE_DROPOUT)
        present = context > 0
        context[present] = mask((present.sum(),), CONTEXT_DROPOUT)
        logits = head.network_logits(weights, head.Inputs(states, context), anp, lambda x: x * mask(x.shape, DROPOUT))
        errors = importance[batch] * (expit(getval(logits)) - targets[batch])
        return anp.sum(logits * errors)  # Its gradient is that of the weighted cross-entropy.

    lengths = np.array([len(sentences.read(row)[0]) for row in rows])
    plan = [batch for _ in range(EPOCHS) for batch in _batches(rows, lengths, chance)]
    means, squares = ({key: np.zeros_like(value) for key, value in weights.items()} for _ in range(2))
    for step, batch in enumerate(plan, 1):
        gradients = grad(loss)(weights, batch)
        rate = LEARNING_RATE * min(step / (0.05 * len(plan)), (len(plan) - step) / (0.95 * len(plan)))
        for key, value in weights.items():
            gradient = gradients[key].astype(np.float32, copy=False)
            means[key] += 0.1 * (gradient - means[key])
            squares[key] += 0.01 * (gradient**2 - squares[key])
            value *= 1 - rate * WEIGHT_DECAY
            value -= rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step) * means[key] / (np.sqrt(squares[key]) + 0.01)
    return weights | scaling


def _initial(width: int, outputs: int, chance: np.random.Generator) -> Weights:
    def drawn(rows: int, columns: int, scale: float) -> np.ndarray:
        return chance.standard_normal((rows, columns), np.float32) * np.float32(scale * rows**-0.5)

    return {
        "filters": drawn(width, FILTERS, 0.3),
        "filters.bias": np.zeros(FILTERS, np.float32),
        "hidden": drawn(FILTERS + width, HIDDEN_WIDTH, 0.5),
        "context": drawn(CONTEXT_COLUMNS, HIDDEN_WIDTH, 0.3),
        "hidden.bias": np.zeros(HIDDEN_WIDTH, np.float32),
        "output": drawn(HIDDEN_WIDTH, outputs, 1),
        "output.bias": np.full(outputs, -2, np.float32),
    }


def _batches(rows: Rows, lengths: np.ndarray, chance: np.random.Generator) -> list[Rows]:
    """Sentences of about one length go together, so that little is padded."""
    batches = np.array_split(rows[np.argsort(lengths + 8 * chance.random(len(rows)))], max(1, len(rows) // BATCH))
    return [batches[number] for number in chance.permutation(len(batches))]
