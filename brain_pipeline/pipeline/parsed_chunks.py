"""`parsed_chunks`: reads the sources that are new into `sources` and `chunks`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.fanout import batches_until, fan_out
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.workers import BYTES_WORTH_PROCESSES, SOURCES_PER_TASK, spread_for
from brain_pipeline.lake.receipts import read_note, write_note
from brain_pipeline.pipeline.corpus import Corpus, is_backfilled, needs_parsing
from brain_pipeline.pipeline.old_chunks import OldChunks
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.stages import StageResult
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES
from brain_pipeline.sources.ocr_cache import OcrCache
from brain_pipeline.sources.reader import SourceRows, Waiting
from brain_pipeline.sources.scan import Scan
from brain_pipeline.sources.scanned import ScannedSource

CHUNKS_PER_STAGED_BATCH = 5000
TRIES = 3
"""How many compiles wait for a file that hangs or crashes its parser, until it or the settings change."""


def run(
    brain: BrainFolder,
    domain: Domain,
    scan: Scan,
    corpus: Corpus,
    backlog: pl.DataFrame,
    options: Options,
    progress: Progress,
) -> StageResult:
    counts = {"sources": 0, "chunks": 0, "failed": 0}
    ledger = brain.state / "interrupted.json"
    tries = Counter(before := read_note(ledger))
    due = backlog.filter(needs_parsing(options))
    old = OldChunks(corpus, due.filter(~is_backfilled(options)))
    ocr = OcrCache(brain, progress)
    for batch in map(old.put_back, read_sources(brain, domain, scan, corpus, progress, due, tries, ocr)):
        corpus.add(batch)
        counts["sources"] += batch["sources"].height
        counts["chunks"] += batch["chunks"].height
        counts["failed"] += batch["sources"].filter(status="failed").height
    if tries != before:
        write_note(ledger, tries)
    scan.save()
    return StageResult(counts)


def read_sources(
    brain: BrainFolder,
    domain: Domain,
    scan: Scan,
    corpus: Corpus,
    progress: Progress,
    due: pl.DataFrame,
    tries: Counter[str],
    ocr: OcrCache,
) -> Iterator[dict[str, pl.DataFrame]]:
    """Yield batches of `sources` and `chunks` for rows of the backlog. This writes nothing but OCR's results.

    `tries` counts, by version, the times that a parser was interrupted.
    """
    if due.is_empty():
        return
    files = [replace(scan.sources[key], day=day.isoformat()) for key, day in due.select("source_id", "day").iter_rows()]
    last_tries = frozenset(version for version, count in tries.items() if count + 1 >= TRIES)
    work = replace(corpus.reader, settings=brain.config.sources, last_tries=last_tries)
    spread = spread_for(brain, domain, progress, _size(files))
    waiting: dict[str, Waiting] = {}

    def noted(reads: Iterable[SourceRows]) -> Iterator[SourceRows]:
        for read in reads:
            tries.update(read.interrupted)
            corpus.correct_scan(read.found)
            waiting.update((each.found.source_id, each) for each in read.waiting)
            progress.advance(len(read.found))
            yield read

    progress.start("Reading files", len(files))
    yield from _batches(noted(fan_out(work.parse, work.load_each(batches_until(files, _fills_a_task)), spread)))
    if waiting and (ready := ocr.fill(list(waiting.values()), work)):
        progress.start("Laying out what OCR read", len(ready))
        loaded = work.load_each(batches_until((each.found for each in ready), _fills_a_task))
        tasks = ((batch, ocr.results([waiting[found.source_id] for found, *_ in batch])) for batch in loaded)
        yield from _batches(noted(fan_out(work.parse_after_ocr, tasks, spread)))


def _batches(reads: Iterable[SourceRows]) -> Iterator[dict[str, pl.DataFrame]]:
    frames = ((SOURCES.frame(read.sources), CHUNKS.frame(read.chunks)) for read in reads if read.sources)
    for batch in batches_until(frames, lambda some: sum(len(chunks) for _, chunks in some) >= CHUNKS_PER_STAGED_BATCH):
        sources, chunks = zip(*batch, strict=True)
        yield {"sources": pl.concat(sources), "chunks": pl.concat(chunks)}


def _fills_a_task(files: list[ScannedSource]) -> bool:
    """Many notes make one task, but a few books already do."""
    return len(files) == SOURCES_PER_TASK or _size(files) > BYTES_WORTH_PROCESSES


def _size(files: list[ScannedSource]) -> int:
    return sum(found.size_bytes for found in files if found.content_hash)
