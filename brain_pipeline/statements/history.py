"""Follows decisions and tasks through time: which repeat an earlier one, and what ends them.

Statements are taken in the order of their days, and each is compared with a bounded number of earlier ones. So the
result does not depend on the order in which notes arrived, and the work grows in step with their number.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from brain_pipeline.claims import Claim, Verdict
from brain_pipeline.claims.commitments import Commitment, Judge, compare_commitments, telling_terms
from brain_pipeline.statements import cues
from brain_pipeline.statements.corrections import REOPENED, Corrections
from brain_pipeline.statements.statement import Statement

THREADS_PER_TERM = 40
"""Only so many of the latest threads that have a word are found by it."""
THREADS_COMPARED = 12


@dataclass(eq=False)
class Thread:
    """One task or decision, with each place that states it."""

    commitment: Commitment
    """That of its latest statement."""
    statements: list[Statement] = field(default_factory=list)

    @property
    def latest(self) -> Statement:
        return self.statements[-1]


class History:
    def __init__(self, corrections: Corrections, judge: Judge, language: str) -> None:
        self._corrections, self._judge, self._language = corrections, judge, language
        self._by_term: dict[str, deque[Thread]] = defaultdict(lambda: deque(maxlen=THREADS_PER_TERM))

    def follow(self, statements: Iterable[Statement], content_hashes: Mapping[str, str]) -> None:
        """Set each one's thread and status. They come in reading order, and a ticked or cancelled task has its own."""
        for statement in sorted(statements, key=lambda each: each.stated_on or date.min):
            if self._by_term or not statement.is_report:
                self._take(statement, self._commitment(statement, content_hashes[statement.chunk_id]))

    def _commitment(self, statement: Statement, content_hash: str) -> Commitment:
        """A bare "No objections", "I'll do it" or "Done" speaks of what the sentence before says."""
        text = cues.SPOKEN.sub("", statement.quote, count=1).strip() if statement.speaker_id else statement.quote
        about = text.replace(statement.owner_name or "\0", " ")
        if cues.ASSENT.search(text) or len(telling_terms(about, self._language)) < 2:
            about = cues.SPOKEN.sub("", statement.context or statement.heading or text, count=1)
            text = text if statement.is_report else about
        return Commitment.of(
            Claim(text, statement.stated_on, content_hash),
            statement.kind,
            about,
            statement.heading or "",
            statement.owner_id or statement.owner_name,
            self._language,
        )

    def _take(self, statement: Statement, commitment: Commitment) -> None:
        """A task that is stated anew after it was done is another task. One that stays ticked is the same."""
        outcome, same = statement.status, None
        for thread in self._near(commitment):
            if (thread.latest.closed_by and not outcome) or not _may_follow(thread.latest, statement):
                continue
            verdict = compare_commitments(thread.commitment, commitment, self._judge, self._language)
            if verdict is Verdict.SAME:
                same = same or thread
            elif verdict is Verdict.CHANGE and not thread.latest.closed_by and _precedes(thread.latest, statement):
                self._close(thread, statement.kind if thread.latest.kind == "task" else "superseded", statement)
        if not statement.is_report:
            thread = self._join(statement, commitment, same)
            if outcome and not statement.closed_by:
                self._close(thread, outcome, statement)

    def _near(self, commitment: Commitment) -> list[Thread]:
        """The threads that share most words with it, and of those the latest."""
        shared = Counter(thread for term in commitment.terms for thread in reversed(self._by_term.get(term, ())))
        return [thread for thread, _ in shared.most_common(THREADS_COMPARED)]

    def _join(self, statement: Statement, commitment: Commitment, thread: Thread | None) -> Thread:
        statement.reopen()
        if thread:
            _inherit(statement, thread.latest)
        else:
            thread, statement.thread_id = Thread(commitment), statement.statement_id
        thread.commitment = commitment
        thread.statements.append(statement)
        for term in commitment.terms:
            if thread in (threads := self._by_term[term]):
                threads.remove(thread)
            threads.append(thread)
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


def _may_follow(earlier: Statement, later: Statement) -> bool:
    """A box that is ticked in one undated list says nothing of the same box in another."""
    return bool(earlier.stated_on and later.stated_on) or _precedes(earlier, later)


def _inherit(statement: Statement, earlier: Statement) -> None:
    for name in ("thread_id", "status", "closed_by", "closed_on", "closed_source_id", "closed_quote"):
        setattr(statement, name, getattr(earlier, name))
    statement.due_on = statement.due_on or earlier.due_on
    if not statement.owner_name:
        statement.owner_id, statement.owner_name = earlier.owner_id, earlier.owner_name
