"""What is measured of a passage before it is ranked, and what each measure weighs.

The weights are those of a conditional logit model: which passage comes first, and, given a chain of passages, which
comes next or whether the chain is complete. `benchmarks/retrieval/fit.py` fits them and writes `weights.json`.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from brain_pipeline.search.index.arrays import Floats, Ints, Mask
from brain_pipeline.search.index.segment import NO_TERM
from brain_pipeline.search.links import Linker, Strength
from brain_pipeline.search.matches import Matches

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

Signals = dict[str, Floats]
Chain = tuple[int, ...]


class Weights(NamedTuple):
    first: Mapping[str, float]
    next: Mapping[str, float]
    stop: Mapping[str, float]


@cache
def fitted_weights(*, with_vectors: bool) -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_bytes())["with_vectors" if with_vectors else "without_vectors"])


def weigh(signals: Signals, weights: Mapping[str, float]) -> Floats:
    total: Floats = np.array([weights[name] for name in signals], np.float32) @ np.array(list(signals.values()))
    return total


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(initial=-np.inf))
    probabilities: Floats = raised / raised.sum()
    return probabilities


def first_signals(matches: Matches, rows: Ints) -> Signals:
    """How well each passage matches the question by itself."""
    named = matches.name_certainties * matches.name_shares
    return _match_signals(matches, rows, _NameWords(matches, rows)) | {
        "keyword_of_possible": matches.bm25[rows] / (matches.question.weights.sum() or 1),
        "about_named": named @ matches.is_about[:, rows],
        "mentions_named": named @ matches.mentions[:, rows],
    }


def next_signals(matches: Matches, linker: Linker, chain: Chain, rows: Ints) -> Signals:
    """What each passage would add to a chain, and how the chain leads to it. `rows` are sorted."""
    by_term, had = matches.by_term[:, rows], matches.by_term[:, chain].max(axis=1)
    missing = matches.question.shares * (had == 0)
    gain = np.maximum(by_term - had[:, None], 0).sum(axis=0) / matches.best_bm25

    links, words = [linker.links(row) for row in chain], _NameWords(matches, rows)
    strengths = np.max([each.strongest(rows) for each in links], axis=0)
    title_echo, opening_echo = np.max([words.echo(each.has_term) for each in links], axis=0)
    link = np.maximum(strengths[:, Strength.DIRECTNESS], title_echo)
    return _match_signals(matches, rows, words) | {
        "word_share": matches.word_share(rows),
        "keyword_gain": gain,
        "covers_missing": missing @ (by_term > 0) / (missing.sum() + 0.1),
        "about_missing_name": (_missing_names(matches, chain)[:, None] * matches.is_about[:, rows]).max(0, initial=0),
        "like_the_chain": _likeness(matches, chain, rows),
        "link": link,
        "link_subject_rarity": strengths[:, Strength.SUBJECT_RARITY],
        "link_subject_place": strengths[:, Strength.SUBJECT_PLACE],
        "link_shared_in_context": strengths[:, Strength.SHARED_IN_CONTEXT],
        "link_asked_already": strengths[:, Strength.ASKED_ALREADY],
        "link_to_opening": opening_echo,
        "link_x_closeness": link * matches.closeness[rows],
        "link_x_keyword_gain": link * gain,
        "link_x_missing": link * missing.sum(),
    }


def stop_signals(matches: Matches, chain: Chain) -> dict[str, float]:
    """What suggests that a chain needs no more passages."""
    return {
        "always": 1.0,
        "has_two": len(chain) == 2,
        "has_three": len(chain) == 3,
        "question_is_names": float(matches.name_certainties @ matches.name_shares),
        "missing_name": float(_missing_names(matches, chain).max(initial=0)),
    }


def _match_signals(matches: Matches, rows: Ints, words: "_NameWords") -> Signals:
    title, opening = words.share(matches.is_asked) ** 2
    return {
        "keyword": matches.bm25[rows] / matches.best_bm25,
        "coverage": matches.question.shares @ (matches.by_term[:, rows] > 0),
        "cosine": np.zeros(len(rows), np.float32) if matches.cosines is None else 2 * matches.cosines[rows],
        "closeness": matches.closeness[rows],
        "title_asked": title,
        "opening_asked": opening,
    }


def _missing_names(matches: Matches, chain: Chain) -> Floats:
    """The certainty of each name in the question that no passage of the chain is about."""
    missing: Floats = matches.name_certainties * ~matches.is_about[:, chain].any(axis=1)
    return missing


def _likeness(matches: Matches, chain: Chain, rows: Ints) -> Floats:
    vectors, likeness = matches.corpus.compiled.vectors, np.zeros(len(rows), np.float32)
    if matches.cosines is not None and (compiled := [row for row in chain if row < len(vectors)]):
        is_compiled = rows < len(vectors)
        likeness[is_compiled] = np.vecdot(vectors[rows[is_compiled], None], vectors[compiled]).max(axis=1)
    return likeness


class _NameWords:
    """The terms of some passages' titles and openings. Each method gives a row for titles and one for openings."""

    def __init__(self, matches: Matches, rows: Ints) -> None:
        corpus, self._is_asked = matches.corpus, matches.is_asked
        sources, is_compiled = corpus.compiled.sources, rows < len(corpus.compiled)
        own = corpus.source[rows[is_compiled]]
        self._terms = np.full((2, len(rows), sources.title_terms.shape[1]), NO_TERM)
        self._terms[0, is_compiled] = sources.title_terms[own]
        self._terms[1, is_compiled, : sources.opening_terms.shape[1]] = sources.opening_terms[own]
        self._weights = corpus.term_weights[self._terms]
        self._totals = np.maximum(self._weights.sum(axis=2), 1e-6)
        self._unique_weight = np.log1p(len(corpus))

    def share(self, has_term: Mask) -> Floats:
        share: Floats = self._held(has_term[self._terms]) / self._totals
        return share

    def echo(self, has_term: Mask) -> Floats:
        """Near 1 if a passage has all of these words, and they are rare and not the question's own."""
        is_held = has_term[self._terms]
        news = np.minimum(self._held(is_held & ~self._is_asked[self._terms]) / self._unique_weight, 1)
        echo: Floats = (self._held(is_held) / self._totals) ** 2 * news
        return echo

    def _held(self, is_held: Mask) -> Floats:
        held: Floats = np.einsum("krt,krt->kr", self._weights, is_held)
        return held
