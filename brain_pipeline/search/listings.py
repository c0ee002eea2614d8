"""Questions that the tables answer by themselves, such as "what does Ana have to do?" or "who came yesterday?"."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from brain_pipeline.core.terms import terms
from brain_pipeline.search.candidate_lines import CandidateLines
from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.index.arrays import NO_ROWS, Floats, Ints, Mask, best_rows
from brain_pipeline.search.index.facts import NO_NODE, Fact, Field
from brain_pipeline.search.index.lines import Column
from brain_pipeline.search.intent import Intent, without_table_words
from brain_pipeline.search.question import Question

OLDER_DISCOUNT = 0.8
"""What a line keeps of its score for each later day that is listed."""


@dataclass(frozen=True)
class Listing:
    rows: Ints
    """The passage of each decision, task or attendance that is asked for."""
    facts: Ints
    """Their rows of `Field`."""

    @classmethod
    def of(cls, question: Question, corpus: Corpus, allowed: Mask) -> Self | None:
        """None if the question has a subject besides a task's owner, or if the tables hold nothing for it.

        Without a period, it asks for what is open or stands.
        """
        intent, graph = question.intent, corpus.graph
        if (kind := _kind(intent)) is None or not len(graph.facts.values):
            return None
        owners = question.names if kind is Fact.TASK else []
        spelled = {term for name in owners for term, is_own in zip(question.terms, name.terms, strict=True) if is_own}
        subject = set(terms(without_table_words(intent.subject), corpus.language)) - corpus.function_terms
        if subject - spelled:
            return None
        is_kind = graph.facts.values[:, Field.KIND] == kind
        rows, facts = graph.facts.owners()[is_kind], graph.facts.values[is_kind]
        if intent.period:
            is_asked = corpus.written_in(*intent.period)[rows]
        else:
            is_asked = facts[:, Field.LAST_DAY] > intent.today.toordinal()
        if subject:
            things = np.concatenate([NO_ROWS, *(name.things for name in owners)])
            is_asked &= (facts[:, Field.NODE] != NO_NODE) & np.isin(graph.thing[facts[:, Field.NODE]], things)
        is_asked &= allowed[rows]
        return cls(rows[is_asked], facts[is_asked]) if is_asked.any() else None

    def passages(self, corpus: Corpus, count: int) -> Ints:
        """The newest."""
        return best_rows((np.bincount(self.rows, minlength=len(corpus)) > 0) * (corpus.days + 1.0), count)

    def line_scores(self, lines: CandidateLines) -> Floats:
        """The lines that state them, the newest first. The others have 0."""
        starts, ends = lines.table[:, [Column.BODY]], lines.table[:, [Column.END]]
        rows, facts = (each[np.isin(self.rows, lines.rows)] for each in (self.rows, self.facts))
        touches = (lines.rows[:, None] == rows) & (facts[:, Field.START] < ends) & (facts[:, Field.END] > starts)
        scores: Floats = touches.any(axis=1) * OLDER_DISCOUNT ** np.unique(-lines.days, return_inverse=True)[1]
        return scores


def _kind(intent: Intent) -> Fact | None:
    if not intent.may_want_a_list:
        return None
    if intent.wants_task or intent.wants_decision:
        return Fact.TASK if intent.wants_task else Fact.DECISION
    return Fact.ATTENDANCE if intent.wants_attendance and intent.period else None
