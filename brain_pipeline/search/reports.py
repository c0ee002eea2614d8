"""Which lines report on what a question asks about. "Latest" asks for the last of them, and "first" for the earliest.

A later report seldom repeats the question's words, and the one that ends a matter may be a single word, so this is
judged apart from how well a line matches: by a logistic regression that `benchmarks/retrieval/fit_lines.py` fits.
"""

import json
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from brain_pipeline.search.candidate_lines import CandidateLines
from brain_pipeline.search.index.arrays import Floats, Mask
from brain_pipeline.search.matches import Matches
from brain_pipeline.search.signals import Signals, weigh

REPORT_WEIGHTS_FILE = Path(__file__).with_name("report_weights.json")
AS_THEY_ARE = ("passage_keyword", "length", "repeats", "is_a_question", "is_statement")
LEAST_THREAD_WEIGHT = 3
"""Added to the weight of a thread's words, so that one common word does not make a thread."""
NO_NEWS_WORDS, NO_NEWS_LOG_ODDS = 8, -4
"""So short a line that says "no updates" is no report, however well it matches."""

# English, then Spanish.
_OUTCOME = re.compile(
    r"\b(?:done|closed?|landed|merged|released|live|passed|approved|resolved|fixed|completed?|finished|shipped|accepted"
    r"|launched|moved|cancell?ed|dropped|(?:hech|cerrad|aprobad|resuelt|terminad|publicad|cancelad)[oa])\b",
    re.IGNORECASE,
)
_NO_NEWS = re.compile(
    r"\b(?:no (?:\w+ )?(?:updates?|news|progress|changes?|discussion)|nothing (?:new|to \w+)|not discussed|skip(?:ped)?"
    r"|sin (?:novedad(?:es)?|cambios))\b",
    re.IGNORECASE,
)


@cache
def report_weights(*, with_vectors: bool) -> Mapping[str, float]:
    weights: dict[str, dict[str, float]] = json.loads(REPORT_WEIGHTS_FILE.read_bytes())
    return weights["with_vectors" if with_vectors else "without_vectors"]


def report_log_odds(matches: Matches, lines: CandidateLines, of_lines: Signals) -> Floats:
    signals = report_signals(matches, lines, of_lines)
    odds = weigh(signals, report_weights(with_vectors=matches.cosines is not None))
    says_nothing_else = (signals["says_no_news"] > 0) & (lines.word_counts <= NO_NEWS_WORDS)
    return np.where(says_nothing_else, np.minimum(odds, NO_NEWS_LOG_ODDS), odds)


def report_signals(matches: Matches, lines: CandidateLines, of_lines: Signals) -> Signals:
    """`of_lines` are the lines' other signals. A match counts against the best line's, as questions differ in it."""
    return {name: of_lines[name] for name in AS_THEY_ARE} | {
        "always": np.ones(len(lines)),
        "with_headings": of_lines["with_headings"] / (of_lines["with_headings"].max() or 1),
        "in_context": of_lines["in_context"] / (of_lines["in_context"].max() or 1),
        "nearness": _above_average(of_lines["cosine"]),
        "nearness_with_headings": _above_average(np.maximum(of_lines["cosine"], of_lines["cosine_above"])),
        "same_thread": _thread(matches, lines, int((of_lines["coverage"] + 1.5 * of_lines["cosine"]).argmax())),
        "says_an_outcome": says_an_outcome(lines).astype(float),
        "says_no_news": np.array([_says(_NO_NEWS, text) for text in lines.texts], float),
    }


def says_an_outcome(lines: CandidateLines) -> Mask:
    return np.array([_says(_OUTCOME, text) for text in lines.texts])


@lru_cache(maxsize=1 << 16)
def _says(cue: re.Pattern[str], text: str) -> bool:
    return cue.search(text) is not None


def reports_around(lines: CandidateLines, chances: Floats) -> tuple[Floats, Floats]:
    """For each line, on how many earlier and on how many later days a report is to be expected."""
    days, day_of = np.unique(lines.days, return_inverse=True)
    reports = np.zeros(len(days))
    np.maximum.at(reports, day_of, chances * (lines.days > 0))
    until, total = np.cumsum(reports), reports.sum()
    earlier, later = (np.where(lines.days > 0, each[day_of], total / 2) for each in (until - reports, total - until))
    return earlier.clip(0), later.clip(0)


def _above_average(cosines: Floats) -> Floats:
    """0 for an average line and 1 for the nearest. Embedders differ in their raw range."""
    scaled: Floats = (cosines - cosines.mean()) / max(cosines.max() - cosines.mean(), 1e-6)
    return scaled


def _thread(matches: Matches, lines: CandidateLines, best: int) -> Floats:
    """How much each line or its headings hold of the best line's other words, such as the number of an issue."""
    corpus = matches.corpus
    others = set(lines.terms[best]) - set(matches.question.terms) - corpus.function_terms
    weights = {term: float(corpus.term_weights[corpus.compiled.postings.numbers.get(term, -1)]) for term in others}
    held = np.array([sum(weights[term] for term in sorted(others.intersection(own))) for own in lines.terms], float)
    shares: Floats = np.maximum(held, lines.inherited(held)) / (sum(sorted(weights.values())) + LEAST_THREAD_WEIGHT)
    return shares
