"""Fits the head that finds decisions and tasks, and prints its error rates on organisations that it did not see."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from brain_pipeline.models.embedding.sentences import SENTENCE_MODEL
from brain_pipeline.statements import classifier, head, rules
from brain_pipeline.statements.method import HEAD, SURE_FROM
from training.sentence_head import Sentences, Weights, fit, predict
from training.shared import save_head
from training.statement_labels import MAIL, WRITTEN, Example, examples

FOLDS = 3
SURE_WEIGHTS, DOUBTFUL_WEIGHT, OTHER_KIND_WEIGHT = (3.0, 2.0), 0.6, 0.3
"""A sure decision weighs more than a sure task, since decisions are fewer and the harder to find."""
WRITTEN_WEIGHT = 2.0
"""The written sentences are few, and the only ones that are not from software projects."""

Mask = NDArray[np.bool_]


class Data:
    """A row for each example, and a column for each of the head's outputs."""

    def __init__(self, listed: Sequence[Example]) -> None:
        candidates, kinds = [each.candidate for each in listed], np.array(head.OUTPUTS)
        self.sentences = Sentences(candidates)
        self.origins = np.array([each.origin for each in listed])
        self.is_measured = np.array([not each.is_sampled and each.origin != WRITTEN for each in listed])
        self.is_labelled = np.array([_targets(each, sure_only=False) for each in listed])
        self.is_sure = np.array([_targets(each, sure_only=True) for each in listed])
        self.is_other_kind = self.is_labelled[:, ::-1] & ~self.is_labelled
        self.marked = np.array([kinds == rules.evident_kind(each) for each in candidates])
        self.cued = np.array([kinds == rules.cued_kind(each) for each in candidates])
        self.implied = np.array([kinds == rules.implied_kind(each) for each in candidates])
        self.is_one_voice = np.array(list(map(rules.is_one_voice, candidates)))
        self.may_be = np.array([[rules.may_be(kind, each) for kind in head.OUTPUTS] for each in candidates])
        self.may_be &= np.array([[rules.may_state(each)] for each in candidates])

    def fit(self, rows: Mask) -> Weights:
        weights = np.where(self.is_sure, SURE_WEIGHTS, np.where(self.is_labelled, DOUBTFUL_WEIGHT, 1.0))
        weights[self.is_other_kind] = OTHER_KIND_WEIGHT
        weights[self.origins == WRITTEN] *= WRITTEN_WEIGHT
        return fit(self.sentences, np.flatnonzero(rows), self.is_labelled, weights)


def _targets(example: Example, sure_only: bool) -> list[bool]:
    kinds = {label["kind"] for label in example.labels if label["sure"] or not sure_only}
    kinds |= {"decision"} if "reversal" in kinds else set()
    return [output in kinds for output in head.OUTPUTS]


def cross_validate(data: Data) -> NDArray[np.float32]:
    """The scores of each organisation's sentences, by a head that saw none of them."""
    organisations = sorted(set(data.origins) - {WRITTEN, MAIL}, key=lambda name: (-np.sum(data.origins == name), name))
    scores = np.zeros(data.is_sure.shape, np.float32)
    for fold in range(FOLDS):
        held = np.isin(data.origins, organisations[fold::FOLDS])
        scores[held] = predict(data.fit(~held), data.sentences, np.flatnonzero(held))
    scores *= data.may_be
    scores[data.is_one_voice, 0] = scores[data.is_one_voice, 0].clip(max=classifier.ONE_VOICE_CONFIDENCE)
    return scores * (scores == scores.max(axis=1, keepdims=True))


def report(title: str, data: Data, found: Mask) -> None:
    """A doubtful label is allowed and not required. A decision taken for a task, or the reverse, counts neither way."""
    found = np.where(found.any(axis=1, keepdims=True), found, data.implied)
    found = np.where(data.marked.any(axis=1, keepdims=True), data.marked, found)
    for column, output in enumerate(head.OUTPUTS):
        counted = data.is_measured & ~data.is_other_kind[:, column]
        right, sure = data.is_labelled[counted & found[:, column], column], counted & data.is_sure[:, column]
        print(
            f"{title}, {output}: precision {right.mean():.2f}, recall {found[sure, column].mean():.2f} of {sure.sum()}"
        )


def report_doubtful(data: Data, scores: NDArray[np.float32]) -> None:
    """Of the head's own findings, how many are right among those shown as sure, and among the others."""
    for column, output in enumerate(head.OUTPUTS):
        counted = data.is_measured & ~data.is_other_kind[:, column] & ~data.marked.any(axis=1)
        found, is_sure = (
            counted & (scores[:, column] > classifier.THRESHOLD),
            scores[:, column] >= SURE_FROM[HEAD, output],
        )
        for name, rows in (("sure", found & is_sure), ("doubtful", found & ~is_sure)):
            print(f"Head, {name} {output}: precision {data.is_labelled[rows, column].mean():.2f} of {rows.sum()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=Path, help="a folder with TEAM/notes/ for each team in the two sources.json")
    data = Data(examples(parser.parse_args().minutes))
    report("Rules", data, data.cued)
    scores = cross_validate(data)
    report("Head", data, scores > classifier.THRESHOLD)
    report_doubtful(data, scores)
    save_head(head.NAME, data.fit(np.ones(len(data.origins), bool)), model=SENTENCE_MODEL, outputs=head.OUTPUTS)


if __name__ == "__main__":
    main()
