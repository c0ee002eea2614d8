"""`Brain.query` and the other methods that search."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar
from zoneinfo import ZoneInfo

from brain_pipeline.api.base import BrainBase
from brain_pipeline.core.errors import NotCompiledError, UsageError
from brain_pipeline.core.plurals import counted
from brain_pipeline.schema.search import Filters, Mode, QueryResult, Stage

if TYPE_CHECKING:
    from brain_pipeline.search.live import LiveCorpus

Choice = TypeVar("Choice", bound=StrEnum)
Several = str | Iterable[str]

DEFAULT_K = 8
LEAST_TOKENS_A_CITATION = 20


class SearchApi(BrainBase):
    def query(self, question: str, **options: Any) -> QueryResult:
        """Find the passages that answer a question. It takes the options of `query_all`.

        The index stays warm for as long as this object lives. Any number of threads may call it.
        """
        return self.query_all([question], **options)[0]

    def query_all(
        self,
        questions: Sequence[str],
        *,
        k: int | None = None,
        mode: str = "auto",
        budget: int | None = None,
        paths: Several = (),
        node_types: Several = (),
        tags: Several = (),
        kinds: Several = (),
        since: date | str | None = None,
        until: date | str | None = None,
        as_of: date | str | None = None,
        exclude: Several = (),
        without: Several = (),
        explain: bool = False,
        answer: bool = True,
        yes: bool = False,
    ) -> list[QueryResult]:
        """Ask several questions of one snapshot, under one cap on what the LLM may cost.

        `budget` is in tokens, for each result. `as_of` answers as if it were that day. `exclude` leaves out
        passages that hold a word or phrase. `without` names stages to switch off. With `answer` false no LLM is
        called, and `yes` accepts the estimate of one.
        """
        from brain_pipeline.models.llm import Llm
        from brain_pipeline.search.engine import Request
        from brain_pipeline.search.query import QueryRunner

        questions = _several(questions)
        if not all(question.strip() for question in questions):
            raise UsageError("the question is empty. Say what to look for.")
        for name, value in (("k", k), ("the budget", budget)):
            if value is not None and value < 1:
                raise UsageError(f"{name} is {value}. Give 1 or more.")
        chosen, stages = _choice(Mode, mode), frozenset(_choice(Stage, stage) for stage in _several(without))
        days = _day(since), _day(until), _day(as_of)
        filters = Filters(
            _several(paths), _several(node_types), _several(tags), _several(kinds), *days, _several(exclude)
        )
        view = self._live_corpus.view()
        if view.compiled.head is None and not view.corpus.outdated:
            raise NotCompiledError
        folder = view.compiled.brain
        request = Request(
            k=k or (max(DEFAULT_K, budget // LEAST_TOKENS_A_CITATION) if budget else DEFAULT_K),
            today=filters.as_of or datetime.now(ZoneInfo(folder.config.brain.timezone)).date(),
            mode=chosen,
            filters=filters,
            without=stages,
            min_similarity=folder.config.search.min_similarity,
        )
        llm = Llm(folder, yes=yes) if answer and folder.config.compiler.llm_model else None
        results = list(map(QueryRunner(view, request, budget, explain, llm).ask, questions))
        for result in results:
            if filters.as_of and (undated := sum(citation.stated_on is None for citation in result.citations)):
                result.warnings.append(
                    f"{counted(undated, 'passage')} without a day may tell of what came after {filters.as_of}. "
                    "A date in a file's name, or in a heading, gives its text a day."
                )
        return results

    def warm_search(self) -> None:
        """Load the index and a local embedder now, so that the next question does not wait for them."""
        self._live_corpus.view().corpus.warm()

    @cached_property
    def _live_corpus(self) -> "LiveCorpus":
        from brain_pipeline.search.live import LiveCorpus

        return LiveCorpus(self.path)


def _several(values: Several) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def _day(value: date | str | None) -> date | None:
    try:
        day = datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise UsageError(f"{value!r} is no day. Write it as 2026-03-02.") from None
    return day.date() if isinstance(day, datetime) else day


def _choice(kind: type[Choice], value: str) -> Choice:
    try:
        return kind(value)
    except ValueError:
        raise UsageError(f"there is no {kind.__name__.lower()} {value!r}. Choose from {', '.join(kind)}.") from None
