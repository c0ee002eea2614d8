"""How well the best that was found fits the question."""

import numpy as np

from brain_pipeline.schema.search import Stage
from brain_pipeline.search.engine import Ranking
from brain_pipeline.search.retrieval.lines import RankedLines

SURE_COSINE = 0.7
DOUBTFUL = 0.5
"""Below this, a result says that nothing fits well."""


def confidence(ranking: Ranking, by_line: RankedLines) -> float:
    """For the best line of the first three citations: the mean of its share of the question's words, and its nearness.

    Where a question takes several passages of prose, the words may stand in any of them.
    """
    matches, rows = ranking.matches, np.array(ranking.cited[:3])
    if matches.needs_no_match:
        return 1.0
    parts = [] if matches.cosines is None else [np.clip(by_line.nearness / SURE_COSINE, 0, 1)]
    if Stage.KEYWORD in ranking.scores:
        prose = rows[~matches.corpus.is_note[rows]]
        is_held = matches.by_term[:, prose].any(axis=1)
        for name, mentions in zip(matches.question.names, matches.mentions[:, prose], strict=True):
            is_held |= name.terms & mentions.any()
        parts.append(np.maximum(by_line.fit, matches.question.shares @ is_held))
    return round(float(np.mean(parts, axis=0)[np.isin(by_line.lines.rows, rows)].max()), 2)
