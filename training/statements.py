"""Fits the head that finds decisions and tasks, and prints its error rates on teams that it was not fitted to."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from brain_pipeline.models.embedding.sentences import SENTENCE_MODEL, unstored_vectors
from brain_pipeline.statements import head, rules
from brain_pipeline.statements.features import COLUMNS, feature_values
from training.shared import save_head
from training.statement_labels import WRITTEN, Example, examples

FOLDS = 4
PENALTY = 10.0
VECTOR_SCALE = 4.0
"""A unit vector's entries are small beside the features, so the penalty would else flatten their weights."""
SURE_WEIGHT, DOUBTFUL_WEIGHT, OTHER_KIND_WEIGHT = 2.0, 0.8, 0.3
REACH_PERCENTILE = 99

Array = NDArray[np.float32]


class Data:
    """A row for each example, and a column for each of the head's outputs."""

    def __init__(self, listed: Sequence[Example]) -> None:
        values = [feature_values(each.candidate) for each in listed]
        starts = np.cumsum([0, *map(len, values)])
        entries = [value for row in values for value in row.values()], [column for row in values for column in row]
        self.features = sparse.csr_matrix((*entries, starts), (len(listed), COLUMNS), np.float32)
        self.vectors = unstored_vectors([each.candidate.body for each in listed])
        self.is_written = np.array([each.team == WRITTEN for each in listed])
        self.is_labelled = np.array([_targets(each, sure_only=False) for each in listed])
        self.is_sure = np.array([_targets(each, sure_only=True) for each in listed])

        self.weights = np.where(self.is_sure, SURE_WEIGHT, np.where(self.is_labelled, DOUBTFUL_WEIGHT, 1.0))
        self.weights[:, :2][self.is_labelled[:, 1::-1] & ~self.is_labelled[:, :2]] = OTHER_KIND_WEIGHT
        self.weights[~self.is_written, 3] = 0  # Only the messages say what is a reversal.

        teams = sorted({each.team for each in listed} - {WRITTEN})
        self.folds = np.array(
            [row if each.team == WRITTEN else teams.index(each.team) for row, each in enumerate(listed)]
        )
        self.folds %= FOLDS


def _targets(example: Example, sure_only: bool) -> list[bool]:
    kinds = {label["kind"] for label in example.labels if label["sure"] or not sure_only}
    kinds |= {"decision"} if "reversal" in kinds else set()
    return [output in kinds for output in head.OUTPUTS]


def fit(data: Data, rows: NDArray[np.bool_]) -> dict[str, Array]:
    """Logistic regression with an L2 penalty. It starts from zero and draws no random number."""
    used = np.flatnonzero(data.features[rows].getnnz(axis=0) > 1)
    features, vectors = data.features[rows][:, used], data.vectors[rows] * np.float32(VECTOR_SCALE)
    targets, weights = data.is_labelled[rows].astype(np.float32), data.weights[rows].astype(np.float32)
    transposed, count = features.T.tocsr(), len(used)

    def loss_and_gradient(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        values = flat.reshape(-1, len(head.OUTPUTS)).astype(np.float32)
        logits = features @ values[:count] + vectors @ values[count:-1] + values[-1]
        errors = weights * (expit(logits) - targets)
        gradient = np.vstack([transposed @ errors, vectors.T @ errors, errors.sum(axis=0)])
        gradient[:-1] += PENALTY * values[:-1]
        loss = (weights * (np.logaddexp(0, logits) - targets * logits)).sum(dtype=np.float64)
        return loss + PENALTY / 2 * np.square(values[:-1]).sum(dtype=np.float64), gradient.ravel().astype(np.float64)

    start = np.zeros((count + vectors.shape[1] + 1) * len(head.OUTPUTS))
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 120})
    values = found.x.reshape(-1, len(head.OUTPUTS)).astype(np.float32)
    of_features = np.zeros((COLUMNS, len(head.OUTPUTS)), np.float32)
    of_features[used] = values[:count]
    of_vector = values[count:-1] * np.float32(VECTOR_SCALE)
    added = data.vectors[rows] @ of_vector
    reach = np.array([np.percentile(added[targets[:, kind] > 0, kind], REACH_PERCENTILE) for kind in range(2)])
    return {"features": of_features, "vector": of_vector, "bias": values[-1], "reach": reach}


def cross_validate(data: Data, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """What the product would find, with each team's sentences judged by a head that saw none of them."""
    found = np.zeros_like(data.is_sure)
    for fold in range(FOLDS):
        held = data.folds == fold
        weights = fit(data, ~held)
        logits = data.features[held] @ weights["features"] + weights["bias"]
        scores = expit(logits + data.vectors[held] @ weights["vector"])
        is_asked = np.any(logits[:, :2] + weights["reach"] > 0, axis=1) | data.is_written[held]
        scores[~is_asked, :2] = 0
        scores[:, :2] *= scores[:, :2] == scores[:, :2].max(axis=1, keepdims=True)
        found[held] = scores > head.THRESHOLD
    found[marked.any(axis=1), :2] = marked[marked.any(axis=1)]
    return found


def report(title: str, data: Data, found: NDArray[np.bool_], rows: NDArray[np.bool_]) -> None:
    """A doubtful label is allowed and not required. A decision taken for a task, or the reverse, counts neither way."""
    for column, output in enumerate(head.OUTPUTS[: found.shape[1]]):
        counted = rows & (data.weights[:, column] > OTHER_KIND_WEIGHT)
        right, sure = data.is_labelled[counted & found[:, column], column], counted & data.is_sure[:, column]
        if sure.any():
            recall = found[sure, column].mean()
            print(f"{title}, {output}: precision {right.mean():.2f}, recall {recall:.2f} of {sure.sum()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "minutes", type=Path, help="a folder with TEAM/notes/ for each team in labels/statements/sources.json"
    )
    listed = examples(parser.parse_args().minutes)
    data, kinds = Data(listed), np.array(head.OUTPUTS[:2])
    marked = np.array([kinds == rules.marked_kind(each.candidate) for each in listed])
    cued = np.array(
        [kinds == (rules.marked_kind(each.candidate) or rules.cued_kind(each.candidate)) for each in listed]
    )
    found = cross_validate(data, marked)
    found[~marked.any(axis=1) & [not rules.may_state(each.candidate) for each in listed]] = False
    found[~marked.any(axis=1) & [rules.only_looks_back(each.candidate) for each in listed], 1] = False
    for name, rows in (("Minutes", ~data.is_written), ("Written sentences", data.is_written)):
        report(f"{name}, rules", data, cued, rows)
        report(f"{name}, head", data, found, rows)
    save_head(head.NAME, fit(data, np.ones(len(listed), bool)), model=SENTENCE_MODEL, outputs=head.OUTPUTS)


if __name__ == "__main__":
    main()
