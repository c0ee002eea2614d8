"""Follows decisions and tasks through time: which repeat an earlier one, and what ends them.

Statements are taken in the order of their days, and each is compared with a bounded number of earlier ones. So the
result does not depend on the order in which notes arrived, and the work grows in step with their number.
"""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from itertools import chain
from operator import itemgetter

import regex

from brain_pipeline.claims import Claim, Verdict, outcomes
from brain_pipeline.claims.commitment import Commitment, telling_terms
from brain_pipeline.statements import cues, votes
from brain_pipeline.statements.corrections import REOPENED, Corrections
from brain_pipeline.statements.memo import Verdicts
from brain_pipeline.statements.statement import Statement

THREADS_PER_TERM = 40
"""Only so many of the latest threads that have a word are found by it."""
THREADS_COMPARED = 8
RUNNER_UP = 0.05
"""A report ends the task that it fits best, and those that it fits within so much of that."""

_OF_ANY_MATTER = outcomes.phrases(
    r"^(?:\S+ ){0,4}(?:action(?:s|able)?|follow[- ]?ups?|matters arising)(?! on| with| to)(?: \S+){0,4}\W*$"
    r"|^\W*(?:announcements|reminders|status|(?:\S+ ){0,3}(?:updates|other business))\W*$"
)
_HANDLE = regex.compile(r"@?\p{Ll}[\w.-]*: ")
_OTHER_CELLS = regex.compile(r"(?:^| \| )(?:owner|assignee|assigned to|who|status|state|due(?: date)?): [^|]*", regex.I)


@dataclass(eq=False)
class Thread:
    """One task or decision, with each place that states it."""

    number: int
    commitment: Commitment
    """That of its latest statement."""
    statements: list[Statement] = field(default_factory=list)

    @property
    def latest(self) -> Statement:
        return self.statements[-1]


class History:
    def __init__(self, corrections: Corrections, verdicts: Verdicts) -> None:
        self._corrections, self._verdicts = corrections, verdicts
        self._threads: list[Thread] = []
        self._by_term: dict[str, deque[Thread]] = defaultdict(lambda: deque(maxlen=THREADS_PER_TERM))

    def follow(self) -> list[Statement]:
        """The decisions and tasks, each with its thread and status. A ticked or cancelled task has its own already."""
        statements = [each for each in self._verdicts.statements if not self._corrections.rejects(each)]
        for statement in statements:
            if self._by_term or not statement.is_report:
                self._take(statement, self._verdicts.statements[statement])
        return [each for each in statements if not each.is_report]

    def _take(self, statement: Statement, commitment: Commitment) -> None:
        """A task that is stated anew after it was done is another task. One that stays ticked is the same."""
        outcome, found = statement.status, defaultdict[Verdict, dict[Thread, float]](dict)
        near = partial(self._near, statement, commitment)
        for number, (verdict, confidence) in self._verdicts.on(statement, near):
            found[verdict][self._threads[number]] = confidence
        ended, same = found[Verdict.CHANGE], found[Verdict.SAME]
        if outcome and not statement.is_report:  # A meeting may state a task twice, and a review ticks it once.
            ended |= same
        for thread, confidence in ended.items():
            is_best = confidence >= max(ended.values()) - RUNNER_UP
            if is_best and not thread.latest.closed_by and _precedes(thread.latest, statement):
                self._close(thread, _status_after(thread, statement, outcome), statement)
        if not statement.is_report:
            thread = self._join(statement, commitment, max(same, key=same.__getitem__, default=None))
            if outcome and not statement.closed_by:
                self._close(thread, outcome, statement)

    def _near(self, statement: Statement, commitment: Commitment) -> dict[int, Commitment]:
        """The threads that share most words with it, and of those the latest, by number."""
        shared = Counter(chain.from_iterable([reversed(self._by_term.get(key, ())) for key in commitment.keys]))
        meets_closed = statement.status or statement.is_report  # Told twice, it must not end the next best as well.
        return {
            thread.number: thread.commitment
            for thread, count in sorted(shared.items(), key=itemgetter(1), reverse=True)[:THREADS_COMPARED]
            if (
                count > 1
                or min(len(thread.commitment.keys), len(commitment.keys)) <= 2
                or commitment.kind == "decision"
            )
            and (meets_closed or not thread.latest.closed_by)
            and _may_follow(thread.latest, statement)
        }

    def _join(self, statement: Statement, commitment: Commitment, thread: Thread | None) -> Thread:
        statement.reopen()
        if thread:
            _inherit(statement, thread.latest)
        else:
            thread, statement.thread_id = Thread(len(self._threads), commitment), statement.statement_id
            self._threads.append(thread)
        thread.commitment = commitment
        thread.statements.append(statement)
        for term in commitment.keys:
            if thread in (threads := self._by_term[term]):
                threads.remove(thread)
            threads.append(thread)
        return thread

    def _close(self, thread: Thread, status: str, by: Statement) -> None:
        last = self._corrections.last_word(thread.statements)
        if not (last and last.change == REOPENED and (by.stated_on or date.min) <= last.made_on):
            for statement in thread.statements:
                statement.close(status, by)


def commitment_of(statement: Statement, content_hash: str, language: str) -> Commitment:
    text, heading, above = _OTHER_CELLS.sub("", statement.quote), statement.heading or "", statement.context or ""
    heading = "" if _OF_ANY_MATTER.search(heading) else heading
    label = (cues.SPOKEN.match(text) if statement.speaker_id else None) or _HANDLE.match(text)
    text, above = text[label.end() :] if label else text, _without_speaker(above)
    people = (label[0] if label else None, statement.speaker_id)
    if statement.kind == "task":
        people = (statement.owner_name, statement.owner_id)
    elif statement.kind == "decision":  # A bare "No objections" or "Approved" speaks of what stands before it.
        if cues.ASSENT.search(text) or votes.is_bare(text):
            text = above or heading or text
        elif len(telling_terms(text, language)) < 2:
            text = f"{above or heading} {text}"
    claim = Claim(text, statement.stated_on, content_hash)
    return Commitment(claim, statement.kind, language, heading, above, (*filter(None, people),), bool(statement.status))


def _without_speaker(text: str) -> str:
    return text[label.end() :] if (label := cues.SPOKEN.match(text) or _HANDLE.match(text)) else text


def _status_after(thread: Thread, by: Statement, outcome: str) -> str:
    """To have "dropped the old API" is to have done the task of dropping it."""
    if thread.latest.kind == "decision":
        return "superseded"
    is_dropped = "dropped" in (by.kind, outcome) and (
        outcome or not outcomes.ENDS_SOMETHING.search(thread.latest.quote)
    )
    return "dropped" if is_dropped else "done"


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
