"""The lines stage: ranks the lines of the best passages, and so the passages of notes by their best lines."""

from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from brain_pipeline.search.candidate_lines import CandidateLines
from brain_pipeline.search.index.arrays import Floats, best_rows, spread
from brain_pipeline.search.index.facts import Fact
from brain_pipeline.search.index.lines import Column
from brain_pipeline.search.line_signals import as_weighed, line_signals, line_weights, superseded
from brain_pipeline.search.matches import Matches
from brain_pipeline.search.signals import softmax, weigh

PASSAGES = 80
MOST_TRUST = 0.95
"""The rest stays with the ranking of passages, which alone knows of hops."""
SUCCESSOR_LEAD = 2
DAY_DISCOUNT = 0.3
"""When only a period is asked for, what a passage or line keeps of its score for each better one of its day."""


@dataclass(frozen=True)
class RankedLines:
    lines: CandidateLines
    fit: Floats
    """From 0 to 1: how much of the question's words each line has, with its context."""
    nearness: Floats
    """Likewise its cosine."""
    within: Floats
    """Each line's score against that of its passage's best line."""
    passages: Floats
    """For every passage of the corpus, the score of its best line. They add up to 1."""


def trust_in_lines(matches: Matches, total: Floats) -> float:
    """Lines count as far as the best passages are notes, or notes were written in the period asked about."""
    segment, best = matches.corpus.locate(int(total.argmax()))
    if not matches.needs_no_match and segment.sources.kinds[segment.source[best]].startswith("rollup"):
        return 0  # A rollup is written as one whole answer.
    if matches.listing or matches.corpus.days[matches.timely].any():
        return MOST_TRUST
    return MOST_TRUST * float(total[matches.corpus.is_note].sum() / (total.sum() or 1))


def candidate_lines(matches: Matches, total: Floats, count: int) -> CandidateLines:
    """Those of the best passages, and of the next passage where a list runs on into it."""
    corpus, best = matches.corpus, best_rows(total, max(count, PASSAGES))
    after = np.minimum(best[: PASSAGES // 8] + 1, len(corpus) - 1)
    runs_on = (corpus.source[after] == corpus.source[after - 1]) & corpus.is_note[after] & matches.allowed[after]
    runs_on &= corpus.first_lines[after, Column.IS_HEADING] == 0
    return CandidateLines.of(corpus, np.unique(np.concatenate([best, after[runs_on], matches.timely])))


def rank_lines(matches: Matches, total: Floats, count: int, *, widely: bool = True) -> RankedLines:
    """Those of the `count` best passages, and if `widely` of all others that they could bring to the front."""
    if widely:
        lines = candidate_lines(matches, total, count)
    else:
        lines = CandidateLines.of(matches.corpus, np.sort(best_rows(total, count)))
    signals = line_signals(matches, lines)
    scores = softmax(weigh(as_weighed(signals, matches.question.intent), line_weights()))
    is_decision = lines.marked(lines.facts(Fact.DECISION)[0])
    for line, closed_on in sorted(zip(*superseded(matches.question.intent, lines), strict=True), key=itemgetter(1)):
        # The decision that replaced it comes first, though the old one may have more of the question's words.
        if (later := scores * (is_decision & (lines.days == closed_on) & (lines.days > lines.days[line]))).any():
            scores[later.argmax()] = max(later.max(), SUCCESSOR_LEAD * scores[line])
    if matches.listing:
        scores = matches.listing.line_scores(lines)
    elif matches.question.is_only_a_period:
        scores = spread(scores, lines.days, DAY_DISCOUNT)
    passages = np.zeros(len(matches.corpus))
    np.maximum.at(passages, lines.rows, scores)
    within = scores / np.maximum(passages[lines.rows], 1e-300)
    shares = passages / (passages.sum() or 1)
    return RankedLines(lines, signals["in_context"], signals["cosine_in_context"], within, shares)
