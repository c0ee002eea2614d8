"""`page_plan`: decides which pages the wiki has, finds the themes, and has the LLM write leads if it is asked to."""

from collections import ChainMap
from collections.abc import Callable
from typing import Any, cast

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.tables import Frames
from brain_pipeline.models.llm import Llm
from brain_pipeline.pipeline.stages import StageResult
from brain_pipeline.schema.tables.corpus import WAITING
from brain_pipeline.schema.tables.review import DEFERRED_WORK, LEADS
from brain_pipeline.wiki.leads import lead_requests, lead_rows, parse_lead
from brain_pipeline.wiki.paths import plan_pages
from brain_pipeline.wiki.places import Places
from brain_pipeline.wiki.themes import find_themes


def run(tables: Frames, brain: BrainFolder, domain: Domain, llm: Llm, progress: Progress) -> StageResult:
    settings = brain.config.brain
    added = {"wiki_pages": plan_pages(tables, domain, brain), LEADS.name: LEADS.frame()}
    tables = ChainMap(added, cast("Any", tables))
    linkable = ChainMap({"wiki_pages": Places(tables, brain).paths}, tables)
    added |= find_themes(linkable, domain, settings.vault_namespace)
    result = StageResult(tables=added)
    if not brain.config.wiki.synthesis or (tables["sources"]["rules_id"] == WAITING).any():  # Or they are paid twice.
        return result

    requests = lead_requests(tables, settings.language)
    progress.start("Writing leads", len(requests))
    leads = llm.ask_all([request.prompt for request in requests], parse_lead, progress)
    answered = [(request, lead) for request, lead in zip(requests, leads, strict=True) if lead]
    added[LEADS.name] = LEADS.frame(row for each in answered for row in lead_rows(*each, settings.language))
    if waiting := len(requests) - len(answered):
        reason = f"{waiting} pages open with a quote, because the LLM has not written their leads yet. Compile again."
        left = DEFERRED_WORK.frame([{"step": "lead", "items": waiting, "reason": reason}])
        added[DEFERRED_WORK.name] = pl.concat([tables[DEFERRED_WORK.name], left])
        result.counts, result.warnings = {"unanswered": waiting}, [reason]
    return result


def plan(brain: BrainFolder, domain: Domain, linked: Callable[[], Frames], llm: Llm) -> None:
    if brain.config.wiki.synthesis:
        tables = dict(linked())
        tables["wiki_pages"] = plan_pages(tables, domain, brain)
        llm.plan([request.prompt for request in lead_requests(tables, brain.config.brain.language)])
