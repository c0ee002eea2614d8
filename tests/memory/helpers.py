"""Events to test with, and learning without Dagster's bookkeeping."""

from datetime import UTC, datetime, timedelta

from brain_pipeline.journal.store import Journal
from brain_pipeline.pipeline.report import learn_report
from brain_pipeline.pipeline.stages import stages_in

NOW = datetime(2026, 3, 11, 15, tzinfo=UTC)
"""A Wednesday, in the ISO week 11."""


def event(text, ref=None, source="conversation", days_ago=0, **more):
    at = NOW - timedelta(days=days_ago, hours=1)
    return {"source": source, "ref": ref or text, "action": "created", "at": at.isoformat(), "text": text} | more


def commits(actor, count, days_ago=0, start=0, entities=("repo:atlas-api",)):
    numbers = range(start, start + count)
    return [
        event(f"change {n}", f"{actor}-{days_ago}-{n}", "commit", days_ago, actor=actor, entities=list(entities))
        for n in numbers
    ]


def learn(space, events=(), **options):
    assert not space.brain.add_events(events).rejected
    return learn_report(space.run_stages(*(stage.name for stage in stages_in("learning")), **options))


def texts(space, states="active", kinds=("fact", "decision", "rule")):
    return sorted(memory.text for memory in space.brain.memories(states=states, kinds=kinds, limit=1000).items)


def journal_dump(space):
    with Journal(space.folder.journal).connect() as connection:
        return "\n".join(connection.iterdump())
