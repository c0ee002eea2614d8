"""`events`, `memory_candidates`, `memories` and `rollups`. They write to the journal, and to no snapshot."""

from datetime import date

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.fanout import batches
from brain_pipeline.memory import learning
from brain_pipeline.memory.diary import days_to_write, write_entry
from brain_pipeline.memory.drafting import by_rules, is_request, requested
from brain_pipeline.memory.rollups import plan_rollups, refresh_rollups
from brain_pipeline.memory.session import reading, writing
from brain_pipeline.memory.tags import changed_scores, score_tags
from brain_pipeline.schema.memories import LearnReport
from brain_pipeline.steps.build import Build

CLUSTERS_PER_TRANSACTION = 200

_COUNTED = ("events", "candidates", "promoted", "rejected", "waiting", "diary_days", "rollups")


def pending_days(brain: BrainFolder) -> list[date]:
    with reading(brain) as session:
        return learning.pending_days(session)


def has_work(brain: BrainFolder) -> bool:
    """Whether learning would change anything. It needs no Dagster to tell."""
    with reading(brain) as session:
        checks = (learning.count_pending, learning.has_undecided, days_to_write, changed_scores, plan_rollups)
        return any(check(session) for check in checks)


def count_events(build: Build, day: date) -> dict[str, int]:
    with reading(build.brain) as session:
        return {"pending": learning.count_pending(session, day)}


def draft_candidates(build: Build, day: date) -> dict[str, int]:
    """Turn the events that arrived on a day into candidates. A request to remember is taken word for word."""
    with reading(build.brain) as session:
        clusters = learning.pending_clusters(session, day)
    counts = {"events": 0, "candidates": 0}
    build.progress.start("Learning", sum(map(len, clusters)))
    for batch in batches(clusters, CLUSTERS_PER_TRANSACTION):
        with writing(build.brain) as session:
            for cluster in batch:
                drafts = [requested(session, event) for event in cluster if event.text and is_request(event)]
                drafts += by_rules([event for event in cluster if event.text and not is_request(event)])
                counts["candidates"] += learning.store_candidates(session, cluster, drafts)
                counts["events"] += len(cluster)
        build.progress.advance(sum(map(len, batch)))
    return _tallied(build, counts)


def decide_candidates(build: Build) -> dict[str, int]:
    """Promote or reject, write the diary of each day that gained events, and score the tags."""
    with writing(build.brain) as session:
        counts = dict(learning.decide(session))
        days = days_to_write(session)
    for day in days:
        with writing(build.brain) as session:
            write_entry(session, day)
    with writing(build.brain) as session:
        return _tallied(build, counts | {"diary_days": len(days), "tags_scored": score_tags(session)})


def write_rollups(build: Build) -> dict[str, int]:
    with writing(build.brain) as session:
        return _tallied(build, {"rollups": refresh_rollups(session)})


def learn_report(build: Build) -> LearnReport:
    with reading(build.brain) as session:
        pending = learning.count_pending(session)
    counts = {name: build.tally.counts[f"learning {name}"] for name in _COUNTED}
    return LearnReport(**counts, pending_events=pending, warnings=build.tally.warnings, llm=build.tally.llm)


def _tallied(build: Build, counts: dict[str, int]) -> dict[str, int]:
    build.tally.counts.update({f"learning {name}": count for name, count in counts.items()})
    return counts
