"""`Brain`'s methods for events, sync jobs, learning, tags and the timeline."""

from collections.abc import Iterable
from datetime import date

from brain_pipeline.api.base import BrainBase, run_job
from brain_pipeline.api.memories import Some
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.progress import Progress
from brain_pipeline.memory import events, listings, tags
from brain_pipeline.memory.session import reading, writing
from brain_pipeline.memory.sync.jobs import choose_jobs, last_results
from brain_pipeline.memory.validation import as_list, choices
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.report import learn_report
from brain_pipeline.schema.events import Event, EventsAdded, EventSource, StoredEvent, TimelineDay
from brain_pipeline.schema.memories import LearnReport, Page, Tag, TagLevel
from brain_pipeline.schema.sync import SyncReport


class EventsApi(BrainBase):
    def add_events(self, given: Iterable[events.Given]) -> EventsAdded:
        """Add `Event`s, dicts or lines of JSON. A bad one is reported by its number from 1, and the rest go in."""
        if isinstance(given, str | bytes | dict | Event):
            raise UsageError("add_events takes several events. Put a single one in a list.")
        return events.add_events(self._folder(), given)

    def events(
        self,
        *,
        sources: Some = (),
        tags: Some = (),
        since: date | None = None,
        until: date | None = None,
        limit: int = 50,
        offset: int = 0,
    ) -> Page[StoredEvent]:
        """The latest first."""
        chosen = choices("source", sources, EventSource)
        with reading(self._folder()) as session:
            return events.list_events(
                session, sources=chosen, tags=as_list(tags), since=since, until=until, limit=limit, offset=offset
            )

    def learn(self, *, yes: bool = False, progress: Progress | None = None) -> LearnReport:
        """Turn pending events into memories, and bring the diary, the tags and the rollups up to date."""
        from brain_pipeline.memory.backlog import has_work

        with self._writing(Options(yes=yes), progress) as runner:
            if has_work(runner.brain):
                run_job(runner, "learn")
            return learn_report(runner)

    def sync(self, jobs: Some = (), *, restart: bool = False, progress: Progress | None = None) -> SyncReport:
        """Run some sync jobs, or all, whatever their intervals. A job's failure is in its result, and stops no other.

        `restart` reads from the beginning, which adds nothing twice.
        """
        names = [job.name for job in choose_jobs(self._folder(), as_list(jobs))]
        if not names:
            return SyncReport(jobs=[])
        with self._writing(progress=progress) as runner:
            run_job(runner, "sync_brain", synced={"jobs": names, "restart": restart})
            return SyncReport(jobs=last_results(runner.brain, names))

    def timeline(
        self,
        *,
        sources: Some = (),
        since: date | None = None,
        until: date | None = None,
        per_day: int = 20,
        limit: int = 14,
        offset: int = 0,
    ) -> Page[TimelineDay]:
        """Events and promotions by day, the latest day first. `per_day` caps each day's lists, and never its counts."""
        chosen = choices("source", sources, EventSource)
        with reading(self._folder()) as session:
            return listings.timeline(session, chosen, since, until, per_day, limit, offset)

    def tags(self, *, levels: Some = (), unused: bool | None = None, limit: int = 100, offset: int = 0) -> Page[Tag]:
        """The important ones first, by score. `unused=True` gives those that are suggested for clean-up."""
        with reading(self._folder()) as session:
            return tags.list_tags(session, choices("level", levels, TagLevel), unused, limit, offset)

    def promote_tag(self, tag: str) -> Tag:
        """Make a tag important, whatever it scores."""
        with writing(self._folder()) as session:
            return tags.choose(session, tag, "promoted")

    def demote_tag(self, tag: str) -> Tag:
        """Make a tag secondary, whatever it scores."""
        with writing(self._folder()) as session:
            return tags.choose(session, tag, "demoted")

    def delete_tag(self, tag: str) -> Tag:
        """Take a tag off every memory, and keep it off."""
        with writing(self._folder()) as session:
            return tags.choose(session, tag, "deleted")
