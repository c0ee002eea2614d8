"""With `wiki.synthesis`: has the LLM write each page's lead, and tells a dry run what that would take."""

import polars as pl

from brain_pipeline.lake.staging import PER_SOURCE
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.linking.link import link
from brain_pipeline.schema.tables.review import DEFERRED_WORK, LEADS
from brain_pipeline.steps.backlog import backlog, current
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.extracting import extract_batch
from brain_pipeline.steps.serving import with_recipes
from brain_pipeline.wiki.paths import plan_pages


def write_leads(build: Build, tables: Frames) -> dict[str, pl.DataFrame]:
    """The table `leads`, and `deferred_work` if a cap or a failure left some unwritten."""
    if not build.brain.config.wiki.synthesis:
        return {LEADS.name: LEADS.frame()}
    from brain_pipeline.wiki.leads import lead_requests, lead_rows, parse_lead

    requests = lead_requests(tables, build.language)
    build.progress.start("Writing leads", len(requests))
    leads = build.llm.ask_all([request.prompt for request in requests], parse_lead, build.progress)
    answered = [(request, lead) for request, lead in zip(requests, leads, strict=True) if lead]
    added = {LEADS.name: LEADS.frame(row for each in answered for row in lead_rows(*each, build.language))}
    if waiting := len(requests) - len(answered):
        reason = f"{waiting} pages open with a quote, because the LLM has not written their leads yet. Compile again."
        left = DEFERRED_WORK.frame([{"step": "lead", "items": waiting, "reason": reason}])
        added[DEFERRED_WORK.name] = pl.concat([tables[DEFERRED_WORK.name], left])
        build.tally.warnings.append(reason)
        build.tally.counts["unanswered"] += waiting
    return added


def plan_leads(build: Build, corpus: Frames) -> None:
    """Link in memory to see which pages there would be. Where no model has read a chunk yet, the rules stand in."""
    if not build.brain.config.wiki.synthesis:
        return
    from brain_pipeline.wiki.leads import lead_requests

    due = backlog(build).filter(pl.any_horizontal("unparsed", "unruled"))
    sources, chunks = (corpus[name].join(due, on="source_id", how="semi") for name in ("sources", "chunks"))
    chunks = with_recipes(build, sources, chunks, replace_stale=False)
    new, held = extract_batch(build, sources, chunks), current(build, *PER_SOURCE)
    tables = {name: pl.concat([rows.join(due, on="source_id", how="anti"), new[name]]) for name, rows in held.items()}
    tables |= link(tables, build.domain, Decisions.read(build.journal, build.journal_seq))
    tables["wiki_pages"] = plan_pages(tables, build.domain, build.brain.config.brain.vault_namespace)
    build.llm.plan([request.prompt for request in lead_requests(tables, build.language)])
