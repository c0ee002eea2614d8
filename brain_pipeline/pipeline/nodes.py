"""`nodes` and `edges`: links the facts of all sources into one graph."""

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.linking.link import link
from brain_pipeline.linking.memo import Memo
from brain_pipeline.pipeline.stages import StageResult


def run(
    tables: Frames,
    brain: BrainFolder,
    domain: Domain,
    decisions: Decisions,
    delta: Delta | None,
    progress: Progress,
) -> StageResult:
    progress.start("Linking")
    memo = Memo(delta)
    linked = link(tables, domain, decisions, brain.config.brain.language, memo)
    return StageResult(tables=linked | memo.tables, touched=memo.touched)
