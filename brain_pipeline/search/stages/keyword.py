"""The keyword stage: Okapi BM25 (Robertson and Zaragoza, 2009), kept apart for each term.

Later stages ask what a passage adds to others, which a sum over the terms could not tell.
"""

import numpy as np

from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.index.arrays import Floats
from brain_pipeline.search.question import Question

SATURATION = 1.2
LENGTH_PENALTY = 0.75


def term_scores(question: Question, corpus: Corpus) -> Floats:
    """A row for each of the question's terms, and a column for each passage."""
    scores = np.zeros((len(question.terms), len(corpus)), np.float32)
    for number, term in enumerate(question.terms):
        rows, counts = corpus.holders(term)
        damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * corpus.relative_lengths[rows])
        scores[number, rows] = question.weights[number] * (SATURATION + 1) * counts / (counts + damping)
    return scores
