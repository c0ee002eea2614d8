"""What people said of a decision or a task. An entry names it by its words, so it outlives edits and rebuilds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from functools import lru_cache

from brain_pipeline.core.hashing import digest
from brain_pipeline.core.terms import words
from brain_pipeline.journal.store import Journal
from brain_pipeline.schema.statements import STATUSES
from brain_pipeline.statements.statement import BY_A_PERSON, Statement

JOURNAL_KIND = "statement"
REOPENED, REJECTED, REASSIGNED = "reopened", "rejected", "reassigned"
FEWEST_WORDS_TO_NAME_IT = 8


@dataclass(frozen=True)
class Correction:
    change: str
    """The status that closes it, or else `reopened`, `rejected` or `reassigned`."""
    day: str
    """It says nothing of what is stated after this day, unless it rejects or reassigns."""
    statement_id: str
    """As it was then; only for taking a rejection back."""
    kind: str
    quote: str
    heading: str | None = None
    context: str | None = None
    """These two tell one "No objections" from another. None fits any."""
    owner_id: str | None = None
    owner_name: str | None = None

    @classmethod
    def of(cls, statement: Statement, change: str, day: date, owner: tuple[str, str] | None = None) -> "Correction":
        from brain_pipeline.statements.surroundings import means_little_alone  # Only a correction pays for the import.

        context = statement.context if means_little_alone(statement.quote) else None
        is_vague = context or len(words(statement.quote)) < FEWEST_WORDS_TO_NAME_IT
        around = (statement.heading if is_vague else None, context)
        said = (statement.statement_id, statement.kind, statement.quote)
        return cls(change, day.isoformat(), *said, *around, *(owner or (None, None)))

    @property
    def made_on(self) -> date:
        return date.fromisoformat(self.day)


def record(journal: Journal, corrections: Iterable[Correction]) -> int:
    """A later entry about the same words replaces an earlier one, but an owner and a status stand side by side."""
    entries = {
        digest(each.kind, words(each.quote), each.heading, each.context, each.change == REASSIGNED): asdict(each)
        for each in corrections
    }
    return journal.append(JOURNAL_KIND, entries.items())


class Corrections:
    def __init__(self, journal: Journal, *, upto: int | None = None, after: int = 0) -> None:
        entries = journal.latest(JOURNAL_KIND, upto=upto, after=after)
        self.all = [Correction(**entry.payload) for entry in entries if entry.payload]  # An empty one is an undo.
        self._by_words: dict[str, list[int]] = defaultdict(list)
        for number, each in enumerate(self.all):
            # Rejected words stay out even if another model takes them for the other kind.
            for kind in STATUSES if each.change == REJECTED else [each.kind]:
                self._by_words[_key(kind, each.quote)].append(number)

    def may_name(self, statement: Statement) -> bool:
        return _key(statement.kind, statement.quote) in self._by_words

    def of(self, statements: Iterable[Statement]) -> list[Correction]:
        """Those that name any of the statements, the oldest first."""
        numbers = {
            number
            for each in (statements if self.all else ())
            for number in self._by_words.get(_key(each.kind, each.quote), ())
            if _fits(self.all[number].heading, each.heading) and _fits(self.all[number].context, each.context)
        }
        return [self.all[number] for number in sorted(numbers)]

    def last_word(self, statements: Iterable[Statement]) -> Correction | None:
        """The latest that says whether they hold."""
        return next((each for each in reversed(self.of(statements)) if each.change != REASSIGNED), None)

    def rejects(self, statement: Statement) -> bool:
        return bool(self.all and (last := self.last_word([statement])) and last.change == REJECTED)

    def apply(self, statements: Sequence[Statement], node_now: Callable[[str], str | None]) -> list[Statement]:
        """Correct statements that have their threads and statuses. Doing so twice changes nothing.

        `node_now` gives the id that a node has after any merges, or None if it is gone.
        """
        kept = [each for each in statements if not self.rejects(each)]
        threads = defaultdict(list)
        for each in kept if self.all else ():
            threads[each.thread_id].append(each)
        for thread in threads.values():
            for correction in self.of(thread):
                if correction.owner_id:
                    for each in thread:
                        each.owner_id, each.owner_name = node_now(correction.owner_id), correction.owner_name
            if last := self.last_word(thread):
                _set_status(thread, last)
        return kept


def _set_status(thread: Sequence[Statement], correction: Correction) -> None:
    day = correction.made_on
    for each in thread:
        if (each.stated_on or day) > day or (correction.change == REOPENED and (each.closed_on or day) > day):
            continue
        each.reopen()
        if correction.change != REOPENED:
            each.status, each.closed_by, each.closed_on = correction.change, BY_A_PERSON, day


@lru_cache(maxsize=1 << 16)
def _key(kind: str, quote: str) -> str:
    return " ".join([kind, *words(quote)])


def _fits(recorded: str | None, now: str | None) -> bool:
    return recorded is None or words(recorded) == words(now or "")
