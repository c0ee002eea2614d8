"""`Brain`'s methods for memories, gated knowledge, the diary and recall. They read the journal, and need no compile."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from brain_pipeline.api.base import BrainBase
from brain_pipeline.memory import intake, listings, store
from brain_pipeline.memory.listings import Filter
from brain_pipeline.memory.session import reading, writing
from brain_pipeline.memory.validation import as_list, checked, choices
from brain_pipeline.schema.memories import (
    DiaryDay,
    Forgotten,
    Hit,
    Kind,
    Memory,
    MemoryCounts,
    MemoryDetail,
    Outcome,
    Page,
    Recalled,
    Remembered,
    Severity,
    State,
    Statement,
    Verdict,
)

Some = str | Iterable[str]
"""One value, or several of which any may match. None of them means all."""

AGENT_CONFIDENCE = 0.5


class MemoriesApi(BrainBase):
    def remember(
        self,
        text: str,
        *,
        kind: Kind | None = None,
        tags: Some = (),
        entities: Some = (),
        confidence: float | None = None,
        valid_at: date | None = None,
        source_ref: str | None = None,
        updates: str | None = None,
        by_agent: bool = False,
        severity: Severity | None = None,
        triggers: Some = (),
        activities: Some = (),
    ) -> Remembered:
        """Keep a text, as a fact unless `kind` says otherwise. Search finds it at once.

        It supersedes the memory that has its `source_ref`, or whose id is `updates`. With `by_agent` it is only a
        draft, and as an update it needs more confidence than is stored.
        """
        given = {"kind": kind, "source_ref": source_ref, "severity": severity}
        lists = {"tags": tags, "entities": entities, "triggers": triggers, "activities": activities}
        with writing(self._folder()) as session:
            values: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
            values |= {name: listed for name, value in lists.items() if (listed := as_list(value))}
            values |= {
                "text": text,
                "confidence": (AGENT_CONFIDENCE if by_agent else 1.0) if confidence is None else confidence,
                "valid_at": session.moment(valid_at) if valid_at else session.now,
                "source": "agent" if by_agent else "person",
                "by_agent": by_agent,
            }
            if updates:
                values = intake.as_update(session, updates, values)
            return intake.retain(session, checked(Statement, values))

    def memories(
        self,
        *,
        states: Some = "active",
        kinds: Some = (),
        tags: Some = (),
        sources: Some = (),
        since: date | None = None,
        until: date | None = None,
        by_agent: bool | None = None,
        limit: int = 50,
        offset: int = 0,
    ) -> Page[Memory]:
        """The latest first, by valid time. `since` and `until` are times, or days in the brain's zone."""
        with reading(self._folder()) as session:
            return listings.list_memories(
                session, _filter(states, kinds, tags, sources, since, until, by_agent), limit, offset
            )

    def candidates(self, *, kinds: Some = (), tags: Some = (), limit: int = 50, offset: int = 0) -> Page[Memory]:
        """What waits to be promoted or rejected: learning's close calls, and all that agents proposed."""
        return self.memories(states=store.WAITING, kinds=kinds, tags=tags, limit=limit, offset=offset)

    def rules(self) -> list[Memory]:
        """Every active rule, the most severe first, and then the most confident."""
        with reading(self._folder()) as session:
            return listings.list_rules(session)

    def memory(self, memory_id: str) -> MemoryDetail:
        """One memory in any state, with the events that it came from and its revisions."""
        with reading(self._folder()) as session:
            return listings.describe(session, memory_id)

    def memory_counts(self) -> MemoryCounts:
        with reading(self._folder()) as session:
            return listings.count_memories(session)

    def search_memories(
        self,
        query: str,
        *,
        states: Some = "active",
        kinds: Some = (),
        tags: Some = (),
        sources: Some = (),
        since: date | None = None,
        until: date | None = None,
        by_agent: bool | None = None,
        limit: int = 20,
        offset: int = 0,
    ) -> Page[Hit]:
        """The memories that share words with the query, the best match first."""
        from brain_pipeline.memory.recall import search

        with reading(self._folder()) as session:
            return search(session, query, _filter(states, kinds, tags, sources, since, until, by_agent), limit, offset)

    def recall(
        self,
        prompt: str,
        *,
        limit: int = 8,
        budget: int = 1000,
        kinds: Some = (),
        tags: Some = (),
        sources: Some = (),
        since: date | None = None,
        until: date | None = None,
        exclude: Some = (),
    ) -> Recalled:
        """What a chat prompt should carry: at most `limit` items in `budget` tokens, without the ids in `exclude`."""
        from brain_pipeline.memory.recall import recall

        wanted = _filter("active", kinds, tags, sources, since, until, None)
        with reading(self._folder()) as session:
            return recall(session, prompt, wanted, as_list(exclude), limit, budget)

    def promote_memory(self, memory_id: str, *, reason: str = "") -> Memory:
        """Make a candidate active, even a rejected one, or bring back an archived or reversed memory."""
        with writing(self._folder()) as session:
            return store.reconsider(session, store.get(session, memory_id), reason or "A person promoted it.")

    def reject_memory(self, memory_id: str, *, reason: str = "") -> Memory:
        """Refuse a candidate. Only `promote_memory` brings it back."""
        return self.review_memory(memory_id, "rejected", note=reason or "A person rejected it.")

    def archive_memory(self, memory_id: str, *, reason: str = "") -> Memory:
        """Take a memory out of search and the graph, and keep it."""
        with writing(self._folder()) as session:
            return store.move(session, store.get(session, memory_id), "archived", reason or "A person archived it.")

    def review_memory(self, memory_id: str, verdict: Verdict, *, note: str = "") -> Memory:
        """Take one step of draft, reviewed, accepted; or reject."""
        choices("verdict", verdict, Verdict)
        with writing(self._folder()) as session:
            return intake.review(session, memory_id, verdict, note)

    def record_outcome(self, memory_id: str, outcome: Outcome, *, note: str = "") -> Memory:
        """Say what came of using a memory, which moves its confidence."""
        choices("outcome", outcome, Outcome)
        with writing(self._folder()) as session:
            return intake.record_outcome(session, memory_id, outcome, note)

    def forget_memory(self, memory_id: str, *, dry_run: bool = False) -> Forgotten:
        """Erase a memory with its earlier versions and its events' words. The next `gc` clears the other stores.

        A dry run erases nothing, and returns those memories and events.
        """
        from brain_pipeline.memory.erasure import forget, preview

        if dry_run:
            with reading(self._folder()) as session:
                return preview(session, memory_id)
        with writing(self._folder()) as session:
            return forget(session, memory_id)

    def diary(self, day: date | None = None) -> DiaryDay:
        """A day's entries; by default today's, in the brain's time zone."""
        from brain_pipeline.memory.diary import read_diary

        with reading(self._folder()) as session:
            return read_diary(session, day or session.today)

    def add_to_diary(
        self, text: str, *, day: date | None = None, tags: Some = (), by_agent: bool = False
    ) -> Remembered:
        from brain_pipeline.memory.diary import time_in

        with reading(self._folder()) as session:
            valid_at = time_in(session, day or session.today)
        return self.remember(text, kind="diary", tags=tags, valid_at=valid_at, by_agent=by_agent)


def _filter(
    states: Some, kinds: Some, tags: Some, sources: Some, since: date | None, until: date | None, by_agent: bool | None
) -> Filter:
    from_sources = choices("source", sources, listings.MemorySource)
    return Filter(
        choices("state", states, State),
        choices("kind", kinds, Kind),
        as_list(tags),
        from_sources,
        since,
        until,
        by_agent,
    )
