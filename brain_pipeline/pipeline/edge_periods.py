"""`edge_periods`: when each relation between two entities held, and in which role."""

from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.tables import Frames
from brain_pipeline.periods.timeline import edge_periods
from brain_pipeline.pipeline.stages import StageResult


def run(tables: Frames, domain: Domain) -> StageResult:
    return StageResult(tables=edge_periods(tables, domain))
