"""Whether learning has anything to do."""

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.memory import learning
from brain_pipeline.memory.diary import days_to_write
from brain_pipeline.memory.rollups import plan_rollups
from brain_pipeline.memory.session import reading
from brain_pipeline.memory.tags import changed_scores


def has_work(brain: BrainFolder) -> bool:
    """Whether learning would change anything. It needs no Dagster to tell."""
    with reading(brain) as session:
        checks = (
            learning.count_pending,
            learning.has_undecided,
            learning.has_uncompared,
            days_to_write,
            changed_scores,
            plan_rollups,
        )
        return any(check(session) for check in checks)
