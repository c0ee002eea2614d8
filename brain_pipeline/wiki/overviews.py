"""The pages that stand for no node: the index, the log, the lint report and the brain's CLAUDE.md."""

from itertools import groupby
from zoneinfo import ZoneInfo

import polars as pl

from brain_pipeline.schema.findings import LintReport
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.wiki.render import Page, render

INDEX, LOG, LINT = "index.md", "log.md", "lint.md"
MAX_INDEX_ENTRIES = 100
MAX_LOG_ENTRIES = 200
MAX_FINDINGS_OF_A_KIND = 100


def index_page(snapshot: Snapshot, pages: pl.DataFrame) -> Page:
    ranked = pages.sort(-pl.col("source_count"), "name", "canonical_id")
    by_type = ranked.partition_by("node_type", as_dict=True)
    sections = [
        {"title": spec.plural, "total": rows.height, "rows": rows.head(MAX_INDEX_ENTRIES).to_dicts()}
        for name, spec in snapshot.domain.nodes.items()
        if (rows := by_type.get((name,))) is not None
    ]
    totals = {name: snapshot.manifest.rows(name) for name in ("sources", "nodes", "edges")}
    namespace = snapshot.brain.config.brain.vault_namespace
    return Page({"type": "Index"}, render("index", sections=sections, namespace=namespace, **totals))


def log_page(snapshot: Snapshot) -> Page:
    runs = snapshot.tables["runs"].sort("published_at", descending=True).head(MAX_LOG_ENTRIES).to_dicts()
    return Page({"type": "Log"}, render("log", runs=runs, zone=ZoneInfo(snapshot.brain.config.brain.timezone)))


def lint_page(snapshot: Snapshot, report: LintReport) -> Page:
    sources = snapshot.tables["sources"].join(snapshot.tables["wiki_pages"], on="canonical_id", suffix="_of_page")
    pages = sources.select("source_id", "title", path="path_of_page").rows_by_key("source_id", named=True, unique=True)
    groups = []
    for kind, group in groupby(report.findings, key=lambda finding: finding.kind):
        findings = list(group)
        rows = [
            (finding, [pages[source_id] for source_id in finding.source_ids if source_id in pages])
            for finding in findings[:MAX_FINDINGS_OF_A_KIND]
        ]
        groups.append({"kind": kind, "total": len(findings), "rows": rows})
    return Page({"type": "Lint"}, render("lint", groups=groups, total=len(report.findings), skipped=report.skipped))


def agents_page(snapshot: Snapshot) -> Page:
    return Page({}, render("agents", config=snapshot.brain.config.brain, domain=snapshot.domain))
