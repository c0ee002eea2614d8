"""Fits a network with one hidden layer to examples of which each may allow several labels."""

import numpy as np

from brain_pipeline.claims.head import Matrix, softmax

MEMBERS = 3
HIDDEN = 32
EPOCHS = 20
BATCH = 64
RATE = 0.005
DECAY = 0.4
DROPOUT = 0.05


def fit(rows: Matrix, allowed: Matrix, weights: Matrix, seed: int = 0) -> dict[str, Matrix]:
    """The mean of several small networks, joined side by side into one."""
    members = [_fit_one(rows, allowed, weights, np.random.default_rng([seed, n])) for n in range(MEMBERS)]
    hidden, hidden_bias, output, output_bias = zip(*members, strict=True)
    return {
        "hidden": np.hstack(hidden),
        "hidden_bias": np.hstack(hidden_bias),
        "output": np.vstack(output) / MEMBERS,
        "output_bias": np.mean(output_bias, axis=0),
    }


def _fit_one(rows: Matrix, allowed: Matrix, weights: Matrix, chance: np.random.Generator) -> list[Matrix]:
    """By AdamW, on the negative logarithm of the probability that the label is one of those allowed."""
    shapes = [((rows.shape[1], HIDDEN), 0.02), (HIDDEN, 0), ((HIDDEN, allowed.shape[1]), 0.2), (allowed.shape[1], 0)]
    values = [chance.normal(0, spread, shape).astype(np.float32) for shape, spread in shapes]
    means, squares = ([np.zeros_like(value) for value in values] for _ in range(2))
    batches = [b for _ in range(EPOCHS) for b in np.array_split(chance.permutation(len(rows)), len(rows) // BATCH)]
    for step, batch in enumerate(batches, 1):
        inputs = rows[batch] * (chance.random(rows.shape[1], np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
        hidden = np.maximum(inputs @ values[0] + values[1], 0)
        chances = softmax(hidden @ values[2] + values[3])
        wanted = (chances + 1e-9) * allowed[batch]
        error = (chances - wanted / wanted.sum(axis=1, keepdims=True)) * weights[batch, None] / len(batch)
        back = error @ values[2].T * (hidden > 0)
        slopes = [inputs.T @ back, back.sum(axis=0), hidden.T @ error, error.sum(axis=0)]
        rate = RATE * (1 - step / len(batches))
        for value, slope, mean, square in zip(values, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            value -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-3) + DECAY * value)
    return values
