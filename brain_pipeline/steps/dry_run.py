"""What a compile would do. New files are parsed in memory, so that their failures show; nothing is written."""

from collections.abc import Collection
from datetime import date

import polars as pl

from brain_pipeline.schema.reports import CompileReport
from brain_pipeline.schema.tables.corpus import SOURCES
from brain_pipeline.steps.backlog import backlog, count_files, current
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.parsing import read_sources


def dry_run(build: Build, days: Collection[date]) -> CompileReport:
    """`days` are those that would get a run."""
    new = list(read_sources(build, backlog(build).filter("unparsed")))
    sources = pl.concat([current(build, SOURCES)["sources"], *(batch["sources"] for batch in new)])
    files = count_files(build, sources)
    failed = sources.filter(status="failed").sort("source_id").select("path", "error")
    return CompileReport(
        snapshot=build.head.id if build.head else None,
        changed=bool(days or files.added or files.changed or files.removed) or build.head is None,
        dry_run=True,
        files=files,
        nodes=None,
        edges=None,
        stale_chunks=build.head.summary.stale_chunks(build.recipe.id) if build.head else 0,
        warnings=[f"cannot read {path}: {error}" for path, error in failed.iter_rows()],
    )
