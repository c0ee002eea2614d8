"""`memories`: promotes or rejects candidates, supersedes what was reversed, writes the diary, and scores the tags."""

from collections import Counter

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.memory import learning
from brain_pipeline.memory.diary import days_to_write, write_entry
from brain_pipeline.memory.reversals import supersede_reversed
from brain_pipeline.memory.session import reading, writing
from brain_pipeline.memory.tags import score_tags
from brain_pipeline.pipeline.stages import StageResult

CANDIDATES_PER_TRANSACTION = 1000
"""Other writers wait for a transaction, so a long import is decided by parts."""


def run(brain: BrainFolder) -> StageResult:
    outcomes: Counter[str] = Counter()
    while True:
        with writing(brain) as session:
            if not (decided := learning.decide(session, CANDIDATES_PER_TRANSACTION)):
                break
        outcomes += decided
    outcomes["superseded"] = supersede_reversed(brain)
    with reading(brain) as session:
        counts, days = dict(outcomes), days_to_write(session)
    for day in days:
        with writing(brain) as session:
            write_entry(session, day)
    with writing(brain) as session:
        return StageResult(counts | {"diary_days": len(days), "tags_scored": score_tags(session)})
