"""`memory_candidates`: drafts memories from events. Those that a model fails on stay pending."""

from collections import Counter
from datetime import date

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.progress import Progress
from brain_pipeline.memory import learning
from brain_pipeline.memory.drafting import draft_candidates
from brain_pipeline.memory.session import reading
from brain_pipeline.models.llm import Llm
from brain_pipeline.pipeline.stages import StageResult


def run(brain: BrainFolder, days: list[date], llm: Llm, progress: Progress) -> StageResult:
    counts, faults_before = Counter({"events": 0, "candidates": 0}), llm.outcomes.copy()
    for day in days:
        with reading(brain) as session:
            clusters = learning.pending_clusters(session, day)
        if clusters:
            progress.start("Learning", sum(map(len, clusters)))
            counts.update(draft_candidates(brain, llm, progress, clusters))
    faults = ", ".join(f"{count} {fault}" for fault, count in (llm.outcomes - faults_before).items())
    left = f"some events are still pending ({faults}). `brain learn` goes on, and shows what the server said."
    return StageResult(counts, work_left=left if faults else None)
