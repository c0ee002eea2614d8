"""Links that lead nowhere, and links that are missing."""

import posixpath
from collections.abc import Iterator

import polars as pl

from brain_pipeline.core.names import fold
from brain_pipeline.lake.tables import Frames
from brain_pipeline.lint.finding import finding, path_of
from brain_pipeline.schema.facts import LINKS_TO, MENTIONS
from brain_pipeline.schema.findings import Finding
from brain_pipeline.schema.human import HUMAN
from brain_pipeline.wiki.overviews import INDEX, LINT, LOG
from brain_pipeline.wiki.statements import subjects_of_sources

ATTACHMENTS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".mp3", ".mp4", ".mov", ".webm", ".canvas")


def broken_links(tables: Frames, namespace: str) -> Iterator[Finding]:
    """A link to a page of the wiki, or to a folder of sources, leads somewhere too."""
    unresolved = tables["links"].filter(pl.col("to_source_id").is_null())
    if unresolved.is_empty():
        return
    own = [f"{namespace}/{path}" for path in (INDEX, LINT, LOG, *tables["sources"].filter(origin=HUMAN)["path"])]
    pages = [
        fold(path).removesuffix(".md") for path in (*tables["wiki_pages"]["path"], *tables["themes"]["path"], *own)
    ]
    elsewhere = {page.split("/", cut)[-1] for page in pages for cut in range(page.count("/") + 1)}
    folders = {posixpath.dirname(source_id) for source_id in tables["sources"]["source_id"]}
    for source_id, target, wanted_by in unresolved.select("source_id", "target", pl.len().over("target")).iter_rows():
        as_folder = posixpath.normpath(posixpath.join(posixpath.dirname(source_id), target))
        if fold(target).removesuffix(".md").lstrip("./") in elsewhere or as_folder in folders:
            continue
        about, opening = (source_id, target), f'{path_of(source_id)} links to "{target}", which is no source.'
        if target.lower().endswith(ATTACHMENTS):
            message = f"{opening} If it lies outside the source folders or is ignored, nothing is wrong."
            yield finding("broken_link", "info", message, [source_id], about, weight=0)
        else:
            message = f"{opening} Correct it, or add that file."
            yield finding("broken_link", "warning", message, [source_id], about, weight=wanted_by)


def missing_xrefs(tables: Frames) -> Iterator[Finding]:
    """A note names another's title and does not link it. A title that few notes name is the more telling."""
    sources, edges = tables["sources"], tables["edges"]
    subjects = subjects_of_sources(tables)
    targets = subjects.join(sources.filter(origin="file"), on="source_id").select(
        "title", "canonical_id", to_source_id="source_id", target="canonical_id_right"
    )
    notes = sources.filter(origin="file", format="markdown").select("source_id", from_node="canonical_id")
    mentions = edges.filter(edge_type=MENTIONS).select("edge_id", "from_node", canonical_id="to_node")
    named = (
        mentions.join(targets, on="canonical_id")
        .join(notes, on="from_node")
        .join(subjects, on=["source_id", "canonical_id"], how="anti")
        .with_columns(named_by=pl.len().over("target"))
    )
    linked = named.join(
        edges.filter(edge_type=LINKS_TO), left_on=["from_node", "target"], right_on=["from_node", "to_node"]
    )
    missing = _missing(named.join(linked, on="edge_id", how="anti"), tables["evidence"])
    for source_id, target, node_id, name, weight in missing.iter_rows():
        stem = (
            posixpath.splitext(posixpath.basename(target))[0] if target.endswith(".md") else posixpath.basename(target)
        )
        message = f'{path_of(source_id)} names "{name}" and does not link {path_of(target)}. Link it as [[{stem}]].'
        yield finding("missing_xref", "info", message, [source_id], (source_id, target), node_id, weight=weight)


def _missing(unlinked: pl.DataFrame, evidence: pl.DataFrame) -> pl.DataFrame:
    """Keep the mentions that spell the title out."""
    title = pl.col("title").str.replace(r"\s*\([^()]+\)$", "")
    weight = title.str.count_matches(r"\S+").clip(1, 3) / pl.col("named_by")
    return (
        unlinked.join(evidence.select("quote", edge_id="subject_id"), on="edge_id")
        .filter(pl.col("quote").str.to_lowercase().str.contains(title.str.to_lowercase(), literal=True))
        .sort("to_source_id")
        .unique("edge_id", keep="first")
        .select("source_id", "to_source_id", "canonical_id", title, weight=weight)
    )
