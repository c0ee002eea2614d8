"""Follows decisions and tasks through time: which repeat an earlier one, and what ends them.

Statements are taken in the order of their days, and each is compared with a bounded number of earlier ones. So the
result does not depend on the order in which notes arrived, and the work grows in step with their number.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date

from brain_pipeline.statements.corrections import REOPENED, Corrections
from brain_pipeline.statements.matching import Gist, finishes, repeats, replaces
from brain_pipeline.statements.statement import Statement

THREADS_PER_TERM = 40
"""Only so many of the latest threads that have a word are found by it."""
THREADS_COMPARED = 12


@dataclass(eq=False)
class Thread:
    """One task or decision, with each place that states it."""

    gist: Gist
    """That of its latest statement."""
    statements: list[Statement] = field(default_factory=list)

    @property
    def latest(self) -> Statement:
        return self.statements[-1]


class History:
    def __init__(self, corrections: Corrections, language: str) -> None:
        self._corrections, self._language = corrections, language
        self._by_term: dict[str, deque[Thread]] = defaultdict(lambda: deque(maxlen=THREADS_PER_TERM))

    def follow(self, statements: Iterable[Statement]) -> None:
        """Set each one's thread and status. They come in reading order, and a ticked task is `done` already."""
        for statement in sorted(statements, key=lambda each: each.stated_on or date.min):
            if self._by_term or not statement.is_report:
                self._take(Gist.of(statement, self._language))

    def _take(self, gist: Gist) -> None:
        statement, near = gist.statement, list(self._near(gist))
        own = None if statement.is_report else self._join(gist, near)
        for thread in near:
            if thread is own or thread.latest.closed_by or not _precedes(thread.latest, statement):
                continue
            if thread.latest.kind == "task":
                if (statement.is_report or statement.status == "done") and finishes(thread.gist, gist, self._language):
                    self._close(thread, "dropped" if statement.kind == "dropped" else "done", statement)
            elif statement.kind in ("decision", "dropped") and replaces(thread.gist, gist):
                self._close(thread, "superseded", statement)

    def _near(self, gist: Gist) -> Iterator[Thread]:
        """The threads that share most words with it, and of those the latest."""
        shared = Counter(thread for term in gist.terms for thread in reversed(self._by_term.get(term, ())))
        return (thread for thread, _ in shared.most_common(THREADS_COMPARED))

    def _join(self, gist: Gist, near: list[Thread]) -> Thread:
        """A task that is stated anew after it was done is another task. One that stays ticked is the same."""
        statement, is_ticked = gist.statement, gist.statement.status == "done"
        alike = (
            each for each in near if each.latest.kind == statement.kind and (is_ticked or not each.latest.closed_by)
        )
        thread = next(
            (each for each in alike if _may_repeat(each.latest, statement) and repeats(each.gist, gist)), None
        )
        statement.reopen()
        if thread:
            _inherit(statement, thread.latest)
        else:
            thread, statement.thread_id = Thread(gist), statement.statement_id
        thread.gist = gist
        thread.statements.append(statement)
        for term in gist.terms:
            if thread in (threads := self._by_term[term]):
                threads.remove(thread)
            threads.append(thread)
        if is_ticked and not statement.closed_by:
            self._close(thread, "done", statement)
        return thread

    def _close(self, thread: Thread, status: str, by: Statement) -> None:
        last = self._corrections.last_word(thread.statements)
        if not (last and last.change == REOPENED and (by.stated_on or date.min) <= last.made_on):
            for statement in thread.statements:
                statement.close(status, by)


def _precedes(earlier: Statement, later: Statement) -> bool:
    """Within a day, and without days, only one source's own order is known."""
    if earlier.stated_on and later.stated_on and earlier.stated_on < later.stated_on:
        return True
    return earlier.source_id == later.source_id and earlier.stated_on == later.stated_on


def _may_repeat(earlier: Statement, later: Statement) -> bool:
    """A box that is ticked in one undated list says nothing of the same box in another."""
    return bool(earlier.stated_on and later.stated_on) or _precedes(earlier, later)


def _inherit(statement: Statement, earlier: Statement) -> None:
    for name in ("thread_id", "status", "closed_by", "closed_on", "closed_source_id", "closed_quote"):
        setattr(statement, name, getattr(earlier, name))
    statement.due_on = statement.due_on or earlier.due_on
    if not statement.owner_name:
        statement.owner_id, statement.owner_name = earlier.owner_id, earlier.owner_name
