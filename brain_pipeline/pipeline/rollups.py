"""`rollups`: refreshes the leaderboards and the summaries of each period."""

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.memory.rollups import refresh_rollups
from brain_pipeline.memory.session import writing
from brain_pipeline.pipeline.stages import StageResult


def run(brain: BrainFolder) -> StageResult:
    with writing(brain) as session:
        return StageResult({"rollups": refresh_rollups(session)})
