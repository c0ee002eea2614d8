"""What is measured of a line before it is ranked. `benchmarks/retrieval/fit_lines.py` fits the weights."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from brain_pipeline.core.bm25 import bm25
from brain_pipeline.search.candidate_lines import CandidateLines
from brain_pipeline.search.index.arrays import NO_ROWS, Floats, Ints, Mask
from brain_pipeline.search.index.facts import Fact, Field
from brain_pipeline.search.index.lines import NONE, Column
from brain_pipeline.search.matches import Matches
from brain_pipeline.search.signals import Signals, softmax

LINE_WEIGHTS_FILE = Path(__file__).with_name("line_weights.json")
USUAL_TERMS = 16
LENGTH_PENALTY = 0.3
SHARPNESS = 8
"""Turns a line's match with the subject into its share of all that the sources say of that."""
ANCESTORS = 3


@cache
def line_weights() -> Mapping[str, float]:
    weights: dict[str, float] = json.loads(LINE_WEIGHTS_FILE.read_bytes())
    return weights


def line_signals(matches: Matches, lines: CandidateLines) -> Signals:
    subject = _subject_signals(matches, lines)
    relevance = (subject["in_context"] + subject["passage_keyword"] + subject["cosine_in_context"]) / 2
    signals = subject | _form_signals(lines) | _fact_signals(matches, lines) | _time_signals(matches, lines, relevance)
    return {name: np.asarray(values, np.float32) for name, values in signals.items()}


def _of(values: Floats, positions: Ints) -> Floats:
    """The values of the lines at these positions, along the last axis; 0 for `NONE`."""
    picked: Floats = values[..., positions] * (positions != NONE)
    return picked


def _subject_signals(matches: Matches, lines: CandidateLines) -> Signals:
    """How well the line, and what stands above and around it, match the question's words and meaning."""
    question, sizes = matches.question, np.array(list(map(len, lines.terms)))
    counts = _term_counts(matches, lines)
    held = (counts > 0).astype(np.float32)
    keyword = question.weights @ bm25(1, counts, sizes / USUAL_TERMS, LENGTH_PENALTY)
    cosines = np.zeros(len(lines), np.float32)
    if matches.cosines is not None and matches.vector is not None:
        cosines = lines.cosines(matches.vector, matches.cosines)

    above, cosine_above, ancestors = np.zeros_like(held), np.zeros_like(cosines), lines.parents
    for _ in range(ANCESTORS):
        above, cosine_above = np.maximum(above, _of(held, ancestors)), np.maximum(cosine_above, _of(cosines, ancestors))
        ancestors = np.where(ancestors == NONE, NONE, lines.parents[ancestors])
    before, after, further = lines.at_distance(-1), lines.at_distance(1), lines.at_distance(-2)
    around = np.max([_of(held, before), 0.7 * _of(held, after), 0.7 * _of(held, further)], axis=0)
    cosine_around = np.maximum(_of(cosines, before), _of(cosines, after))
    is_asking = np.array([text.endswith("?") for text in lines.texts])
    return {
        "keyword": keyword / (keyword.max() or 1),
        "coverage": question.shares @ held,
        "with_headings": question.shares @ np.maximum(held, above),
        "in_context": question.shares @ np.max([held, above, 0.7 * around], axis=0),
        "cosine": cosines,
        "cosine_in_context": np.max([cosines, cosine_above, 0.9 * cosine_around], axis=0),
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


def _form_signals(lines: CandidateLines) -> Signals:
    """What makes a line say little, whatever is asked."""
    source, sources = lines.corpus.source[lines.rows].tolist(), defaultdict(set)
    for own, place in zip(lines.terms, zip(source, lines.days.tolist(), strict=True), strict=True):
        sources[own].add(place)
    children = Counter(lines.parents.tolist())
    words = np.array([sum("://" not in word for word in text.split()) for text in lines.texts])
    return {
        "length": np.log1p(np.minimum(words, 40)) / np.log(41),
        "repeats": np.log([len(sources[own]) for own in lines.terms]),
        "is_heading": lines.table[:, Column.IS_HEADING],
        "has_children": np.array([line in children for line in range(len(lines))]),
    }


def _fact_signals(matches: Matches, lines: CandidateLines) -> Signals:
    intent, thing = matches.question.intent, matches.corpus.graph.thing
    named = np.concatenate([NO_ROWS, *(name.things for name in matches.question.names)])

    def has(*kinds: Fact) -> Mask:
        return lines.marked(lines.facts(*kinds)[0])

    def has_named(*kinds: Fact) -> Mask:
        marked, facts = lines.facts(*kinds)
        return lines.marked(marked[(facts[:, Field.NODE] >= 0) & np.isin(thing[facts[:, Field.NODE]], named)])

    stating, statements = lines.facts(Fact.DECISION)
    day = min(intent.period[1], intent.today) if intent.period else intent.today
    is_superseded = lines.marked(stating[statements[:, Field.LAST_DAY] <= day.toordinal()])
    looks_back = intent.wants_former or intent.wants_earliest
    return {
        "is_statement": has(Fact.DECISION, Fact.TASK),
        "decision_asked": has(Fact.DECISION) * intent.wants_decision,
        "task_asked": has(Fact.TASK) * intent.wants_task,
        "owner_named": has_named(Fact.TASK) * intent.wants_task,
        "speaker_named": has_named(Fact.SPEAKER),
        "attendance": has(Fact.ATTENDANCE) * (1 if intent.wants_attendance else -0.3),
        "time_asked": has(Fact.TIME) * intent.wants_a_time,
        "superseded": is_superseded * (-0.5 if looks_back else 1),
    }


def _time_signals(matches: Matches, lines: CandidateLines, relevance: Floats) -> Signals:
    """All are 0 unless the question asks about time."""
    intent, days = matches.question.intent, lines.days
    is_dated, nothing = days > 0, np.zeros(len(lines))
    # How much of what the sources say of the subject was said on a later day, and on an earlier one.
    distinct, day_of = np.unique(days, return_inverse=True)
    best = np.full(len(distinct), -np.inf)
    np.maximum.at(best, day_of, relevance)
    shares = softmax(SHARPNESS * best) * (distinct > 0)
    earlier = (np.cumsum(shares) - shares)[day_of]
    later = np.where(is_dated, shares.sum() - np.cumsum(shares)[day_of], 0.5)
    newest_match = np.append(np.maximum.accumulate((shares / (shares.max() or 1))[::-1])[::-1][1:], 0)[day_of]

    relating, relations = lines.facts(Fact.RELATION)
    has_ended = lines.marked(relating[relations[:, Field.LAST_DAY] < intent.today.toordinal()])
    has_ended &= ~lines.marked(relating[relations[:, Field.LAST_DAY] >= intent.today.toordinal()])
    signals = dict.fromkeys(("in_period", "refers_to_period", "held_in_period", "near_period", "after_period"), nothing)
    if intent.period:
        first, last = (day.toordinal() for day in intent.period)
        dating, times = lines.facts(Fact.TIME)
        is_within = (days >= first) & (days <= last)
        overlap = np.minimum(times[:, Field.LAST_DAY], last) - np.maximum(times[:, Field.FIRST_DAY], first) + 1
        refers = np.zeros(len(lines))
        # "In March" refers to 14 March only a little.
        np.maximum.at(refers, dating, np.sqrt(np.maximum(overlap, 0) / (np.ptp(times[:, 4:6], axis=1) + 1)))
        holds = (relations[:, Field.FIRST_DAY] <= last) & (relations[:, Field.LAST_DAY] >= first)
        gap = np.maximum(first - days, days - last).clip(0)
        signals = {
            "in_period": is_within,
            "refers_to_period": refers * np.where(is_within, 0.2, 1),
            "held_in_period": lines.marked(relating[holds]) & ~is_within,
            "near_period": np.exp(-gap / (7 + min(last - first, 365) / 4)) * is_dated,
            "after_period": days > last,
        }
    return signals | {
        "said_later": later * intent.wants_latest,
        "matched_later": np.where(is_dated, newest_match, 0.5) * intent.wants_latest,
        "said_earlier": np.where(is_dated, earlier, 0.5) * (intent.wants_earliest + 0.3 * intent.wants_former),
        "has_ended": has_ended * (intent.wants_latest - 1.0 * intent.wants_former),
    }
