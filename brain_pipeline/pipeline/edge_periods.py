"""`edge_periods`: when each relation between two entities held, and in which role."""

from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.tables import Frames
from brain_pipeline.periods.edge_claims import entity_evidence
from brain_pipeline.periods.revision import revised_periods
from brain_pipeline.periods.timeline import edge_periods
from brain_pipeline.pipeline.stages import StageResult


def run(tables: Frames, delta: Delta | None, domain: Domain) -> StageResult:
    evidence = entity_evidence(tables, domain)
    if delta is None:
        return StageResult(tables=edge_periods(evidence, tables, domain))
    return StageResult(tables=revised_periods(evidence, tables, delta, domain))
