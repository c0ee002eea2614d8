"""What the UI shows of an asset. Dagster's instance keeps it after a source is erased, so it holds no source text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

import dagster as dg
import polars as pl

from brain_pipeline.assets.specs import RECIPE, table_of
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.plurals import counted
from brain_pipeline.lake.frames import looked_up
from brain_pipeline.lake.manifest import NO_RECIPE, Draft, stale_notice
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import Check, Stage
from brain_pipeline.schema.findings import SEVERITIES

ROW_COUNT = "dagster/partition_row_count"
SOURCES_IN_A_PREVIEW = 3


class Materialized(NamedTuple):
    asset: str
    day: date | None
    metadata: dict[str, Any]
    data_version: str | None = None
    """None where new data outdates nothing downstream, such as what a sync job brings for today."""
    has_stale_chunks: bool = False


def materialized(runner: Runner, stage: Stage) -> Iterator[Materialized]:
    """Each partition of each asset that a stage has just made."""
    inputs, counts = runner.inputs, runner.results[stage.name].counts
    if stage.group == "sources":
        yield from source_days(runner, stage, runner.days(stage))
    elif stage.per_day:
        yield from (Materialized(stage.name, day, {}) for day in runner.days(stage))
    elif stage.group in ("sync", "learning"):
        yield Materialized(stage.name, None, {}, str(inputs.journal_seq) if stage.group == "learning" else None)
    elif stage.group == "analytics":
        from brain_pipeline.analytics.dbt_models import models

        head = inputs.snapshot.manifest
        for model in models():
            size = {ROW_COUNT: counts[model.name]} if model.name in counts else {}
            yield Materialized(f"{model.layer}/{model.name}", None, {"snapshot": head.id, **size}, head.id)
    elif stage.group == "graph" and stage.name != "snapshot":
        yield from _of_tables(stage, runner.draft.manifest)
    else:
        yield _of_head(inputs, stage)


def source_days(runner: Runner, stage: Stage, days: list[date]) -> Iterator[Materialized]:
    """Some days of a stage that works on sources, as they stand now."""
    if days:
        table = table_of(stage.name)
        rows = runner.corpus.rows(table.only("source_id"))[table.name] if table and table.name != "sources" else None
        yield from _of_days(runner.inputs, stage, runner.corpus.backlog, rows, days)


def restored(inputs: Inputs, stage: Stage, days: list[date]) -> Iterator[Materialized]:
    """The same for a stage whose tables a rollback has brought back."""
    if stage.per_day:
        is_stale = ~pl.col("recipe_id").is_in([inputs.recipe.id, NO_RECIPE])
        stale = inputs.published["chunks"].filter(is_stale)["source_id"]
        sources = inputs.published["sources"].with_columns(stale=pl.col("source_id").is_in(stale.implode()))
        rows = inputs.published[table.name] if (table := table_of(stage.name)) else None
        yield from _of_days(inputs, stage, sources, rows, days)
    elif stage.name == "snapshot":
        yield _of_head(inputs, stage)
    else:
        yield from _of_tables(stage, inputs.snapshot.manifest)


def snapshot_checks(inputs: Inputs) -> list[Check]:
    """What is left to do after a snapshot that passed its audits."""
    head, stale = inputs.snapshot.manifest, inputs.stale_chunks()
    left = inputs.published["deferred_work"]["reason"].to_list() if head.rows("deferred_work") else []
    if pending := head.summary.pending_chunks:
        left.insert(
            0, f"The model has yet to read {counted(pending, 'chunk')}. The job compile, or the night, goes on."
        )
    return [
        Check("snapshot", "complete", " ".join(left) or None),
        Check("snapshot", "current_recipe", stale_notice(stale) if stale else None, is_warning=True),
    ]


def _of_days(
    inputs: Inputs, stage: Stage, sources: pl.DataFrame, rows: pl.DataFrame | None, days: list[date]
) -> Iterator[Materialized]:
    """All the rows of a day's sources are counted, and not only those that this run had to make."""
    sources = sources.filter(pl.col("day").is_in(days)).select("source_id", "day", "version_id", "stale")
    held = (
        sources
        if rows is None
        else looked_up(rows.select("source_id"), sources.select("source_id", "day"), "source_id")
    )
    sizes = dict(held.group_by("day").len().iter_rows())
    states = sources.group_by("day").agg(pl.col("version_id").hash().sum(), pl.col("stale").any())
    of_day = states.rows_by_key("day", unique=True)
    recipe = inputs.recipe.id if f"[{RECIPE}]" in stage.reads else None
    for day in days:
        content, is_stale = of_day.get(day, (0, False))
        version = digest(inputs.version(stage), content, recipe, recipe and is_stale)
        size = {ROW_COUNT: sizes.get(day, 0)} if table_of(stage.name) else {}
        yield Materialized(stage.name, day, size, version, is_stale)


def _of_tables(stage: Stage, version: Draft) -> Iterator[Materialized]:
    content = digest([[file.rows_digest for file in version.tables.get(name, [])] for name in stage.writes.split()])
    for asset in stage.assets:
        yield Materialized(asset, None, {ROW_COUNT: version.rows(t.name)} if (t := table_of(asset)) else {}, content)


def _of_head(inputs: Inputs, stage: Stage) -> Materialized:
    head = inputs.snapshot.manifest
    metadata: dict[str, Any] = {"snapshot": head.id}
    if table := table_of(stage.name):
        metadata[ROW_COUNT] = head.rows(table.name)
    if stage.name == "snapshot":
        metadata |= {"pending_chunks": head.summary.pending_chunks, "stale_chunks": inputs.stale_chunks()}
        metadata |= {"rows": {name: head.rows(name) for name in head.tables}}
        metadata |= {"restores": head.restores} if head.restores else {}
    elif stage.name == "lint_report":
        metadata["preview"] = _lint_preview(inputs.published["lint_findings"])
    return Materialized(stage.name, None, metadata, head.id)


def _lint_preview(findings: pl.DataFrame) -> dg.MarkdownMetadataValue:
    """The findings by kind, and where most of them are. Their messages quote the sources, so they are left out."""
    counts: Counter[tuple[str, str]] = Counter()
    places: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for severity, kind, paths in findings.select("severity", "kind", "paths").iter_rows():
        counts[severity, kind] += 1
        places[severity, kind].update(paths)
    lines = ["| Severity | Kind | Findings | Most in |", "|---|---|---|---|"]
    for severity, kind in sorted(counts, key=lambda group: (SEVERITIES.index(group[0]), group[1])):
        top = (path for path, _ in places[severity, kind].most_common(SOURCES_IN_A_PREVIEW))
        where = ", ".join("`" + re.sub(r"[`|\n]", " ", path) + "`" for path in top)
        lines.append(f"| {severity} | {kind} | {counts[severity, kind]:,} | {where} |")
    table = "\n".join([*lines, "", "`brain lint`, or `lint.md` in the wiki, has each finding with its remedy."])
    return dg.MetadataValue.md(table if counts else "No findings.")
