"""Links through the capitalised words that two passages share. The graph has no node for most single words."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from brain_pipeline.core.bm25 import bm25
from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.search.candidate_lines import line_terms
from brain_pipeline.search.capitals import capitalised
from brain_pipeline.search.index.arrays import Floats, Ints, Mask, best_rows
from brain_pipeline.search.matches import Matches

MAX_HOLDERS = 150
RARITY_EXPONENT = -0.35
PASSAGES_REACHED = 40
LEAST_MATCH = 0.3
"""So that a passage with nothing of the question can be reached too."""
Terms = tuple[str, ...]


@dataclass(frozen=True)
class SharedWords:
    """Those of one passage. The question's own words lead to nothing new, and are left out."""

    has_term: Mask
    """For each compiled term, whether it is one of them."""
    strengths: Floats
    """For every passage, the best shared word's: higher if few passages hold it, and if this one holds it often."""
    in_context: Floats
    """Likewise, as far as the word's sentence here matches the question."""
    rows: Ints
    """The most promising of the passages that they lead to."""

    @classmethod
    def of(cls, matches: Matches, row: int) -> Self:
        corpus, holders = matches.corpus, matches.corpus.compiled.postings.passages
        contexts = _contexts(matches, row)
        numbers, matched = np.array(list(contexts), int), np.array(list(contexts.values()), np.float32)
        has_term = np.zeros(len(corpus.term_weights), bool)
        has_term[numbers] = True
        others = holders.sizes(numbers) - 1
        kept = np.flatnonzero((others > 0) & (others < MAX_HOLDERS))
        origin, pairs = holders.gather(numbers[kept])
        word, (rows, counts) = kept[origin], pairs.T
        each = bm25(1, counts, corpus.relative_lengths[rows]) * others[word] ** RARITY_EXPONENT
        strengths, in_context = np.zeros((2, len(corpus)))
        np.maximum.at(strengths, rows, each)
        np.maximum.at(in_context, rows, each * (matched[word] / (matched.max(initial=0) or 1)) ** 2)
        match = (LEAST_MATCH + matches.bm25 / matches.best_bm25 + matches.closeness.clip(0)) * matches.allowed
        return cls(has_term, strengths, in_context, best_rows((strengths + in_context) * match, PASSAGES_REACHED))


def _contexts(matches: Matches, row: int) -> dict[int, float]:
    """For the number of each capitalised term, the largest share of the question that a sentence with it has."""
    corpus, question, found = matches.corpus, matches.question, dict[int, float]()
    (segment, own), numbers = corpus.locate(row), corpus.compiled.postings.numbers
    text, shares = segment.texts[own], dict(zip(question.terms, question.shares.tolist(), strict=True))
    for held, capitals in _sentence_terms(text, corpus.language):
        matched = sum(shares[term] for term in sorted(shares.keys() & held))
        for term in capitals:
            if term in numbers and term not in shares and term not in corpus.function_terms:
                found[numbers[term]] = max(matched, found.get(numbers[term], 0))
    return found


@lru_cache(maxsize=1 << 10)
def _sentence_terms(text: str, language: str) -> tuple[tuple[Terms, Terms], ...]:
    """For each sentence, all its terms and those of its capitalised words."""
    sentences = (text[start:end] for start, end in split_sentences(text))
    return tuple((line_terms(each, language), line_terms(" ".join(capitalised(each)), language)) for each in sentences)
