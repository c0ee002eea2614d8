"""The head's arithmetic, written once: the product runs it on NumPy, and training on a NumPy that differentiates.

Each name is a vector made from its tokens and their two neighbours. In each of four regions around a pair, both names
attend to the tokens, and the product of their attentions picks the words that bear on both (the localized context
pooling of Zhou et al., 2021). Two dense layers then score every relation in both directions.
"""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import numpy as np

from brain_pipeline.models.relations.pairs import Pairs


def logits(
    weights: Mapping[str, Any], pairs: Pairs, xp: ModuleType = np, dropout: Callable[[Any], Any] = lambda x: x
) -> Any:
    """By pair: each relation from the first name to the second, and then each from the second to the first."""

    def dense(x: Any, layer: str) -> Any:
        return xp.dot(x, weights[f"{layer}.weight"]) + weights[f"{layer}.bias"]

    def relu(x: Any) -> Any:
        return dropout(x * (x > 0))

    # Picking rows by a product is much quicker to differentiate than indexing.
    first, second = (np.eye(len(pairs.names), dtype=np.float32)[side] for side in (pairs.first, pairs.second))
    tokens = relu(dense(pairs.states, "tokens"))
    names = relu(dense(xp.concatenate([xp.dot(pool, tokens) for pool in pairs.pooling], axis=1), "names"))
    keys, contexts = xp.tanh(dense(tokens, "keys")), []
    for number, region in enumerate(pairs.regions):
        of_first, of_second = (
            xp.exp(xp.dot(xp.tanh(dense(names, f"query{number}{side}")), keys.T) * np.float32(0.25)) for side in "ab"
        )
        attention = xp.dot(first, of_first) * xp.dot(second, of_second) * region
        values = xp.dot(attention, dense(tokens, f"values{number}"))
        contexts.append(values / (xp.sum(attention, axis=1, keepdims=True) + np.float32(1e-6)))
    likeness = xp.dot(first, dense(names, "like_first")) * xp.dot(second, dense(names, "like_second"))
    hidden = dense(xp.concatenate([*contexts, likeness, pairs.features], axis=1), "pair")
    hidden = relu(hidden + xp.dot(first, dense(names, "first")) + xp.dot(second, dense(names, "second")))
    return dense(relu(dense(hidden, "hidden")), "relations")
