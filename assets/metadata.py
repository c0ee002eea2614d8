"""What the UI shows of an asset. It is kept in Dagster's instance, out of `gc`'s reach, so it holds no source text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from typing import Any

import dagster as dg

from brain_pipeline.schema.findings import SEVERITIES
from brain_pipeline.schema.live import LIVE_TABLES
from brain_pipeline.schema.reports import LlmUsage
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.schema.tables.corpus import SOURCES
from brain_pipeline.steps.backlog import current
from brain_pipeline.steps.build import Build

ROW_COUNT = "dagster/partition_row_count"
SOURCES_IN_A_PREVIEW = 3


def columns_of(name: str) -> Mapping[str, Any]:
    """The metadata that describes a declared table."""
    columns = [
        dg.TableColumn(column.name, column.type.value, column.meaning, dg.TableColumnConstraints(column.nullable))
        for column in (TABLES | LIVE_TABLES)[name].columns
    ]
    return {"dagster/table_name": name, "dagster/column_schema": dg.TableSchema(columns)}


def rows_of_day(build: Build, name: str, day: date) -> dict[str, int]:
    """All the rows of a day's sources, and not only those that this run had to make."""
    held = current(build, SOURCES.only("source_id", "day"), TABLES[name].only("source_id"))
    return {ROW_COUNT: held[name].join(held["sources"].filter(day=day), on="source_id", how="semi").height}


@contextmanager
def spending(build: Build) -> Iterator[dict[str, Any]]:
    """Yield metadata, to which what the block spends on an LLM is added. A command's tally spans all its runs."""
    metadata: dict[str, Any] = {}
    before = build.tally.llm.model_copy()
    yield metadata
    for name in LlmUsage.model_fields:
        now, then = getattr(build.tally.llm, name), getattr(before, name)
        metadata[f"llm_{name}"] = "unknown" if now is None else now - (then or 0)


def lint_preview(build: Build) -> dg.MarkdownMetadataValue:
    """The findings by kind, and where most of them are. Their messages quote the sources, so they are left out."""
    counts: Counter[tuple[str, str]] = Counter()
    places: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for severity, kind, paths in build.published["lint_findings"].select("severity", "kind", "paths").iter_rows():
        counts[severity, kind] += 1
        places[severity, kind].update(paths)
    lines = ["| Severity | Kind | Findings | Most in |", "|---|---|---|---|"]
    for severity, kind in sorted(counts, key=lambda group: (SEVERITIES.index(group[0]), group[1])):
        top = (path for path, _ in places[severity, kind].most_common(SOURCES_IN_A_PREVIEW))
        where = ", ".join("`" + re.sub(r"[`|\n]", " ", path) + "`" for path in top)
        lines.append(f"| {severity} | {kind} | {counts[severity, kind]:,} | {where} |")
    table = "\n".join([*lines, "", "`brain lint`, or `lint.md` in the wiki, has each finding with its remedy."])
    return dg.MetadataValue.md(table if counts else "No findings.")
