"""The pages that stand for no node: periods, themes, the log, the lint report and the brain's CLAUDE.md."""

from collections import Counter
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from brain_pipeline.lake.tables import among
from brain_pipeline.schema.findings import LintReport, Severity
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.wiki.page import SUBJECT, Page, PageText
from brain_pipeline.wiki.places import Places
from brain_pipeline.wiki.render import Renderer

INDEX, LOG = "index.md", "log.md"
AGENTS = "CLAUDE.md"
MAX_LOG_ENTRIES = 200
MAX_FINDINGS_OF_A_KIND = 50
UNFOLDED_WARNINGS, UNFOLDED_INFOS = 10, 3
MAX_SOURCES_LINKED = 5

Group = tuple[bool, Severity, str]
"""As `Finding.group`."""


def period_page(renderer: Renderer, period: dict[str, Any]) -> Page:
    properties = {"type": "Period", "date": period["since"].isoformat(), "tags": ["brain/period"]}
    return renderer.page("period", properties, **period)


def list_page(renderer: Renderer, listed: dict[str, Any]) -> Page:
    name = f"{listed['kind']}s"
    return renderer.page(name, {"type": name.title()}, **listed)


def theme_page(renderer: Renderer, theme: dict[str, Any]) -> Page:
    return renderer.page("theme", {"type": "Theme", "tags": ["brain/theme"]}, **theme)


def log_page(renderer: Renderer, snapshot: Snapshot) -> Page:
    runs = snapshot.tables["runs"].sort("published_at", descending=True).head(MAX_LOG_ENTRIES).to_dicts()
    return renderer.page("log", {"type": "Log"}, runs=runs, zone=ZoneInfo(snapshot.brain.config.brain.timezone))


def lint_page(renderer: Renderer, snapshot: Snapshot, report: LintReport, unshown: Counter[Group]) -> Page:
    """`unshown` counts the findings that the report was spared, as the page has no room for them."""
    grouped = [(key, list(group)) for key, group in groupby(report.findings, key=lambda found: found.group)]
    named = [each for _, group in grouped for found in group[:MAX_FINDINGS_OF_A_KIND] for each in found.source_ids]
    sources = snapshot.tables["sources"].filter(pl.col("source_id").is_in(named))
    planned = among(snapshot.tables["wiki_pages"], canonical_id=sources["canonical_id"])
    places = Places({"sources": sources, "wiki_pages": planned}, snapshot.brain)
    pages = places.documents.rows_by_key("source_id", named=True, unique=True)
    groups = []
    for (is_new, severity, kind), findings in grouped:
        rows = [
            (finding, [pages[each] for each in finding.source_ids[:MAX_SOURCES_LINKED] if each in pages])
            for finding in findings[:MAX_FINDINGS_OF_A_KIND]
        ]
        total = len(findings) + unshown[is_new, severity, kind]
        group = {"kind": kind, "is_new": is_new, "severity": severity, "total": total, "rows": rows}
        groups.append(group | {"unfolded": UNFOLDED_INFOS if severity == "info" else UNFOLDED_WARNINGS})
    total = len(report.findings) + unshown.total()
    values = {"groups": groups, "total": total, "skipped": report.skipped, "pages": pages}
    return renderer.page("lint", {"type": "Lint"}, **values)


def agents_page(renderer: Renderer, snapshot: Snapshot) -> Page:
    return renderer.page("agents", {}, config=snapshot.brain.config.brain, domain=snapshot.domain)


def retired_page(renderer: Renderer, snapshot: Snapshot, path: str, written: PageText) -> Page:
    """What stands above a person's words on a page that is no longer generated: where its node went, if anywhere."""
    tables, old = snapshot.tables, written.properties
    places = Places(tables, snapshot.brain)
    notes = places.documents.filter(source_page=path)
    ids = [old.get("id"), *places.subjects.join(notes, on="source_id", how="semi")["canonical_id"]]
    pages = places.paths.filter(pl.col("canonical_id").is_in(list(map(str, ids))))
    successors = pages.join(tables["nodes"], on="canonical_id").sort("path").select("path", "name").to_dicts()
    name = old.get("title") or path.rpartition("/")[2].removesuffix(".md")
    kept = {key: old[key] for key in SUBJECT if key in old}
    return renderer.page("retired", kept, name=name, successors=successors)
