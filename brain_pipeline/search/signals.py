"""What is measured of a passage before it is ranked, and what each measure weighs.

The weights are those of a conditional logit model: which passage comes first, and, given a chain of passages, which
comes next or whether the chain is complete. `benchmarks/retrieval/fit.py` fits them and writes `weights.json`.
"""

import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from brain_pipeline.search.index.arrays import Floats, Ints, Mask
from brain_pipeline.search.index.segment import NO_TERM
from brain_pipeline.search.links import Linker, Links, Strength
from brain_pipeline.search.matches import Matches

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

Signals = dict[str, Floats]
"""Each has a value for each passage, or a row of them for each chain."""
Chain = tuple[int, ...]


class Weights(NamedTuple):
    first: Mapping[str, float]
    next: Mapping[str, float]
    stop: Mapping[str, float]


@cache
def fitted_weights(*, with_vectors: bool) -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_bytes())["with_vectors" if with_vectors else "without_vectors"])


def weigh(signals: Signals, weights: Mapping[str, float]) -> Floats:
    return sum((weights[name] * values for name, values in signals.items()), np.zeros(1))


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    probabilities: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return probabilities


def first_signals(matches: Matches, rows: Ints) -> Signals:
    """How well each passage matches the question by itself."""
    named, signals = matches.name_certainties * matches.name_shares, _match_signals(matches, rows)
    return signals | {
        "keyword_of_possible": matches.bm25[rows] / (matches.question.weights.sum() or 1),
        "title_asked": _NameWords(matches, rows).share(matches.is_asked)[0] ** 2,
        "about_named": named @ matches.is_about[:, rows],
        "mentions_named": named @ matches.mentions[:, rows],
        "keyword_x_names": signals["keyword"] * matches.names_share,
        "cosine_x_names": signals["cosine"] * matches.names_share,
        "rarest_term": _rarest(matches, rows, matches.question.is_telling),
        "typed_names": _typed_names(matches, rows),
        "about_any_name": (matches.name_certainties[:, None] * matches.is_about[:, rows]).max(axis=0, initial=0),
        "keyword_next_door": _gain_from_neighbours(matches, rows),
    }


def next_signals(matches: Matches, linker: Linker, chains: Ints, rows: Ints) -> Signals:
    """What each passage would add to each chain, and how the chain leads to it. `rows` are sorted."""
    by_term, had = matches.by_term[:, rows], matches.by_term[:, chains].max(axis=2).T
    question, missing = matches.question, matches.question.shares * (had == 0)
    missing_share = missing.sum(axis=1, keepdims=True)
    covers_missing = missing @ (by_term > 0) / (missing_share + 0.1)
    about_missing = _missing_names(matches, chains)[:, :, None] * matches.is_about[:, rows]

    members, words = sorted(set(chains.ravel().tolist())), _NameWords(matches, rows)
    links, places = [linker.links(row) for row in members], np.searchsorted(members, chains)

    def strongest(measure: Callable[[Links], Floats]) -> Floats:
        """For each chain, the highest of its members'."""
        highest: Floats = np.array([measure(each) for each in links])[places].max(axis=1)
        return highest

    def title_completed(of: Links) -> Floats:
        """A title such as "History of Maryland" is made of a word of the passage and one of the question."""
        together: Floats = words.share(of.words.has_term | matches.is_asked)[0] ** 2
        return np.where(words.share(of.words.has_term)[0] > 0, together, 0)

    strengths, echoes = strongest(lambda of: of.strongest(rows)), strongest(lambda of: words.echo(of.has_term))
    link = np.maximum(strengths[..., Strength.DIRECTNESS], echoes[:, 0])
    shared_word, direct = strongest(lambda of: of.words.strengths[rows]), _match_signals(matches, rows)
    return {name: direct[name] for name in ("keyword", "closeness")} | {
        "title_asked": words.share(matches.is_asked)[0] ** 2,
        "keyword_gain": np.maximum(by_term - had[:, :, None], 0).sum(axis=1) / matches.best_bm25,
        "rarest_missing_term": _rarest(matches, rows, question.is_telling & (had == 0)),
        "about_missing_name": about_missing.max(axis=1, initial=0),
        "link": link,
        "link_subject_rarity": strengths[..., Strength.SUBJECT_RARITY],
        "link_to_opening": echoes[:, 1],
        "link_x_closeness": link * matches.closeness[rows],
        "word_in_context": strongest(lambda of: of.words.in_context[rows]),
        "word_x_missing": shared_word * missing_share,
        "word_x_covers_missing": np.sqrt(shared_word) * covers_missing,
        "word_completes_title": strongest(title_completed),
    }


def stop_signals(matches: Matches, chains: Ints) -> Signals:
    """What suggests that a chain needs no more passages. Each has a value for each chain."""
    question, each = matches.question, np.ones(len(chains))
    return {
        "always": each,
        "has_two": each * (chains.shape[1] == 2),
        "has_three": each * (chains.shape[1] == 3),
        "names": each * matches.names_share,
        "capitals": each * (question.is_capitalised @ question.shares),
        "telling_words": each * np.log1p(question.is_telling.sum()) / 2,
        "function_words": each * np.log1p((~question.is_telling).sum()) / 2,
        "closeness": matches.closeness[chains].max(axis=1),
    }


def _match_signals(matches: Matches, rows: Ints) -> Signals:
    return {
        "keyword": matches.bm25[rows] / matches.best_bm25,
        "coverage": matches.coverage(rows),
        "cosine": np.zeros(len(rows), np.float32) if matches.cosines is None else 2 * matches.cosines[rows],
        "closeness": matches.closeness[rows],
    }


def _gain_from_neighbours(matches: Matches, rows: Ints) -> Floats:
    """What the passages before and after each one in its source add to its BM25, since a cut may part the words."""
    source, own = matches.corpus.source, rows[:, None]
    around = np.clip(own + np.array([-1, 0, 1]), 0, len(source) - 1)
    together = matches.by_term[:, np.where(source[around] == source[own], around, own)].max(axis=2)
    gain: Floats = (together - matches.by_term[:, rows]).sum(axis=0) / matches.best_bm25
    return gain


def _missing_names(matches: Matches, chains: Ints) -> Floats:
    """For each chain, the certainty of each name in the question that none of its passages is about."""
    missing: Floats = matches.name_certainties * ~matches.is_about[:, chains].any(axis=2).T
    return missing


def _rarest(matches: Matches, rows: Ints, is_wanted: Mask) -> Floats:
    """Near 1 for a passage that alone holds one of these terms of the question. There may be a row of them a chain."""
    rarity = (matches.question.weights / np.log1p(len(matches.corpus))) ** 3
    highest: Floats = ((is_wanted * rarity)[..., None] * (matches.by_term[:, rows] > 0)).max(axis=-2, initial=0)
    return highest


def _typed_names(matches: Matches, rows: Ints) -> Floats:
    """The share of the question's names of several words that each passage spells in the same way."""
    if not (names := [name for name in matches.question.typed_names if " " in name]):
        return np.zeros(len(rows), np.float32)
    texts = (segment.texts[own] for segment, own in map(matches.corpus.locate, rows.tolist()))
    return np.array([sum(name in text for name in names) / len(names) for text in texts], np.float32)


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
