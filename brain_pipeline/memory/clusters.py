"""Groups events that belong together: those of one thread, and those that say much the same."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from brain_pipeline.core.terms import terms
from brain_pipeline.memory import cues
from brain_pipeline.schema.events import StoredEvent

ALIKE = 0.5
"""The share of their words that two texts must have in common."""
MAX_COMPARED = 50
"""A word leads only to the latest clusters that have it, which keeps a long import linear."""

Cluster = list[StoredEvent]


def subject_of(text: str, language: str) -> frozenset[str]:
    return frozenset(terms(" ".join(cues.telling_words(text)), language))


def are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one) and len(one & other) >= ALIKE * len(one | other)


def cluster_events(events: Sequence[StoredEvent], language: str) -> list[Cluster]:
    """Leader clustering: an event joins its thread, else the first cluster that began much like it, else none."""
    clusters: list[Cluster] = []
    leaders: list[frozenset[str]] = []
    threads: dict[tuple[str, str], int] = {}
    having: dict[str, list[int]] = defaultdict(list)
    for event in sorted(events, key=lambda event: event.at):
        if (thread := (event.source, event.ref)) not in threads:
            subject = subject_of(event.text, language)
            shared = Counter(place for term in subject for place in having[term][-MAX_COMPARED:])
            alike = (
                p for p, n in sorted(shared.items()) if n >= ALIKE * len(subject) and are_alike(subject, leaders[p])
            )
            threads[thread] = next(alike, len(clusters))
            if threads[thread] == len(clusters):
                for term in subject:
                    having[term].append(len(clusters))
                clusters.append([])
                leaders.append(subject)
        clusters[threads[thread]].append(event)
    return clusters
