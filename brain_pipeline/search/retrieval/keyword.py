"""The keyword stage: BM25, kept apart for each term.

Later stages ask what a passage adds to others, which a sum over the terms could not tell.
"""

import numpy as np

from brain_pipeline.core.bm25 import bm25
from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.index.arrays import Floats
from brain_pipeline.search.question import Question


def term_scores(question: Question, corpus: Corpus) -> Floats:
    """A row for each of the question's terms, and a column for each passage."""
    scores = np.zeros((len(question.terms), len(corpus)), np.float32)
    for number, term in enumerate(question.terms):
        rows, counts = corpus.holders(term)
        scores[number, rows] = bm25(question.weights[number], counts, corpus.relative_lengths[rows])
    return scores
