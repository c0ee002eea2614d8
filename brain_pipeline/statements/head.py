"""The fitted head, of two parts whose logits are mixed. docs/heads.md says what it was fitted to.

A logistic regression reads the features of every sentence, and rules out most of them. A small network reads the rest:
it takes the strongest response of each of its filters over the states of the tokens, and adds the sentence's context.
"""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brain_pipeline.models.embedding.states import ReadStates
from brain_pipeline.models.heads import load_head
from brain_pipeline.schema.statements import Kind
from brain_pipeline.statements.candidates import Candidate
from brain_pipeline.statements.features import CONTEXT_COLUMNS, context_columns, feature_values, features
from brain_pipeline.statements.people import masked

NAME = "statements"
OUTPUTS: tuple[Kind, Kind] = ("decision", "task")
LEAST_LOGIT = -3.0
"""Below this, the regression's word is final. The states are most of the cost."""
NETWORK_SHARE = 0.6

Scores = NDArray[np.float32]


class Inputs(NamedTuple):
    """What the network reads of several sentences of one length."""

    states: Scores
    """By sentence and token, standardised."""
    context: Scores


def probabilities(candidate: Candidate, read_states: ReadStates) -> Scores | None:
    """One for each of `OUTPUTS`, or None if the regression rules both out. No result depends on another sentence's."""
    weights, own = load_head(NAME).weights, features(candidate)
    linear = _linear(own)
    if linear.max() < LEAST_LOGIT:
        return None
    states = (read_states(masked(candidate.body, candidate.people)) - weights["mean"]) / weights["deviation"]
    context = np.zeros(CONTEXT_COLUMNS, np.float32)
    context[context_columns(candidate, own)] = 1
    return mixed(linear, network_logits(weights, Inputs(states[None], context[None]))[0])


def regression_logit(candidate: Candidate) -> float:
    """That of its likelier kind."""
    return float(_linear(features(candidate)).max())


def _linear(own: list[str]) -> Scores:
    weights, values = load_head(NAME).weights, feature_values(own)
    logits: Scores = np.array(list(values.values()), np.float32) @ weights["features"][list(values)] + weights["bias"]
    return logits


def mixed(linear: Scores, network: Scores) -> Scores:
    logits = NETWORK_SHARE * network + (1 - NETWORK_SHARE) * linear
    scores: Scores = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return scores


def network_logits(
    weights: Mapping[str, Any], inputs: Inputs, xp: ModuleType = np, dropout: Callable[[Any], Any] = lambda x: x
) -> Any:
    """Written once: the product runs it on NumPy, and training on a NumPy that differentiates."""

    def relu(x: Any) -> Any:
        return x * (x > 0)

    sentences, tokens, width = inputs.states.shape
    responses = xp.reshape(xp.dot(inputs.states.reshape(-1, width), weights["filters"]), (sentences, tokens, -1))
    strongest = relu(xp.max(responses, axis=1) + weights["filters.bias"])
    pooled = dropout(xp.concatenate([strongest, inputs.states[:, 0] / 2], axis=1))
    hidden = xp.dot(pooled, weights["hidden"]) + xp.dot(inputs.context, weights["context"]) + weights["hidden.bias"]
    return xp.dot(relu(hidden), weights["output"]) + weights["output.bias"]
