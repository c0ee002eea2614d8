"""`page_plan`: decides which pages the wiki has, finds the themes, and has the LLM write leads if it is asked to."""

from collections import ChainMap
from collections.abc import Callable
from typing import Any, cast

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.tables import Frames
from brain_pipeline.models.llm import Llm
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.stages import StageResult
from brain_pipeline.schema.tables.corpus import WAITING
from brain_pipeline.schema.tables.review import DEFERRED_WORK, LEADS, PERIOD_LEADS
from brain_pipeline.wiki.leads.stale import stale_leads
from brain_pipeline.wiki.leads.writer import LeadWriter
from brain_pipeline.wiki.paths import plan_pages
from brain_pipeline.wiki.places import Places
from brain_pipeline.wiki.themes import find_themes


def run(
    tables: Frames,
    published: Frames,
    delta: Delta | None,
    brain: BrainFolder,
    domain: Domain,
    llm: Llm,
    options: Options,
    progress: Progress,
) -> StageResult:
    added = {"wiki_pages": plan_pages(tables, domain, brain)} | {
        each.name: each.frame() for each in (LEADS, PERIOD_LEADS)
    }
    tables = ChainMap(added, cast("Any", tables))
    linkable = ChainMap({"wiki_pages": Places(tables, brain).paths}, tables)
    added |= find_themes(linkable, domain, brain.config.brain.vault_namespace, delta)
    if not brain.config.wiki.synthesis:
        return StageResult(tables=added)
    if (tables["sources"]["rules_id"] == WAITING).any():  # Leads wait for the last snapshot, or they are paid twice.
        return StageResult(tables=added | {LEADS.name: stale_leads(tables, published)})

    written = LeadWriter(tables, published, brain, llm, replace_stale=options.replace_stale).write(domain, progress)
    if written.reason:
        left = DEFERRED_WORK.frame([{"step": "lead", "items": written.counts["unanswered"], "reason": written.reason}])
        added[DEFERRED_WORK.name] = pl.concat([tables[DEFERRED_WORK.name], left])
        written.warnings.insert(0, written.reason)
    return StageResult(written.counts, written.warnings, added | written.tables)


def plan(
    brain: BrainFolder, domain: Domain, linked: Callable[[], Frames], published: Frames, llm: Llm, options: Options
) -> None:
    """The published decisions and tasks stand in for those that the compile would find."""
    if brain.config.wiki.synthesis:
        tables = dict(linked())
        tables["wiki_pages"] = plan_pages(tables, domain, brain)
        tables["statements"] = published["statements"].join(tables["chunks"], on="chunk_id", how="semi")
        writer = LeadWriter(tables, published, brain, llm, replace_stale=options.replace_stale)
        llm.plan([request.prompt for request in writer.requests])
