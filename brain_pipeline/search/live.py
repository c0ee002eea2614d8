"""Keeps a brain's corpus warm, and takes up each new snapshot, setting and journal entry.

Whether anything has changed is told by `stat`, so a search in a quiet brain opens no file and no database.
"""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from brain_pipeline.config.folder import CONFIG_FILE, BrainFolder
from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.files import signature_of
from brain_pipeline.domains.registry import load_domain
from brain_pipeline.domains.spec import Domain
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.store import Lake
from brain_pipeline.models.embedding import Embedder, configured_embedder
from brain_pipeline.models.embedding.passages import Passage, PassageStore
from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.index import arrays
from brain_pipeline.search.index.file import Index, index_path, index_stamp
from brain_pipeline.search.index.graph import Graph
from brain_pipeline.search.index.segment import Segment
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.sources.generated import GeneratedSource, changed_sources
from brain_pipeline.sources.parsers import Parsers
from brain_pipeline.sources.reader import Reader
from brain_pipeline.sources.scan import CLOCK_TICK_NS, today
from brain_pipeline.sources.scanned import ScannedSource

BEHIND = "a newer snapshot is being indexed, so the one before it was searched. Ask again in a moment."


@dataclass(frozen=True)
class CompiledCorpus:
    """What holds until the settings, HEAD or the index file change."""

    brain: BrainFolder
    domain: Domain
    embedder: Embedder | None
    head: Manifest | None
    segment: Segment
    graph: Graph
    warnings: list[str]


@dataclass(frozen=True)
class View:
    compiled: CompiledCorpus
    journal_seq: int
    corpus: Corpus
    warnings: list[str]


class LiveCorpus:
    """Safe to share between threads. A search keeps the view that it began with."""

    def __init__(self, root: Path) -> None:
        self._root, self._lock = root, threading.Lock()
        self._view: View | None = None
        self._files: list[str | None] = []
        self._journal_files: object = None

    def view(self) -> View:
        with self._lock:
            brain = self._view.compiled.brain if self._view else BrainFolder.open(self._root)
            # Signatures are taken before the reading, so a write in between shows at the next search.
            files = [signature_of(path) for path in (self._root / CONFIG_FILE, brain.lake / "HEAD", index_path(brain))]
            journal_files = _settled_signatures(brain.journal)
            if is_behind := self._is_being_indexed(brain, files):
                files = self._files
            view = self._view if files == self._files else None
            compiled = view.compiled if view else _open(BrainFolder.open(self._root))
            if view is None or journal_files is None or journal_files != self._journal_files:
                journal_seq = Journal(brain.journal).last_seq()
                if view is None or journal_seq != view.journal_seq:
                    view = _with_journal(compiled, journal_seq)
            self._view, self._files, self._journal_files = view, files, journal_files
            return replace(view, warnings=[*view.warnings, BEHIND]) if is_behind else view

    def _is_being_indexed(self, brain: BrainFolder, files: list[str | None]) -> bool:
        """Whether HEAD alone has moved, and its writer is still at work.

        That writer stores the index next. Making one here as well would hold up every search meanwhile.
        """
        if self._view is None or self._view.compiled.head is None:
            return False
        config, head, index = (now != before for now, before in zip(files, self._files, strict=True))
        return head and not config and not index and Lake(brain.lake).is_locked()


def _settled_signatures(journal: Path) -> list[str | None] | None:
    """None just after a write, when another within the same tick of the file system's clock would not show."""
    paths = [journal, journal.with_name(f"{journal.name}-wal")]
    signatures = [signature_of(path) for path in paths]
    try:
        written_at = max((path.stat().st_mtime_ns for path in paths if path.exists()), default=0)
    except FileNotFoundError:
        return None
    return signatures if time.time_ns() - written_at > CLOCK_TICK_NS else None


def _open(brain: BrainFolder) -> CompiledCorpus:
    domain, embedder, lake, warnings = load_domain(brain), configured_embedder(brain), Lake(brain.lake), []
    with lake.reading() as head:
        if head is None:
            return CompiledCorpus(
                brain, domain, embedder, None, Segment.empty(brain.config.brain.language), Graph.empty(), []
            )
        index = arrays.load(index_path(brain), Index)
        if index is None or index.stamp != index_stamp(brain, head, embedder):
            from brain_pipeline.lake.delta import Delta
            from brain_pipeline.lake.tables import Tables
            from brain_pipeline.search.index.builder import IndexUpdate

            delta = Delta.since(lake, index.snapshot_id, head) if index else None
            index = IndexUpdate(Snapshot(brain, domain, head, Tables(lake, head), delta=delta), index).build()
            warnings.append("the search index is not up to date, so one was made in memory. `brain compile` stores it.")
    if index.unembedded:
        warnings.append(
            f"{index.unembedded:,} passages have no vector yet, and are found only by their words and links. "
            "Run `brain compile`."
        )
    return CompiledCorpus(brain, domain, embedder, head, index.segment, index.graph, warnings)


def _with_journal(compiled: CompiledCorpus, journal_seq: int) -> View:
    brain, head, warnings = compiled.brain, compiled.head, list(compiled.warnings)
    language, embedder = brain.config.brain.language, compiled.embedder
    date_order = brain.config.sources.date_order
    changed = changed_sources(Journal(brain.journal), after=head.journal_seq if head else 0)
    sources, chunks = _parsed([source for source in changed.values() if source], compiled)
    vectors = np.zeros((len(chunks["text"]), 0), np.float32)
    if embedder and chunks["text"]:
        titles, store = dict(zip(sources["source_id"], sources["title"], strict=True)), PassageStore(brain, embedder)
        texts = map(Passage, map(titles.__getitem__, chunks["source_id"]), chunks["text"])
        try:
            store.fill(dict(zip(chunks["text_key"], texts, strict=True)))
        except BrainError as error:
            warnings.append(f"new memories are found only by their words, until the next compile: {error}")
        vectors = store.get(chunks["text_key"])
    columns = {name: values for name, values in chunks.items() if values}
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    recent = Segment.build(sources, chunks, vectors, language, rows)
    corpus = Corpus(
        compiled.segment, compiled.graph, recent, changed.keys(), language, compiled.domain, embedder, date_order
    )
    return View(compiled, journal_seq, corpus, warnings)


def _parsed(generated: list[GeneratedSource], compiled: CompiledCorpus) -> tuple[dict[str, list[Any]], ...]:
    """The columns of `sources` and of `chunks`, as a compile would make them."""
    reader = Reader(Parsers(compiled.domain.parsers), compiled.brain.config.brain.language, stamp="")
    read = reader.read(
        [
            ScannedSource(f"@{each.origin}", each.path, each.origin, content=each.content, day=today())
            for each in generated
        ]
    )
    tables: tuple[dict[str, list[Any]], ...] = (defaultdict(list), defaultdict(list))
    for columns, rows in zip(tables, (read.sources, read.chunks), strict=True):
        for row in rows:
            for name, value in row.items():
                columns[name].append(value)
    return tables
