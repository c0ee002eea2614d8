"""Adds to the draft what is derived from the graph: the wiki's pages and the findings of lint."""

from brain_pipeline.lake.manifest import Draft
from brain_pipeline.lint.structure import structural_findings
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.drafting import draft_graph, draft_tables, extend_draft
from brain_pipeline.wiki.paths import plan_pages


def review_graph(build: Build) -> Draft:
    draft = draft_graph(build)
    if "lint_findings" in draft.tables:
        return draft
    tables = draft_tables(build, draft)
    added = {"wiki_pages": plan_pages(tables, build.domain, build.brain.config.brain.vault_namespace)}
    added["lint_findings"] = structural_findings({**tables, **added})
    return extend_draft(build, draft, added)
