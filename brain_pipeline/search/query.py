"""Answers one question: runs the search, builds the result and, if there is an LLM, adds its answer."""

from dataclasses import dataclass

from brain_pipeline.models.llm import Llm
from brain_pipeline.schema.search import Mode, QueryResult
from brain_pipeline.search.answers import write_answer
from brain_pipeline.search.engine import Request, search
from brain_pipeline.search.live import View
from brain_pipeline.search.results import UNLIMITED, detail_for, present

ANSWER_SHARE = 0.25
"""The part of a budget that is kept free for the LLM's answer."""


@dataclass(frozen=True)
class QueryRunner:
    view: View
    request: Request
    budget: int | None
    explain: bool
    llm: Llm | None

    def ask(self, question: str) -> QueryResult:
        corpus, head, budget = self.view.corpus, self.view.compiled.head, self.budget
        ranking = search(question, corpus, self.request)
        for_passages = budget - int(budget * ANSWER_SHARE) if budget and self.llm else budget
        result = present(ranking, detail_for(budget), for_passages, self.request.k, explain=self.explain)
        result.snapshot, result.warnings = head.id if head else None, list(self.view.warnings)
        if head is None:
            result.warnings.append("this brain has not been compiled yet, so only its memories were searched.")
        if self.request.mode is Mode.WIKI and result.strategy != "wiki":
            result.warnings.append("the question names nothing in the graph, so all passages were searched.")
        if self.llm and result.citations:
            cited = map(corpus.locate, ranking.cited)
            text_keys = [segment.text_keys[row] for segment, row in cited]
            write_answer(result, self.llm, text_keys, (budget or UNLIMITED) - result.tokens, self.request.today)
        return result
