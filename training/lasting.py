"""Fits the head that says whether a sentence will matter later, and prints its cross-validated error rates."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from brain_pipeline.memory import lasting
from brain_pipeline.models.embedding.sentences import SENTENCE_MODEL, unstored_vectors
from brain_pipeline.models.embedding.states import token_states
from brain_pipeline.statements.candidates import Candidate, message_candidates
from brain_pipeline.statements.classifier import classify_by_head
from brain_pipeline.statements.features import COLUMNS, feature_values, features
from training.shared import save_head

LABELS = Path(__file__).parent / "labels"
FOLDS = 5
PENALTY = 5.0
VECTOR_SCALE, SIGN_SCALE = 6.0, 2.0
"""Beside the many features of words, the penalty would else flatten the weights of these."""


class Example(NamedTuple):
    origin: str
    candidate: Candidate
    is_lasting: bool


def messages(minutes: Path) -> Iterator[tuple[str, str, bool]]:
    """The origin, the text and the label of each."""
    section = ""
    for line in (LABELS / "lasting/written.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line
        elif line and section:
            yield "written", line, section == "[lasting]"
    for row in map(json.loads, (LABELS / "statements/written.jsonl").read_text(encoding="utf-8").splitlines()):
        yield "written", row["text"], row["lasting"]
    for row in map(json.loads, (LABELS / "lasting/minutes.jsonl").read_text(encoding="utf-8").splitlines()):
        yield "minutes", (minutes / row["path"]).read_bytes().decode()[row["start"] : row["end"]], row["lasting"]


def examples(minutes: Path) -> Iterator[Example]:
    """A message is labelled as a whole, so one of several sentences serves only if none of them lasts."""
    for origin, text, is_lasting in messages(minutes):
        found = message_candidates(text)
        yield from (Example(origin, each, is_lasting) for each in found if len(found) == 1 or not is_lasting)


def fit(rows: sparse.csr_matrix, targets: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Logistic regression with an L2 penalty. It starts from zero and draws no random number."""

    def loss_and_gradient(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = rows @ weights
        loss = (np.logaddexp(0, logits) - targets * logits).sum() + PENALTY / 2 * weights @ weights
        return loss, rows.T @ (expit(logits) - targets) + PENALTY * weights

    return minimize(loss_and_gradient, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=Path, help="the folder that training.statements takes")
    origins, candidates, labels = zip(*examples(parser.parse_args().minutes), strict=True)
    values, targets = [feature_values(features(each)) for each in candidates], np.array(labels)
    used = sorted({column for row in values for column in row})
    entries = [value for row in values for value in row.values()], [column for row in values for column in row]
    hashed = sparse.csr_matrix((*entries, np.cumsum([0, *map(len, values)])), (len(values), COLUMNS))
    vectors = unstored_vectors([each.body for each in candidates])
    signs = np.stack(list(map(lasting.signs, candidates, classify_by_head(candidates, token_states))))
    scales = np.repeat([VECTOR_SCALE, SIGN_SCALE], [vectors.shape[1], signs.shape[1]])
    rows = sparse.hstack([hashed[:, used], np.hstack([vectors, signs]) * scales], format="csr")

    folds, chances = np.arange(len(targets)) % FOLDS, np.zeros(len(targets))
    for held in (folds == fold for fold in range(FOLDS)):
        chances[held] = expit(rows[held] @ fit(rows[~held], targets[~held]))
    for origin in dict.fromkeys(origins):
        own = np.array(origins) == origin
        for name, least in (("kept", lasting.KEPT_FROM), ("kept or offered", lasting.OFFERED_FROM)):
            found, wanted = own & (chances >= least), own & targets
            rates = f"precision {targets[found].mean():.2f}, recall {found[wanted].mean():.2f}"
            print(f"{origin}, {name}: {rates} of {wanted.sum()} among {own.sum()}")

    weights, of_features = fit(rows, targets), np.zeros(COLUMNS)
    of_features[used] = weights[: len(used)]
    fitted = {"features": of_features, "dense": weights[len(used) :] * scales}
    save_head(lasting.HEAD, fitted, model=SENTENCE_MODEL)


if __name__ == "__main__":
    main()
