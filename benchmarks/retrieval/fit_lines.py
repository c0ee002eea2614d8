"""Fits the weights of the lines' signals to the questions in `training/labels/questions`, and writes them.

First comes the model of `search/reports.py`. The line that answers a question about the present is a report, and no
line of a later day is one.

The other weights maximise the probability that a line which answers comes first. There are few questions, so each is
pulled towards one that was set by judgement; a signal that they never raise, as those of chats, keeps that. How hard it
is pulled is chosen by leaving out one team at a time.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.retrieval.notes import Notes, is_gold, minutes_to_fit_on
from brain_pipeline.schema.search import Filters, Stage
from brain_pipeline.search.candidate_lines import CandidateLines
from brain_pipeline.search.engine import Request, search
from brain_pipeline.search.line_signals import LINE_WEIGHTS_FILE, as_weighed, line_signals
from brain_pipeline.search.live import LiveCorpus
from brain_pipeline.search.matches import Matches
from brain_pipeline.search.reports import REPORT_WEIGHTS_FILE, report_signals, report_weights
from brain_pipeline.search.signals import softmax

PRIOR = {
    "keyword": 1.5,
    "coverage": 0.5,
    "with_headings": 1.5,
    "in_context": 2,
    "cosine": 4,
    "cosine_in_context": 3,
    "cosine_above": 0.5,
    "cosine_before": 1,
    "answers_a_question": 0.7,
    "passage_keyword": 2,
    "passage_closeness": 1.5,
    "is_a_question": -0.7,
    "length": 2,
    "repeats": -1.2,
    "is_heading": -1.5,
    "has_children": -0.7,
    "is_statement": 0.5,
    "decision_asked": 1.5,
    "task_asked": 1.2,
    "owner_named": 1.5,
    "speaker_named": 1.2,
    "attendance": 4,
    "time_asked": 1.2,
    "superseded": -2.5,
    "in_period": 3,
    "refers_to_period": 3,
    "held_in_period": 2,
    "near_period": 2,
    "after_period": -1,
    "reports_later": -5,
    "reports_earlier": -3,
    "is_a_report": 1,
    "has_ended": -1.5,
}
PULLS = (0.01, 0.03, 0.1, 100)
TOLERANCE = 1.03
"""The hardest pull is taken whose loss is this near to the least, since other notes differ more than these teams."""
REPORT_SHRINKAGE = 0.3
LINES_KEPT = 200
"""The others are too unlikely to move a weight."""
Example = tuple[np.ndarray, np.ndarray]
"""A row of signals for each line, and whether each line answers."""


def searched(
    team: Notes, without: frozenset[Stage] = frozenset(), kind: str | None = None
) -> Iterator[tuple[Matches, CandidateLines, np.ndarray]]:
    """For each question whose answer is among its candidate lines: those, and whether each answers."""
    corpus = LiveCorpus(team.brain.path).view().corpus
    paths = list(corpus.compiled.sources.paths)
    for question in (each for each in team.questions if kind in (None, each["kind"])):
        today = date.fromisoformat(str(question["as_of"]))
        request = Request(8, today, filters=Filters(as_of=today), without=without, min_similarity=0.35)
        if (ranking := search(question["question"], corpus, request)).by_line:
            lines = ranking.by_line.lines
            texts = zip(corpus.source[lines.rows], lines.texts, strict=True)
            if (answers := np.array([is_gold(question, paths[source], text) for source, text in texts])).any():
                yield ranking.matches, lines, answers


def fitted_reports(teams: Sequence[Notes], without: frozenset[Stage]) -> dict[str, float]:
    blocks, labels, shares = [], [], []
    for matches, lines, answers in (each for team in teams for each in searched(team, without, "current")):
        signals = report_signals(matches, lines, line_signals(matches, lines))
        is_known = answers | (lines.days > lines.days[answers].max())
        blocks.append(np.column_stack(list(signals.values()))[is_known])
        labels.append(answers[is_known])
        shares.append(np.where(answers, 1 / answers.sum(), 1)[is_known])
    table, is_report, share = map(np.concatenate, (blocks, labels, shares))
    shrinkage, weights = np.array([REPORT_SHRINKAGE * (name != "always") for name in signals]), np.zeros(len(signals))
    for _ in range(20):  # Newton's method.
        chances = expit(table @ weights)
        curvature = (table.T * (share * chances * (1 - chances))) @ table + np.diag(shrinkage)
        weights -= np.linalg.solve(curvature, table.T @ (share * (chances - is_report)) + shrinkage * weights)
    return dict(zip(signals, weights.round(2).tolist(), strict=True))


def examples(team: Notes) -> Iterator[Example]:
    for matches, lines, answers in searched(team):
        signals = as_weighed(line_signals(matches, lines), matches.question.intent)
        table = np.column_stack([signals[name] for name in PRIOR])
        kept = np.union1d(np.argsort(table @ list(PRIOR.values()))[-LINES_KEPT:], np.flatnonzero(answers))
        yield table[kept], answers[kept]


def loss_and_gradient(weights: np.ndarray, some: Sequence[Example]) -> tuple[float, np.ndarray]:
    loss, gradient = 0.0, np.zeros(len(weights))
    for signals, answers in some:
        chances = softmax(signals @ weights)
        loss -= np.log(chances[answers].sum())
        gradient += (chances - chances * answers / chances[answers].sum()) @ signals
    return loss / len(some), gradient / len(some)


def fitted(some: Sequence[Example], pull: float) -> np.ndarray:
    prior = np.array(list(PRIOR.values()), float)

    def pulled(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = loss_and_gradient(weights, some)
        return loss + pull * (weights - prior) @ (weights - prior), gradient + 2 * pull * (weights - prior)

    return np.asarray(minimize(pulled, prior, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x)


def fit(teams: Sequence[Notes]) -> None:
    ways = {"with_vectors": frozenset[Stage](), "without_vectors": frozenset({Stage.VECTOR})}
    write_weights(REPORT_WEIGHTS_FILE, {name: fitted_reports(teams, without) for name, without in ways.items()})
    report_weights.cache_clear()
    by_team, losses = [list(examples(team)) for team in teams], {}
    for pull in PULLS:
        folds = [([each for other in by_team if other is not left for each in other], left) for left in by_team]
        losses[pull] = np.mean([loss_and_gradient(fitted(others, pull), left)[0] for others, left in folds])
        print(f"pull {pull}: loss {losses[pull]:.3f} on the team that was left out")
    pull = max(pull for pull, loss in losses.items() if loss <= TOLERANCE * min(losses.values()))
    weights = fitted([each for team in by_team for each in team], pull)
    write_weights(LINE_WEIGHTS_FILE, dict(zip(PRIOR, weights.round(2).tolist(), strict=True)))


def write_weights(path: Path, weights: object) -> None:
    path.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=Path, help="a folder for each team, with its minutes in notes/")
    parser.add_argument("work", type=Path, help="where the brains are kept")
    options = parser.parse_args()
    fit(list(minutes_to_fit_on(options.minutes, options.work)))
