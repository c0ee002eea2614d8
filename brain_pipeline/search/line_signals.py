"""What is measured of a line before it is ranked. `benchmarks/retrieval/fit_lines.py` fits the weights."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain_pipeline.core.bm25 import bm25
from brain_pipeline.search.candidate_lines import CandidateLines
from brain_pipeline.search.index.arrays import NO_ROWS, Floats, Ints, Mask
from brain_pipeline.search.index.facts import Fact, Field
from brain_pipeline.search.index.lines import NONE, Column
from brain_pipeline.search.intent import Intent
from brain_pipeline.search.matches import Matches
from brain_pipeline.search.reports import report_log_odds, reports_around
from brain_pipeline.search.signals import Signals

LINE_WEIGHTS_FILE = Path(__file__).with_name("line_weights.json")
USUAL_TERMS = 16
LENGTH_PENALTY = 0.3
MATCH_SIGNALS = frozenset(
    {
        *("keyword", "coverage", "with_headings", "in_context", "passage_keyword", "length", "repeats", "is_statement"),
        *("cosine", "cosine_in_context", "cosine_above", "cosine_before", "passage_closeness"),
    }
)
MATCH_SHARE_OF_LATEST = 0.2

Measures = dict[str, NDArray[Any]]
"""Signals that may still be truths or counts."""


@cache
def line_weights() -> Mapping[str, float]:
    weights: dict[str, float] = json.loads(LINE_WEIGHTS_FILE.read_bytes())
    return weights


def line_signals(matches: Matches, lines: CandidateLines) -> Signals:
    signals = _numbers(_subject_signals(matches, lines) | _form_signals(lines) | _fact_signals(matches, lines))
    return signals | _numbers(_period_signals(matches.question.intent, lines) | _order_signals(matches, lines, signals))


def as_weighed(signals: Signals, intent: Intent) -> Signals:
    """Where the latest is asked for, `is_a_report` takes over most of the work of the signals of a match."""
    share = MATCH_SHARE_OF_LATEST if intent.wants_latest else 1
    return {name: values * share if name in MATCH_SIGNALS else values for name, values in signals.items()}


def _numbers(measures: Measures) -> Signals:
    return {name: np.asarray(values, np.float32) for name, values in measures.items()}


def superseded(intent: Intent, lines: CandidateLines) -> tuple[Ints, Ints]:
    """The decisions that no longer held at the time that is asked about, and the days on which they were replaced."""
    stating, statements = lines.facts(Fact.DECISION)
    looks_back = intent.wants_former or intent.wants_earliest
    is_over = (statements[:, Field.LAST_DAY] <= intent.last_day.toordinal()) & (not looks_back)
    return stating[is_over], statements[is_over, Field.LAST_DAY]


def _of(values: Floats, positions: Ints) -> Floats:
    """The values of the lines at these positions, along the last axis; 0 for `NONE`."""
    picked: Floats = values[..., positions] * (positions != NONE)
    return picked


def _subject_signals(matches: Matches, lines: CandidateLines) -> Measures:
    """How well the line, and what stands above and around it, match the question's words and meaning."""
    question, sizes = matches.question, np.array(list(map(len, lines.terms)))
    counts = _term_counts(matches, lines)
    held = (counts > 0).astype(np.float32)
    keyword = question.weights @ bm25(1, counts, sizes / USUAL_TERMS, LENGTH_PENALTY)
    cosines = np.zeros(len(lines), np.float32)
    if matches.cosines is not None and matches.vector is not None:
        cosines = lines.cosines(matches.vector, matches.cosines)

    above, cosine_above = lines.inherited(held), lines.inherited(cosines)
    before, after, further = lines.at_distance(-1), lines.at_distance(1), lines.at_distance(-2)
    around = np.maximum(_of(held, before), 0.7 * np.maximum(_of(held, after), _of(held, further)))
    cosine_around = np.maximum(_of(cosines, before), _of(cosines, after))
    is_asking = np.array([text.endswith("?") for text in lines.texts])
    return {
        "keyword": keyword / (keyword.max() or 1),
        "coverage": question.shares @ held,
        "with_headings": question.shares @ np.maximum(held, above),
        "in_context": question.shares @ np.maximum(np.maximum(held, above), 0.7 * around),
        "cosine": cosines,
        "cosine_in_context": np.maximum(np.maximum(cosines, cosine_above), 0.9 * cosine_around),
        "cosine_above": cosine_above,
        "cosine_before": _of(cosines, before),
        "answers_a_question": _of(is_asking * (cosines + question.shares @ held), before),
        "passage_keyword": matches.bm25[lines.rows] / matches.best_bm25,
        "passage_closeness": matches.closeness[lines.rows],
        "is_a_question": is_asking,
    }


def _term_counts(matches: Matches, lines: CandidateLines) -> Floats:
    """For each term and line. An alias, a handle or a speaker's label counts as the name that the question used."""
    question = matches.question
    places = {term: place for place, term in enumerate(question.terms)}
    counts = np.zeros((len(places), len(lines)), np.float32)
    for line, own in enumerate(lines.terms):
        for term in places.keys() & own:
            counts[places[term], line] = own.count(term)
    naming, facts = lines.facts(Fact.NAME, Fact.SPEAKER)
    for name in question.names:
        spelled = np.ix_(name.terms, naming[np.isin(matches.corpus.graph.thing[facts[:, Field.NODE]], name.things)])
        counts[spelled] = np.maximum(counts[spelled], 1)
    return counts


def _form_signals(lines: CandidateLines) -> Measures:
    """What makes a line say little, whatever is asked."""
    return {
        "length": np.log1p(np.minimum(lines.word_counts, 40)) / np.log(41),
        "repeats": np.log(lines.repeats),
        "is_heading": lines.table[:, Column.IS_HEADING],
        "has_children": lines.has_children,
    }


def _fact_signals(matches: Matches, lines: CandidateLines) -> Measures:
    intent, thing = matches.question.intent, matches.corpus.graph.thing
    named = np.concatenate([NO_ROWS, *(name.things for name in matches.question.names)])

    def has(*kinds: Fact) -> Mask:
        return lines.marked(lines.facts(*kinds)[0])

    def has_named(*kinds: Fact) -> Mask:
        marked, facts = lines.facts(*kinds)
        return lines.marked(marked[(facts[:, Field.NODE] >= 0) & np.isin(thing[facts[:, Field.NODE]], named)])

    return {
        "is_statement": has(Fact.DECISION, Fact.TASK),
        "decision_asked": has(Fact.DECISION) * intent.wants_decision,
        "task_asked": has(Fact.TASK) * intent.wants_task,
        "owner_named": has_named(Fact.TASK) * intent.wants_task,
        "speaker_named": has_named(Fact.SPEAKER),
        "attendance": has(Fact.ATTENDANCE) * (1 if intent.wants_attendance else -0.3),
        "time_asked": has(Fact.TIME) * intent.wants_a_time,
        "superseded": lines.marked(superseded(intent, lines)[0]),
    }


def _order_signals(matches: Matches, lines: CandidateLines, signals: Signals) -> Measures:
    """For "latest" and "first": whether a line reports on the subject, and on how many other days others did."""
    intent = matches.question.intent
    looks_back = (intent.wants_earliest + 0.3 * intent.wants_former) * (not intent.wants_latest)
    if not (intent.wants_latest or looks_back):
        return dict.fromkeys(("reports_later", "reports_earlier", "is_a_report", "has_ended"), np.zeros(len(lines)))
    log_chances = -np.logaddexp(0, -report_log_odds(matches, lines, signals))
    earlier, later = reports_around(lines, np.exp(log_chances) * (lines.days <= intent.last_day.toordinal()))
    relating, relations = lines.facts(Fact.RELATION)
    holds = relations[:, Field.LAST_DAY] >= intent.last_day.toordinal()
    has_ended = lines.marked(relating[~holds]) & ~lines.marked(relating[holds])
    return {
        "reports_later": np.log1p(later) * intent.wants_latest,
        "reports_earlier": np.log1p(earlier) * looks_back,
        "is_a_report": log_chances * intent.wants_latest,
        "has_ended": has_ended * (intent.wants_latest - 1.0 * intent.wants_former),
    }


def _period_signals(intent: Intent, lines: CandidateLines) -> Measures:
    """All are 0 unless the question names a period."""
    days, (relating, relations) = lines.days, lines.facts(Fact.RELATION)
    is_dated, nothing = days > 0, np.zeros(len(lines))
    signals: Measures = dict.fromkeys(
        ("in_period", "refers_to_period", "held_in_period", "near_period", "after_period"), nothing
    )
    if intent.period:
        first, last = (day.toordinal() for day in intent.period)
        dating, times = lines.facts(Fact.TIME)
        is_within = (days >= first) & (days <= last)
        overlap = np.minimum(times[:, Field.LAST_DAY], last) - np.maximum(times[:, Field.FIRST_DAY], first) + 1
        refers = np.zeros(len(lines))
        # "In March" refers to 14 March only a little.
        np.maximum.at(
            refers, dating, np.sqrt(np.maximum(overlap, 0) / (times[:, Field.LAST_DAY] - times[:, Field.FIRST_DAY] + 1))
        )
        holds = (relations[:, Field.FIRST_DAY] <= last) & (relations[:, Field.LAST_DAY] >= first)
        gap = np.maximum(first - days, days - last).clip(0)
        signals = {
            "in_period": is_within,
            "refers_to_period": refers * np.where(is_within, 0.2, 1),
            "held_in_period": lines.marked(relating[holds]) & ~is_within,
            "near_period": np.exp(-gap / (7 + min(last - first, 365) / 4)) * is_dated,
            "after_period": days > last,
        }
    return signals
