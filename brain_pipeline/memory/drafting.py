"""Drafts candidates from clusters of events, by the rules, the local models or an LLM, and stores them."""

from collections import Counter
from functools import partial

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import ModelError
from brain_pipeline.core.fanout import batches
from brain_pipeline.core.progress import Progress
from brain_pipeline.memory import learning
from brain_pipeline.memory.clusters import Cluster
from brain_pipeline.memory.drafts import Draft, is_request, requested
from brain_pipeline.memory.llm_candidates import Pack, is_for_a_model, packs
from brain_pipeline.memory.local_candidates import draft_locally
from brain_pipeline.memory.session import writing
from brain_pipeline.models.llm import CallFailed, Llm
from brain_pipeline.statements.method import RULES, method_for

CLUSTERS_PER_TRANSACTION = 200
"""Other writers wait for a transaction, so a long import is learned by parts."""


def draft_candidates(brain: BrainFolder, llm: Llm, progress: Progress, clusters: list[Cluster]) -> Counter[str]:
    """Returns the counts of `events` and `candidates`. The events that a model fails on stay pending."""
    method = method_for(brain)
    if brain.config.memory.drafting == "auto" and llm.is_configured:
        draft_rest = partial(_draft_by_model, brain, llm, progress)
    elif method == RULES:
        return _draft_locally(brain, RULES, progress, clusters)
    else:
        draft_rest = partial(_draft_locally, brain, method, progress)
    # The rules go first, so that a model that is down keeps no request from being remembered.
    counts = _draft_locally(brain, RULES, progress, [[e for e in each if not is_for_a_model(e)] for each in clusters])
    return counts + draft_rest([[e for e in each if is_for_a_model(e)] for each in clusters])


def _draft_locally(brain: BrainFolder, method: str, progress: Progress, clusters: list[Cluster]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for batch in batches(list(filter(None, clusters)), CLUSTERS_PER_TRANSACTION):
        said = [draft_locally([e for e in cluster if e.text and not is_request(e)], method) for cluster in batch]
        with writing(brain) as session:
            for cluster, drafts in zip(batch, said, strict=True):
                drafts[:0] = (requested(session, event) for event in cluster if event.text and is_request(event))
                counts.update(events=len(cluster), candidates=learning.store_candidates(session, cluster, drafts))
        progress.advance(sum(map(len, batch)))
    return counts


def _draft_by_model(brain: BrainFolder, llm: Llm, progress: Progress, clusters: list[Cluster]) -> Counter[str]:
    """Each reply goes into the journal as it arrives, and into no cache, so forgetting has one place to reach."""

    def ask(pack: Pack) -> list[Draft]:
        return llm.send(pack.prompt, lambda reply: pack.drafts(reply, brain.config.brain.language))

    due, counts = list(packs(clusters)), Counter[str]()
    llm.require_consent([pack.prompt for pack in due])
    try:
        for pack, drafts in llm.each(ask, due, Pack.halves):
            if not isinstance(drafts, CallFailed):
                with writing(brain) as session:
                    stored = learning.store_candidates(session, pack.events, drafts)
                counts.update(events=len(pack.events), candidates=stored)
            progress.advance(len(pack.events))
    except ModelError as error:
        raise ModelError(f"learning stopped, and its events stay pending: {error} {learning.WITHOUT_THE_LLM}") from None
    return counts
