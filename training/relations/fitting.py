"""Fits the head's weights with Adam, and calibrates its scores."""

from collections.abc import Sequence

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.tracer import getval
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import expit

from brain_pipeline.models.relations.network import logits
from brain_pipeline.models.relations.pairs import Pairs
from training.relations.dataset import RELATIONS, Labelled

Weights = dict[str, np.ndarray]

WIDTH, KEY_WIDTH, VALUE_WIDTH, HIDDEN_WIDTH = 192, 32, 96, 256
EPOCHS, LEARNING_RATE, WEIGHT_DECAY = 11, 1.3e-3, 0.1
STATE_DROPOUT, DROPOUT = 0.3, 0.15
TOKENS_PER_BATCH = 700


def fit(examples: Sequence[Labelled], seed: int) -> Weights:
    chance = np.random.default_rng(seed)
    weights = _initial(examples[0].pairs, chance)
    means, squares = ({key: np.zeros_like(value) for key, value in weights.items()} for _ in range(2))
    plan = [batch for _ in range(EPOCHS) for batch in _batches(examples, chance)]
    steps, gradient = len(plan), grad(_loss)
    noise = chance.random(1 << 21, np.float32)

    def mask(shape: tuple[int, int], rate: float) -> np.ndarray:
        """A stretch of one random array, since drawing new numbers would take longer than the step itself."""
        start, size = chance.integers(len(noise) // 4), shape[0] * shape[1]
        return (np.resize(noise[start:][:size], shape) >= rate) * np.float32(1 / (1 - rate))

    for step, batch in enumerate(plan, 1):
        gradients = gradient(weights, batch, mask)
        rate = LEARNING_RATE * min(step / (0.05 * steps), (steps - step) / (0.95 * steps))
        for key, value in weights.items():
            means[key] += 0.1 * (gradients[key] - means[key])
            squares[key] += 0.01 * (gradients[key] ** 2 - squares[key])
            value *= 1 - rate * WEIGHT_DECAY
            value -= rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step) * means[key] / (np.sqrt(squares[key]) + 1e-6)
    return weights


def _initial(pairs: Pairs, chance: np.random.Generator) -> Weights:
    regions = range(len(pairs.regions))
    shapes = {
        "tokens": (pairs.states.shape[1], WIDTH),
        "names": (len(pairs.pooling) * WIDTH, WIDTH),
        "keys": (WIDTH, KEY_WIDTH),
        **{f"query{number}{side}": (WIDTH, KEY_WIDTH) for number in regions for side in "ab"},
        **{f"values{number}": (WIDTH, VALUE_WIDTH) for number in regions},
        **dict.fromkeys(("like_first", "like_second"), (WIDTH, VALUE_WIDTH)),
        **dict.fromkeys(("first", "second"), (WIDTH, HIDDEN_WIDTH)),
        "pair": ((len(regions) + 1) * VALUE_WIDTH + pairs.features.shape[1], HIDDEN_WIDTH),
        "hidden": (HIDDEN_WIDTH, HIDDEN_WIDTH),
        "relations": (HIDDEN_WIDTH, 2 * len(RELATIONS)),
    }
    weights = {}
    for layer, shape in shapes.items():
        weights[f"{layer}.weight"] = chance.standard_normal(shape, np.float32) * shape[0] ** -0.5
        weights[f"{layer}.bias"] = np.full(shape[1], -5 if layer == "relations" else 0, np.float32)
    return weights


def _batches(examples: Sequence[Labelled], chance: np.random.Generator) -> list[list[Labelled]]:
    batches, tokens = [[]], 0
    for number in chance.permutation(len(examples)):
        if tokens >= TOKENS_PER_BATCH:
            batches, tokens = [*batches, []], 0
        batches[-1].append(examples[number])
        tokens += len(examples[number].pairs.states)
    return batches


def _joined(batch: Sequence[Labelled]) -> Pairs:
    """Several texts as one, in which no pair reaches from one to another. Only pairs with known targets are kept."""
    shifts = np.cumsum([0, *(len(each.pairs.names) for each in batch)])
    parts = [(each.pairs, each.known, shift) for each, shift in zip(batch, shifts, strict=False)]
    return Pairs(
        [name for pairs, _, _ in parts for name in pairs.names],
        np.concatenate([pairs.first[known] + shift for pairs, known, shift in parts]),
        np.concatenate([pairs.second[known] + shift for pairs, known, shift in parts]),
        np.concatenate([pairs.states for pairs, _, _ in parts], dtype=np.float32),
        block_diag(*(pairs.pooling for pairs, _, _ in parts)),
        block_diag(*(pairs.regions[:, known] for pairs, known, _ in parts)),
        np.concatenate([pairs.features[known] for pairs, known, _ in parts]),
    )


def _loss(weights: Weights, batch: Sequence[Labelled], mask) -> float:
    """Cross-entropy. Any one of a fact's pairs of names may state it, so they share its weight by their scores."""
    pairs = _joined(batch)
    pairs = pairs._replace(states=pairs.states * mask(pairs.states.shape, STATE_DROPOUT))
    scores = logits(weights, pairs, anp, lambda x: x * mask(x.shape, DROPOUT))
    targets = np.concatenate([each.targets[each.known] for each in batch])
    shifts = np.cumsum([0, *(each.groups.size for each in batch)])
    groups = np.concatenate([each.groups[each.known] + shift for each, shift in zip(batch, shifts, strict=False)])
    odds = np.exp(getval(scores).clip(-30, 30).astype(float))
    shares = (odds / np.bincount(groups.ravel(), odds.ravel())[groups]).astype(np.float32)
    errors = np.where(targets, shares, 1) * (expit(getval(scores)) - targets)
    return anp.sum(scores * errors)  # Its gradient is that of the weighted cross-entropy.


def calibration(scores: np.ndarray, right: np.ndarray) -> tuple[float, float]:
    """The slope and intercept that turn logits into probabilities (Platt scaling)."""

    def loss(line: np.ndarray) -> float:
        scaled = line[0] * scores + line[1]
        return float(np.mean(np.logaddexp(0, scaled) - right * scaled))

    slope, intercept = minimize(loss, [1.0, 0.0]).x
    return float(slope), float(intercept)
