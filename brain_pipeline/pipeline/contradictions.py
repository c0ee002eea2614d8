"""`contradictions`: compares what the sources say of one thing, and parts conflicts from changes."""

from collections.abc import Callable

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.tables import Frames
from brain_pipeline.lint.contradictions.rows import without_dismissed
from brain_pipeline.lint.contradictions.stated import property_conflicts, relation_conflicts
from brain_pipeline.lint.contradictions.verdicts import judge, llm_prompts
from brain_pipeline.models.llm import Llm
from brain_pipeline.pipeline.stages import StageResult
from brain_pipeline.schema.memo_tables import CLAIM_HASHES, CLAIM_PAIRS
from brain_pipeline.schema.tables.review import CHANGES, CONTRADICTIONS, DEFERRED_WORK, SKIPPED_CHECKS

NLI_IS_OFF = "lint.nli_model is none, so only stated relations and properties were compared, and no sentences."


def run(
    tables: Frames,
    delta: Delta | None,
    brain: BrainFolder,
    domain: Domain,
    dismissed: set[str],
    llm: Llm,
    progress: Progress,
) -> StageResult:
    changes, skipped, deferred, warnings, counts = [], [], [], [], {}
    for_next_time = {table.name: table.frame() for table in (CLAIM_PAIRS, CLAIM_HASHES)}
    rows = [*relation_conflicts(tables, domain), *property_conflicts(tables, domain)]
    if brain.config.lint.nli_model == "none":
        skipped.append({"kind": "contradiction", "reason": NLI_IS_OFF})
    else:
        judged = judge(tables, delta, brain, llm, progress)
        for_next_time |= judged.tables
        rows += judged.contradictions
        changes += judged.changes
        if judged.unanswered:
            counts["unanswered"] = judged.unanswered
        if judged.waiting:
            reason = f"{judged.waiting} pairs of claims have not been compared: {judged.reason}"
            skipped.append({"kind": "contradiction", "reason": reason})
            deferred.append({"step": "contradiction", "items": judged.waiting, "reason": reason})
            warnings.append(reason)
    found = CONTRADICTIONS.frame(rows).sort(pl.col("method") == "model", *CONTRADICTIONS.column_names)
    # One pair of sentences may be about two nodes, and may be found both directly and by the model.
    found = found.unique("finding_id", keep="first", maintain_order=True).unique(
        ["first_source_id", "first_quote", "second_source_id", "second_quote"], keep="first"
    )
    added = {
        CONTRADICTIONS.name: without_dismissed(found, tables, dismissed),
        CHANGES.name: CHANGES.frame(changes),
        SKIPPED_CHECKS.name: SKIPPED_CHECKS.frame(skipped),
        DEFERRED_WORK.name: pl.concat([tables[DEFERRED_WORK.name], DEFERRED_WORK.frame(deferred)]),
    }
    return StageResult(counts, warnings, added | for_next_time)


def plan(brain: BrainFolder, linked: Callable[[], Frames], llm: Llm, progress: Progress) -> None:
    if brain.config.llm_judges_claims:
        llm.plan(llm_prompts(linked(), brain, llm, progress))
