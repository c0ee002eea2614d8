"""How well the best that was found fits the question."""

import numpy as np

from brain_pipeline.schema.search import Stage
from brain_pipeline.search.engine import Ranking
from brain_pipeline.search.retrieval.lines import RankedLines

SURE_COSINE = 0.7


def confidence(ranking: Ranking, by_line: RankedLines) -> float:
    """The mean of how much of the question's words the first three citations hold, and how near the nearest is."""
    matches, rows, parts = ranking.matches, np.array(ranking.cited[:3]), list[float]()
    if matches.question.is_only_a_period:
        return 1.0
    if Stage.KEYWORD in ranking.scores:
        is_held = matches.by_term[:, rows].any(axis=1)
        for name, mentions in zip(matches.question.names, matches.mentions[:, rows], strict=True):
            is_held |= name.terms & mentions.any()
        parts.append(float(matches.question.shares @ is_held))
    if matches.cosines is not None:
        parts.append(min(1.0, max(0.0, float(matches.cosines[rows].max()) / SURE_COSINE)))
    return round(sum(parts) / len(parts), 2)
