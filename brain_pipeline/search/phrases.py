"""Finds the passages that hold words in a row, for a quoted phrase and for what is excluded."""

import numpy as np

from brain_pipeline.core.terms import terms, words
from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.index.arrays import Mask


def has_phrase(text: str, phrase: str) -> bool:
    """Case, accents and punctuation make no difference; endings do."""
    return f" {' '.join(words(phrase))} " in f" {' '.join(words(text))} "


def holding_phrase(phrase: str, corpus: Corpus, *, exactly: bool = True) -> Mask:
    """Unless `exactly`, one word is also found under its endings."""
    parts = [term for word in words(phrase) for term in terms(word, corpus.language)]
    holds = np.full(len(corpus), bool(parts))
    for term in set(terms(phrase, corpus.language)) & set(parts):
        holds &= np.bincount(corpus.holders(term)[0], minlength=len(corpus)) > 0
    if exactly or len(parts) > 1:
        for row in np.flatnonzero(holds).tolist():
            segment, own = corpus.locate(row)
            holds[row] = has_phrase(f"{segment.sources.titles[segment.source[own]]}\n{segment.texts[own]}", phrase)
    return holds
