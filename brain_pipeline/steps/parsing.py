"""`raw_files` and `parsed_chunks`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

import polars as pl

from brain_pipeline.core.cluster import Cluster
from brain_pipeline.core.fanout import Spread, fan_out
from brain_pipeline.extraction.workers import cluster_for
from brain_pipeline.lake.receipts import read_note, write_note
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES
from brain_pipeline.sources.scan import ScannedSource
from brain_pipeline.steps.backlog import backlog, reader
from brain_pipeline.steps.build import Build

SOURCES_PER_TASK = 50
CHUNKS_PER_STAGED_BATCH = 5000
BYTES_WORTH_PROCESSES = 2_000_000
TRIES = 3
"""How many compiles wait for a file that hangs or crashes its parser, until it or the settings change."""


def record_files(build: Build, day: date) -> dict[str, int]:
    build.scan.save()
    of_day = backlog(build, day)
    return {"files": of_day.height, "new_versions": int(of_day["unparsed"].sum())}


def parse_sources(build: Build, day: date | None = None) -> dict[str, int]:
    """Parse and stage a day's new sources. With no day, those of any day that are still missing."""
    redo = build.options.reread and day is not None
    counts = {"sources": 0, "chunks": 0, "failed": 0}
    ledger = build.brain.state / "interrupted.json"
    tries = Counter(before := read_note(ledger))
    for batch in read_sources(build, backlog(build, day).filter(pl.col("unparsed") | redo), tries):
        build.staging.add(batch)
        counts["sources"] += batch["sources"].height
        counts["chunks"] += batch["chunks"].height
        counts["failed"] += batch["sources"].filter(status="failed").height
    if tries != before:
        write_note(ledger, tries)
    build.scan.save()
    return counts


def parsed_backlog(build: Build, day: date | None) -> pl.DataFrame:
    """The backlog, after parsing whatever `parsed_chunks` has not, since any asset can be materialized alone."""
    if not (rows := backlog(build, day))["unparsed"].any():
        return rows
    parse_sources(build, day)
    return backlog(build, day)


def read_sources(
    build: Build, due: pl.DataFrame, tries: Counter[str] | None = None
) -> Iterator[dict[str, pl.DataFrame]]:
    """Yield batches of `sources` and `chunks` for rows of the backlog. This writes nothing.

    `tries` counts, by version, the times that a parser was interrupted.
    """
    if due.is_empty():
        return
    scanned = build.scan.sources
    files = [replace(scanned[key], day=day.isoformat()) for key, day in due.select("source_id", "day").iter_rows()]
    size_bytes = sum(found.size_bytes for found in files if found.content_hash)
    build.progress.start("Reading files", len(files))
    sources: list[pl.DataFrame] = []
    chunks: list[pl.DataFrame] = []
    tries = Counter() if tries is None else tries
    last_tries = frozenset(version for version, count in tries.items() if count + 1 >= TRIES)
    work = replace(reader(build), settings=build.brain.config.sources, last_tries=last_tries)
    for read in fan_out(work.parse, map(work.load, _tasks(files)), spread_for(build, size_bytes)):
        tries.update(read.interrupted)
        scanned.update((found.source_id, found) for found in read.found)
        build.live = None
        sources.append(SOURCES.frame(read.sources))
        chunks.append(CHUNKS.frame(read.chunks))
        build.progress.advance(len(read.sources))
        if _rows(chunks) >= CHUNKS_PER_STAGED_BATCH:
            yield {"sources": pl.concat(sources), "chunks": pl.concat(chunks)}
            sources, chunks = [], []
    if sources:
        yield {"sources": pl.concat(sources), "chunks": pl.concat(chunks)}


def spread_for(build: Build, size_bytes: int) -> Spread | Cluster:
    """Where pure Python works through this much input."""
    here = Spread.PROCESSES if size_bytes > BYTES_WORTH_PROCESSES else Spread.NONE
    return cluster_for(build.brain, build.domain, build.progress) or here


def _tasks(files: Sequence[ScannedSource]) -> Iterator[list[ScannedSource]]:
    """Many notes make one task, but a few books already do."""
    task: list[ScannedSource] = []
    for found in files:
        task.append(found)
        if len(task) == SOURCES_PER_TASK or sum(f.size_bytes for f in task if f.content_hash) > BYTES_WORTH_PROCESSES:
            yield task
            task = []
    if task:
        yield task


def _rows(frames: Sequence[pl.DataFrame]) -> int:
    return sum(frame.height for frame in frames)
