"""`events`: counts what has reached the journal and is not learned from yet."""

from datetime import date

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.memory import learning
from brain_pipeline.memory.session import reading
from brain_pipeline.pipeline.stages import StageResult


def run(brain: BrainFolder, days: list[date]) -> StageResult:
    with reading(brain) as session:
        return StageResult({"pending": sum(learning.count_pending(session, day) for day in days)})
