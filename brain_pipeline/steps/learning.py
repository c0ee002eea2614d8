"""`events`, `memory_candidates`, `memories` and `rollups`. They write to the journal, and to no snapshot."""

from collections import Counter
from collections.abc import Callable
from datetime import date

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.fanout import batches
from brain_pipeline.memory import learning
from brain_pipeline.memory.clusters import Cluster
from brain_pipeline.memory.diary import days_to_write, write_entry
from brain_pipeline.memory.llm_candidates import Pack, is_for_a_model, packs
from brain_pipeline.memory.rollups import plan_rollups, refresh_rollups
from brain_pipeline.memory.rule_candidates import Draft, by_rules, is_request, requested
from brain_pipeline.memory.session import reading, writing
from brain_pipeline.memory.tags import changed_scores, score_tags
from brain_pipeline.models.llm import CallFailed
from brain_pipeline.schema.memories import LearnReport
from brain_pipeline.steps.build import Build

# Other writers wait for a transaction, so a long import is learned by parts.
CLUSTERS_PER_TRANSACTION = 200
CANDIDATES_PER_TRANSACTION = 1000

_COUNTED = ("events", "candidates", "promoted", "rejected", "waiting", "diary_days", "rollups")


def pending_days(brain: BrainFolder) -> list[date]:
    with reading(brain) as session:
        return learning.pending_days(session)


def run_learning(build: Build, run: Callable[[str, date | None], None]) -> None:
    """`run` runs a job, for a day or for the brain. What was drafted is decided even if a model stops the drafting."""
    try:
        for day in pending_days(build.brain):
            run("learn_day", day)
    except BrainError:
        run("learn_brain", None)
        raise
    run("learn_brain", None)


def has_work(brain: BrainFolder) -> bool:
    """Whether learning would change anything. It needs no Dagster to tell."""
    with reading(brain) as session:
        checks = (learning.count_pending, learning.has_undecided, days_to_write, changed_scores, plan_rollups)
        return any(check(session) for check in checks)


def count_events(build: Build, day: date) -> dict[str, int]:
    with reading(build.brain) as session:
        return {"pending": learning.count_pending(session, day)}


def draft_candidates(build: Build, day: date) -> dict[str, int]:
    """Turn the events that arrived on a day into candidates. Those that a model fails on stay pending."""
    with reading(build.brain) as session:
        clusters = learning.pending_clusters(session, day)
    build.progress.start("Learning", sum(map(len, clusters)))
    counts = Counter({"events": 0, "candidates": 0})
    if build.brain.config.memory.drafting == "auto" and build.llm.is_configured:
        # The rules go first, so that a model that is down keeps no request from being remembered.
        counts.update(_draft_by_rules(build, [[e for e in each if not is_for_a_model(e)] for each in clusters]))
        counts.update(_draft_by_model(build, [[e for e in each if is_for_a_model(e)] for each in clusters]))
    else:
        counts.update(_draft_by_rules(build, clusters))
    return _tallied(build, dict(counts))


def decide_candidates(build: Build) -> dict[str, int]:
    """Promote or reject, write the diary of each day that gained events, and score the tags."""
    outcomes: Counter[str] = Counter()
    while True:
        with writing(build.brain) as session:
            if not (decided := learning.decide(session, CANDIDATES_PER_TRANSACTION)):
                break
        outcomes += decided
    with reading(build.brain) as session:
        counts, days = dict(outcomes), days_to_write(session)
    for day in days:
        with writing(build.brain) as session:
            write_entry(session, day)
    with writing(build.brain) as session:
        return _tallied(build, counts | {"diary_days": len(days), "tags_scored": score_tags(session)})


def write_rollups(build: Build) -> dict[str, int]:
    with writing(build.brain) as session:
        return _tallied(build, {"rollups": refresh_rollups(session)})


def learn_report(build: Build) -> LearnReport:
    """Events that arrived during the run are no work left, as no call failed on them."""
    with reading(build.brain) as session:
        pending = learning.count_pending(session) if build.llm.problems else 0
    counts = {name: build.tally.counts[f"learning {name}"] for name in _COUNTED}
    failed = [f"some events are still pending: {problem}" for problem in build.llm.problems]
    return LearnReport(**counts, pending_events=pending, warnings=failed, llm=build.tally.llm)


def _draft_by_rules(build: Build, clusters: list[Cluster]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for batch in batches(clusters, CLUSTERS_PER_TRANSACTION):
        with writing(build.brain) as session:
            for cluster in filter(None, batch):
                drafts = [requested(session, event) for event in cluster if event.text and is_request(event)]
                drafts += by_rules([event for event in cluster if event.text and not is_request(event)])
                counts.update(events=len(cluster), candidates=learning.store_candidates(session, cluster, drafts))
        build.progress.advance(sum(map(len, batch)))
    return counts


def _draft_by_model(build: Build, clusters: list[Cluster]) -> Counter[str]:
    """Each reply goes into the journal as it arrives, and into no cache, so forgetting has one place to reach."""

    def ask(pack: Pack) -> list[Draft]:
        return build.llm.send(pack.prompt, lambda reply: pack.drafts(reply, build.language))

    due, counts = list(packs(clusters)), Counter[str]()
    build.llm.require_consent([pack.prompt for pack in due])
    for pack, drafts in build.llm.each(ask, due, Pack.halves):
        if not isinstance(drafts, CallFailed):
            with writing(build.brain) as session:
                counts.update(
                    events=len(pack.events), candidates=learning.store_candidates(session, pack.events, drafts)
                )
        build.progress.advance(len(pack.events))
    return counts


def _tallied(build: Build, counts: dict[str, int]) -> dict[str, int]:
    build.tally.counts.update({f"learning {name}": count for name, count in counts.items()})
    return counts
