"""`Brain.decisions`, `tasks` and `brief`, and the methods that correct a decision or a task."""

from dataclasses import replace
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Literal
from zoneinfo import ZoneInfo

from brain_pipeline.api.base import BrainBase
from brain_pipeline.api.per_snapshot import PerSnapshot
from brain_pipeline.core.errors import NotFoundError, UsageError
from brain_pipeline.core.terms import words
from brain_pipeline.journal.store import Journal
from brain_pipeline.memory.session import check_page
from brain_pipeline.schema.memories import Page
from brain_pipeline.schema.statements import BY_DUE_DAY, STATUSES, Brief, Kind, StatementCorrection, StatementItem
from brain_pipeline.schema.traversal import Entity, UnknownEntity
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.statements.corrections import REASSIGNED, REJECTED, REOPENED, Correction, Corrections, record

if TYPE_CHECKING:
    from brain_pipeline.statements.listing import StatementReader, Subject, Test, Thread

Day = date | str | None
DEFAULT_LIMIT = 100
FEWEST_ID_CHARS = 6


class StatementsApi(BrainBase):
    """`about` and `owner` are a node's id or name. If no node has that name, the words themselves are sought.

    These methods show a correction at once. The table `statements` has it after the next compile.
    """

    def decisions(
        self,
        *,
        about: str | None = None,
        owner: str | None = None,
        status: str = "standing",
        since: Day = None,
        until: Day = None,
        as_of: Day = None,
        limit: int = DEFAULT_LIMIT,
        offset: int = 0,
    ) -> Page[StatementItem]:
        """What was decided, the newest first. `owner` is here who stated it. The status `all` gives every one."""
        return self._list("decision", about, owner, status, *_period(since, until), parse_day(as_of), limit, offset)

    def tasks(
        self,
        *,
        about: str | None = None,
        owner: str | None = None,
        status: str = "open",
        since: Day = None,
        until: Day = None,
        as_of: Day = None,
        limit: int = DEFAULT_LIMIT,
        offset: int = 0,
    ) -> Page[StatementItem]:
        """Who is to do what, the newest first. A task that is carried over is listed once, in its latest words."""
        return self._list("task", about, owner, status, *_period(since, until), parse_day(as_of), limit, offset)

    def statements(
        self,
        kind: Kind | None = None,
        *,
        about: str | None = None,
        owner: str | None = None,
        status: str | None = None,
        since: Day = None,
        until: Day = None,
        as_of: Day = None,
        limit: int = DEFAULT_LIMIT,
        offset: int = 0,
    ) -> Page[StatementItem]:
        """Decisions, tasks or both; by default those that hold.

        Two more statuses choose among open tasks: `overdue`, and `due`, which gives the soonest first.
        """
        if kind not in (None, *STATUSES):
            raise UsageError(f"a statement cannot have the kind {kind!r}. Allowed: {', '.join(STATUSES)}.")
        return self._list(kind, about, owner, status, *_period(since, until), parse_day(as_of), limit, offset)

    def brief(self, *, since: Day = None, until: Day = None, about: str | None = None) -> Brief:
        """What was decided, opened, done, overdue and changed; by default, from 30 days before the latest note."""
        from brain_pipeline.statements.agendas import agendas
        from brain_pipeline.statements.brief import brief, default_since

        snapshot, (first, last) = self._snapshot(), _period(since, until)
        reader = self._statement_reader(snapshot)
        last = last or max(reader.today, first or date.min)
        subject = None if about is None else _about(snapshot, reader, about)
        told = brief(reader, first or default_since(reader, last), last, subject)
        told.discussed = [] if subject else agendas(reader, told, snapshot.brain.config.brain.language)
        return told

    def close_statement(self, statement_id: str, *, dropped: bool = False) -> StatementCorrection:
        """Record that a task is done, or `dropped`; or that a decision no longer stands."""
        reader = self._statement_reader(self._snapshot())
        thread = _thread(reader, statement_id)
        status = "superseded" if thread[0].kind == "decision" else "dropped" if dropped else "done"
        seq = self._record(reader, thread, status)
        return _reply(seq, thread[-1].statement_id, "dropped" if dropped else "closed", thread[-1].quote)

    def reopen_statement(self, statement_id: str) -> StatementCorrection:
        """Record that it still holds, whatever has closed it so far. This also takes a rejection back."""
        reader, journal = self._statement_reader(self._snapshot()), Journal(self._folder().journal)
        rejected = [each for each in Corrections(journal).all if each.change == REJECTED]
        if named := [each for each in rejected if _is_named(each.statement_id, statement_id)]:
            seq = record(journal, [replace(each, change=REOPENED, day=date.min.isoformat()) for each in named])
            return _reply(seq, named[0].statement_id, "reopened", named[-1].quote)
        seq = self._record(reader, thread := _thread(reader, statement_id), REOPENED)
        return _reply(seq, thread[-1].statement_id, "reopened", thread[-1].quote)

    def reassign_statement(self, statement_id: str, owner: str) -> StatementCorrection:
        """Record who is to do a task."""
        snapshot = self._snapshot()
        thread, person = _thread(reader := self._statement_reader(snapshot), statement_id), _entity(snapshot, owner)
        if thread[0].kind != "task":
            raise UsageError(f"{statement_id} is a decision, and only a task has an owner.")
        seq = self._record(reader, thread, REASSIGNED, (person.id, person.name))
        return _reply(seq, thread[-1].statement_id, "reassigned", thread[-1].quote, f" to {person.name}")

    def reject_statement(self, statement_id: str) -> StatementCorrection:
        """Record that these words are no decision or task, wherever they stand."""
        reader = self._statement_reader(self._snapshot())
        seq = self._record(reader, thread := _thread(reader, statement_id), REJECTED)
        return _reply(seq, thread[-1].statement_id, "rejected", thread[-1].quote)

    def _list(
        self,
        kind: Kind | None,
        about: str | None,
        owner: str | None,
        status: str | None,
        since: date | None,
        until: date | None,
        as_of: date | None,
        limit: int,
        offset: int,
    ) -> Page[StatementItem]:
        from brain_pipeline.statements.listing import is_within

        check_page(limit, offset)
        kinds = [kind] if kind else list(STATUSES)
        allowed = [
            *(name for each in kinds for name in STATUSES[each]),
            *(BY_DUE_DAY if "task" in kinds else ()),
            "all",
        ]
        if status is not None and status not in allowed:
            raise UsageError(
                f"a {kind or 'statement'} cannot have the status {status!r}. Allowed: {', '.join(allowed)}."
            )
        reader = self._statement_reader(snapshot := self._snapshot())
        threads = [thread for thread in reversed(reader.threads(as_of)) if thread[0].kind in kinds]
        threads = reader.having_status(threads, status, as_of)
        if since or until:
            threads = [thread for thread in threads if any(is_within(each.stated_on, since, until) for each in thread)]
        if about is not None:
            is_about = _about(snapshot, reader, about).concerns
            threads = [thread for thread in threads if any(map(is_about, thread))]
        if owner is not None:
            is_owned = _owned_by(snapshot, reader, owner)
            threads = [thread for thread in threads if is_owned(thread[-1])]
        items = [reader.item(thread, as_of) for thread in threads[offset : offset + limit]]
        return Page(items=items, total=len(threads), limit=limit, offset=offset)

    def _record(
        self, reader: "StatementReader", thread: "Thread", change: str, owner: tuple[str, str] | None = None
    ) -> int:
        """All of a thread's wordings are recorded, so that the correction stays while any one of them does."""
        day = max(reader.today, thread[-1].stated_on or date.min, thread[-1].closed_on or date.min)
        made = (
            replace(Correction.of(each, change, day, owner), statement_id=thread[-1].statement_id) for each in thread
        )
        return record(Journal(self._folder().journal), made)

    def _statement_reader(self, snapshot: Snapshot) -> "StatementReader":
        from brain_pipeline.statements.listing import StatementReader

        today = datetime.now(ZoneInfo(snapshot.brain.config.brain.timezone)).date()
        if self._keeps_tables:
            compiled = self._kept_reader.of(
                self, lambda each: StatementReader(each.tables, today), (today, snapshot.forgotten)
            )
        else:
            compiled = StatementReader(snapshot.tables, today)
        return compiled.corrected(Corrections(Journal(snapshot.brain.journal), after=snapshot.manifest.journal_seq))

    @cached_property
    def _kept_reader(self) -> PerSnapshot:
        return PerSnapshot()


def _entity(snapshot: Snapshot, name: str) -> Entity:
    from brain_pipeline.graph.entities import NodeDirectory

    return NodeDirectory(snapshot.tables["nodes"]).find(name, snapshot.domain)[0]


def _about(snapshot: Snapshot, reader: "StatementReader", about: str) -> "Subject":
    from brain_pipeline.statements.listing import Subject, about_words

    language = snapshot.brain.config.brain.language
    try:
        entity = _entity(snapshot, about)
    except UnknownEntity:
        if not any(map(test := about_words(about, language), reader.statements)):
            raise
        return Subject(about, None, test)
    return Subject(entity.name, entity.id, reader.about_node(entity.id, language))


def _owned_by(snapshot: Snapshot, reader: "StatementReader", owner: str) -> "Test":
    written = {each for each in reader.statements if each.owner_name and words(each.owner_name) == words(owner)}
    try:
        node_id = _entity(snapshot, owner).id
    except UnknownEntity:
        if written:
            return written.__contains__
        # A part of a name serves if only one owner or speaker has it.
        people = {person for each in reader.statements for person in (each.owner_id, each.speaker_id) if person}
        named = [each for each in people if set(words(owner)) <= set(words(reader.names.get(each, "")))]
        if len(named) != 1:
            raise
        node_id = named[0]
    return lambda each: each in written or node_id == (each.owner_id if each.kind == "task" else each.speaker_id)


def _is_named(statement_id: str, given: str) -> bool:
    return len(given) >= FEWEST_ID_CHARS and statement_id.startswith(given)


def _thread(reader: "StatementReader", given: str) -> "Thread":
    found = [thread for thread in reader.threads() if any(_is_named(each.statement_id, given) for each in thread)]
    if not found:
        raise NotFoundError(f"there is no decision or task {given}. `brain decisions` and `brain tasks` show the ids.")
    if len(found) > 1:
        raise UsageError(f"{len(found)} ids begin with {given}. Give the whole one, which --json shows.")
    return found[0]


def _reply(
    undo_id: int,
    statement_id: str,
    change: Literal["closed", "dropped", "reopened", "reassigned", "rejected"],
    quote: str,
    to: str = "",
) -> StatementCorrection:
    message = f"{change.capitalize()}{to}: {quote}"
    return StatementCorrection(statement_id=statement_id, change=change, message=message, undo_id=undo_id)


def parse_day(day: Day) -> date | None:
    try:
        return date.fromisoformat(day) if isinstance(day, str) else day.date() if isinstance(day, datetime) else day
    except ValueError:
        raise UsageError(f"{day!r} is no day. Write one such as 2026-03-02.") from None


def _period(since: Day, until: Day) -> tuple[date | None, date | None]:
    first, last = parse_day(since), parse_day(until)
    if first and last and first > last:
        raise UsageError(f"the period would end on {last}, before it begins on {first}. Swap the two days.")
    return first, last
