"""The checks that need only the snapshot's tables."""

import posixpath
from collections.abc import Callable, Iterator, Sequence

import polars as pl

from brain_pipeline.core.hashing import digest
from brain_pipeline.core.names import fold
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.findings import Finding, Severity
from brain_pipeline.schema.tables.review import LINT_FINDINGS

MAX_SOURCES_NAMED = 5


def finding(
    kind: str, severity: Severity, message: str, source_ids: Sequence[str], about: object, subject_id: str | None = None
) -> Finding:
    """`about` is whatever tells this finding from others of its kind."""
    return Finding(
        finding_id=digest(kind, about)[:16],
        kind=kind,
        severity=severity,
        message=message,
        source_ids=list(source_ids),
        paths=[source_id.partition("/")[2] for source_id in source_ids],
        subject_id=subject_id,
    )


def unreadable_sources(tables: Frames) -> Iterator[Finding]:
    sources = tables["sources"]
    for source_id, path, error in sources.filter(status="failed").select("source_id", "path", "error").iter_rows():
        yield finding("unreadable_source", "error", f"cannot read {path}: {error}", [source_id], source_id)
    for source_id, path, warning in sources.select("source_id", "path", "warnings").explode("warnings").iter_rows():
        yield finding("unreadable_source", "warning", f"{path}: {warning}", [source_id], (source_id, warning))


def broken_links(tables: Frames) -> Iterator[Finding]:
    """A link to a page of the wiki, or to a folder of sources, leads somewhere too."""
    unresolved = tables["links"].filter(pl.col("to_source_id").is_null())
    if unresolved.is_empty():
        return
    pages = [fold(path).removesuffix(".md") for path in tables["wiki_pages"]["path"]]
    elsewhere = {*pages, *map(posixpath.basename, pages)}
    folders = {posixpath.dirname(source_id) for source_id in tables["sources"]["source_id"]}
    for source_id, target, _ in unresolved.iter_rows():
        as_folder = posixpath.normpath(posixpath.join(posixpath.dirname(source_id), target))
        if fold(target).removesuffix(".md") not in elsewhere and as_folder not in folders:
            message = (
                f'{source_id.partition("/")[2]} links to "{target}", which is no source. Correct it, or add that file.'
            )
            yield finding("broken_link", "warning", message, [source_id], (source_id, target))


def orphans(tables: Frames) -> Iterator[Finding]:
    ends = pl.concat([tables["edges"]["from_node"], tables["edges"]["to_node"]])
    alone = tables["nodes"].filter(~pl.col("canonical_id").is_in(ends.implode()))
    for node_id, name, source_ids in _with_sources(alone.select(subject_id="canonical_id", what="name"), tables):
        message = (
            f'"{name}" has no edges: it names nothing, and no link leads to or from it. Link it to a related note.'
        )
        yield finding("orphan", "info", message, source_ids, node_id, node_id)


def low_confidence(tables: Frames) -> Iterator[Finding]:
    nodes = tables["nodes"].filter("low_confidence").with_columns(what=pl.format('The {} "{}"', "node_type", "name"))
    edges = tables["edges"].filter("low_confidence").with_columns(what=pl.format("The edge {}", "edge_id"))
    doubtful = pl.concat(
        frame.select(subject_id=key, what=pl.format("{} has a confidence of {}", "what", pl.col("confidence").round(2)))
        for frame, key in ((nodes, "canonical_id"), (edges, "edge_id"))
    )
    for subject_id, what, source_ids in _with_sources(doubtful, tables):
        message = f"{what}, under its type's threshold. Check its quote."
        yield finding("low_confidence", "info", message, source_ids, subject_id, subject_id)


CHECKS: tuple[Callable[[Frames], Iterator[Finding]], ...] = (unreadable_sources, broken_links, orphans, low_confidence)


def structural_findings(tables: Frames) -> pl.DataFrame:
    """Rows of `lint_findings`."""
    return LINT_FINDINGS.frame(found.model_dump() for check in CHECKS for found in check(tables))


def _with_sources(subjects: pl.DataFrame, tables: Frames) -> Iterator[tuple[str, str, list[str]]]:
    cited = subjects.join(tables["evidence"].select("subject_id", "source_id"), on="subject_id")
    return (
        cited.group_by("subject_id", "what")
        .agg(pl.col("source_id").unique().sort().head(MAX_SOURCES_NAMED))
        .iter_rows()
    )
