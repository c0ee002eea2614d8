"""Runs the stages of one search, and gives each passage its score."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from brain_pipeline.core.errors import UsageError
from brain_pipeline.schema.search import Filters, Mode, Stage
from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.entities import standing
from brain_pipeline.search.events import day_of_event, placed
from brain_pipeline.search.index.arrays import Floats, Ints, best_rows
from brain_pipeline.search.intent import Event, Intent
from brain_pipeline.search.matches import CANDIDATES, Matches
from brain_pipeline.search.phrases import holding_phrase
from brain_pipeline.search.question import Question, has_subject, question_of, read_question
from brain_pipeline.search.retrieval import graph, keyword, lines, rank, row_filter, vector
from brain_pipeline.search.router import STAGES, Route, route
from brain_pipeline.search.signals import Weights, fitted_weights

MINOR_PHRASE = 0.25
"""A phrase that is less of its question than this is a step on the way, and not what is sought."""
MIN_WORD_SHARE = 0.2
MIN_WORD_SHARE_WITH_VECTORS = 0.3
"""A search finds nothing unless some passage has this much of the question's words, its meaning, or a name in it."""


@dataclass(frozen=True)
class Request:
    k: int
    today: date
    mode: Mode = Mode.AUTO
    filters: Filters = field(default_factory=Filters)
    without: frozenset[Stage] = frozenset()
    min_similarity: float = 0.0
    weights: Weights | None = None
    """In place of the fitted ones, for cross-validation."""


@dataclass
class Ranking:
    matches: Matches
    route: Route
    stages_ms: dict[str, float]
    switched_off: frozenset[Stage]
    rows: Ints = field(default_factory=lambda: np.zeros(0, np.int32))
    """Best first."""
    scores: dict[str, Floats] = field(default_factory=dict)
    """For every passage: each stage's part, the `standing` of evidence, and the `total`."""
    walk: graph.Walk | None = None
    by_line: lines.RankedLines | None = None
    """None if the passages' order did not need it."""
    cited: list[int] = field(default_factory=list)
    """The rows that the result shows."""


def search(text: str, corpus: Corpus, request: Request) -> Ranking:
    allowed = corpus.is_current if Stage.FILTER in request.without else row_filter.allowed_rows(request.filters, corpus)
    question = read_question(text, corpus, request.today, allowed)
    event = question.intent.event if Stage.LINES not in request.without else None
    if event is None or (day := _day_of(event, corpus, request)) is None:
        return _search(question, corpus, request)
    intent = placed(question.intent, event, day, has_subject=has_subject(event.rest, corpus))
    ranking = _search(question_of(question.text, intent, corpus), corpus, request)
    ranking.route = replace(ranking.route, reason=f'{ranking.route.reason} "{event.words}" is taken to be {day}.')
    return ranking


def _day_of(event: Event, corpus: Corpus, request: Request) -> date | None:
    """The event may lie outside the days that the results are kept to."""
    anywhen = replace(request, mode=Mode.AUTO, filters=replace(request.filters, since=None, until=None))
    asked = question_of(event.words, Intent(event.words, request.today), corpus)
    found = _search(asked, corpus, anywhen).by_line if has_subject(event.words, corpus) else None
    return day_of_event(found) if found else None


def _search(question: Question, corpus: Corpus, request: Request) -> Ranking:
    chosen = route(question, request.mode)
    stages, times = _stages(chosen, corpus, request), dict[str, float]()
    matches = match(question, corpus, request, stages, times)
    ranking = Ranking(matches, chosen, times, request.without)
    if not len(corpus):
        return ranking
    if matches.needs_no_match:
        ranking.scores["total"] = np.bincount(matches.timely, minlength=len(corpus)).astype(float)
    elif _finds_anything(matches, chosen):
        _score(ranking, stages, request)
    if "total" in ranking.scores and ranking.scores["total"].any():
        _order(ranking, stages, request.k)
    return ranking


def match(
    question: Question, corpus: Corpus, request: Request, stages: frozenset[Stage], times: dict[str, float]
) -> Matches:
    """Run those of the first three stages that are on, and add their times to `times`."""
    allowed, by_term, cosines, asked = corpus.is_current, None, None, None
    if Stage.FILTER in stages:
        with _timed(times, Stage.FILTER):
            allowed = row_filter.allowed_rows(request.filters, corpus)
    if Stage.KEYWORD in stages:
        with _timed(times, Stage.KEYWORD):
            by_term = keyword.term_scores(question, corpus)
    if Stage.VECTOR in stages and corpus.embedder:
        with _timed(times, Stage.VECTOR):
            (asked,) = corpus.embedder.embed([question.intent.subject or question.text], is_question=True)
            cosines = vector.similarities(asked, corpus, corpus.embedder)
    if by_term is None:
        by_term = np.zeros((len(question.terms), len(corpus)), np.float32)
    count = max(CANDIDATES, request.k)
    return Matches(
        question, corpus, allowed, by_term, cosines, request.min_similarity, count, asked, Stage.LINES in stages
    )


def _stages(chosen: Route, corpus: Corpus, request: Request) -> frozenset[Stage]:
    stages = STAGES[chosen.strategy] - request.without - (set() if corpus.has_vectors else {Stage.VECTOR})
    if stages & {Stage.KEYWORD, Stage.VECTOR}:
        return stages
    if Stage.VECTOR in STAGES[chosen.strategy] - request.without:
        raise UsageError(
            "this brain has no vectors to search. Name a model in search.embedder and compile, or search by keyword."
        )
    raise UsageError("no stage is left that finds passages. Leave keyword or vector on.")


def _finds_anything(matches: Matches, chosen: Route) -> bool:
    rows, cosines = matches.candidates, matches.cosines
    if not len(rows) or chosen.names or chosen.strategy == "keyword":
        return bool(len(rows))
    if cosines is not None and cosines[rows].max() >= matches.min_similarity:
        return True
    share = np.maximum(matches.word_share(rows), matches.coverage(rows))
    return bool(share.max() >= (MIN_WORD_SHARE if cosines is None else MIN_WORD_SHARE_WITH_VECTORS))


def _score(ranking: Ranking, stages: frozenset[Stage], request: Request) -> None:
    matches, scores, times, k = ranking.matches, ranking.scores, ranking.stages_ms, request.k
    weights = request.weights or fitted_weights(with_vectors=matches.cosines is not None)
    if Stage.KEYWORD in stages:
        scores[Stage.KEYWORD] = matches.bm25
    if matches.cosines is not None:
        scores[Stage.VECTOR] = matches.cosines
    direct = [matches.is_related * each for each in scores.values()]
    if Stage.VECTOR in stages and Stage.KEYWORD not in stages:
        direct = [direct[0] * (direct[0] >= matches.min_similarity)]

    with _timed(times if Stage.RANK in stages else {}, Stage.RANK):
        first = rank.first_probabilities(matches, weights)
    if Stage.GRAPH in stages:
        with _timed(times, Stage.GRAPH):
            ranking.walk = graph.walk(matches, first, weights)
            scores[Stage.GRAPH] = ranking.walk.scores
    hopped = scores.get(Stage.GRAPH)
    if Stage.RANK in stages:
        scores[Stage.RANK] = first
        total = rank.combine(matches, first, hopped)
    else:
        total = rank.fuse(direct, k)
        if hopped is not None:
            total = rank.alternate(total, hopped, k)
    scores["total"] = total


def _order(ranking: Ranking, stages: frozenset[Stage], k: int) -> None:
    """Let the lines have their say, and then put evidence for a name, and before it a quoted phrase, first."""
    matches, scores = ranking.matches, ranking.scores
    total = scores["total"]
    if Stage.LINES in stages and (trust := lines.trust_in_lines(matches, total)):
        with _timed(ranking.stages_ms, Stage.LINES):
            ranking.by_line = lines.rank_lines(matches, total, k)
        scores[Stage.LINES] = ranking.by_line.passages
        total = (1 - trust) * total / total.sum() + trust * ranking.by_line.passages
    levels: Floats = np.zeros(len(total))
    if ranking.route.leading and not matches.listing:
        levels = scores["standing"] = standing(matches, ranking.route.leading)
    if matches.question.intent.phrases:
        levels = levels + (levels.max() + 1) * _phrase_levels(ranking, total)
    if levels.any():
        total = levels + total / max(1, 1.01 * total.max())
    scores["total"], ranking.rows = total, best_rows(total, k)


def _phrase_levels(ranking: Ranking, total: Floats) -> Ints:
    """The number of quoted phrases that each passage holds.

    A question that asks by way of a quoted title needs passages without it too, so there only the best match counts.
    """
    matches = ranking.matches
    levels: Ints = np.sum([holding_phrase(each, matches.corpus) for each in matches.question.intent.phrases], axis=0)
    levels *= matches.allowed
    quoted_share = sum(map(len, matches.question.intent.phrases)) / len(matches.question.text)
    if ranking.route.strategy == "graph" and quoted_share < MINOR_PHRASE and levels.any():
        best = (levels + total / (2 * total.max())).argmax()
        levels = (np.arange(len(levels)) == best).astype(int)
    return levels


@contextmanager
def _timed(times: dict[str, float], stage: Stage) -> Iterator[None]:
    started = time.perf_counter()
    yield
    times[stage.value] = round(1000 * (time.perf_counter() - started), 2)
