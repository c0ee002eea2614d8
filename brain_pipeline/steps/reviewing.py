"""Adds to the draft what is derived from the graph: contradictions, pages, themes, leads and the findings of lint."""

from collections import ChainMap
from collections.abc import Iterator
from typing import Any, cast

import polars as pl

from brain_pipeline.lake.manifest import Draft
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.lint import duplicates, links, structure
from brain_pipeline.lint.contradictions.claims import claim_pairs
from brain_pipeline.lint.contradictions.rows import contradiction_findings
from brain_pipeline.lint.contradictions.stated import property_conflicts, relation_conflicts
from brain_pipeline.lint.contradictions.verdicts import judge
from brain_pipeline.lint.finding import dismissed
from brain_pipeline.schema.findings import Finding
from brain_pipeline.schema.tables.review import CONTRADICTIONS, DEFERRED_WORK, LINT_FINDINGS, SKIPPED_CHECKS
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.drafting import draft_graph, draft_tables, extend_draft
from brain_pipeline.steps.leads import write_leads
from brain_pipeline.wiki.paths import plan_pages
from brain_pipeline.wiki.themes import find_themes

NLI_IS_OFF = "lint.nli_model is none, so only stated relations and properties were compared, and no sentences."


def find_contradictions(build: Build) -> Draft:
    draft = draft_graph(build)
    if CONTRADICTIONS.name in draft.tables:
        return draft
    tables, skipped, deferred = draft_tables(build, draft), [], []
    rows = [*relation_conflicts(tables, build.domain), *property_conflicts(tables, build.domain)]
    if build.brain.config.lint.nli_model == "none":
        skipped.append({"kind": "contradiction", "reason": NLI_IS_OFF})
    else:
        judged = judge(claim_pairs(tables, build.language), build.brain, build.progress)
        rows += judged.contradictions
        if judged.waiting:
            reason = f"{judged.waiting} pairs of claims have not been compared: {judged.reason}"
            skipped.append({"kind": "contradiction", "reason": reason})
            deferred.append({"step": "contradiction", "items": judged.waiting, "reason": reason})
            build.tally.warnings.append(reason)
    found = CONTRADICTIONS.frame(rows).sort(pl.col("method") == "model", *CONTRADICTIONS.column_names)
    # One pair of sentences may be about two nodes, and may be found both directly and by the model.
    found = found.unique("finding_id", keep="first", maintain_order=True).unique(
        ["first_source_id", "first_quote", "second_source_id", "second_quote"], keep="first"
    )
    added = {
        CONTRADICTIONS.name: _undismissed(build, found),
        SKIPPED_CHECKS.name: SKIPPED_CHECKS.frame(skipped),
        DEFERRED_WORK.name: DEFERRED_WORK.frame(deferred),
    }
    return extend_draft(build, draft, added)


def review_graph(build: Build) -> Draft:
    draft = find_contradictions(build)
    if LINT_FINDINGS.name in draft.tables:
        return draft
    added: dict[str, pl.DataFrame] = {}
    tables: Frames = ChainMap(added, cast("Any", draft_tables(build, draft)))
    namespace = build.brain.config.brain.vault_namespace
    added["wiki_pages"] = plan_pages(tables, build.domain, namespace)
    added |= find_themes(tables, namespace)
    added |= write_leads(build, tables)
    added[LINT_FINDINGS.name] = _findings(build, tables)
    return extend_draft(build, draft, added)


def _findings(build: Build, tables: Frames) -> pl.DataFrame:
    rows = (found.model_dump(exclude={"quotes", "is_new"}) for found in _checks(build, tables))
    found = _undismissed(build, LINT_FINDINGS.frame(rows).sort("message").unique("finding_id", keep="first"))
    before = build.published[LINT_FINDINGS.name].select("finding_id", "first_seen_in")
    dated = found.drop("first_seen_in").join(before, on="finding_id", how="left")
    return dated.with_columns(pl.col("first_seen_in").fill_null(build.lake.next_id()))


def _checks(build: Build, tables: Frames) -> Iterator[Finding]:
    for check in (
        contradiction_findings,
        structure.unreadable_sources,
        structure.orphans,
        structure.low_confidence,
        structure.refused_edges,
        structure.cycles,
        links.missing_xrefs,
        duplicates.duplicate_files,
    ):
        yield from check(tables)
    yield from links.broken_links(tables, build.brain)
    yield from structure.unknown_types(tables, build.domain)
    yield from structure.domain_problems(tables, build.domain)
    yield from duplicates.duplicate_nodes(tables, build.domain, Decisions.read(build.journal, build.journal_seq))


def _undismissed(build: Build, rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(~pl.col("finding_id").is_in(list(dismissed(build.journal, build.journal_seq))))
