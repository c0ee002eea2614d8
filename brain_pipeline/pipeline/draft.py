"""The next snapshot's tables, which the graph's stages write to the lake one after another before any is published."""

from collections.abc import Callable, Iterator, Mapping

import polars as pl

from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.manifest import Draft
from brain_pipeline.lake.staging import PER_SOURCE
from brain_pipeline.lake.tables import STORED_TABLES, Frames, Tables, write_table
from brain_pipeline.pipeline.corpus import Corpus
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.stages import Stage, StageResult


class DraftTables:
    """Takes up the staged draft if that was made from the same inputs, and else begins with the corpus."""

    def __init__(self, inputs: Inputs, corpus: Corpus) -> None:
        self._inputs, self._staging = inputs, corpus.staging
        self.in_memory: dict[str, pl.DataFrame] = {}
        self._unwritten: dict[str, pl.DataFrame] = {}
        self._touched: dict[str, pl.Series] = {}
        if (staged := corpus.staging.draft()) and staged.inputs == inputs.fingerprint():
            self.manifest = staged
        else:
            self._unwritten = corpus.staging.current(corpus.live, *PER_SOURCE)
            if self._follows_head:
                self._touched = dict.fromkeys(self._unwritten, corpus.staging.touched(corpus.live))
            self.manifest = Draft(
                base=inputs.head.id if inputs.head else None,
                inputs=inputs.fingerprint(),
                version=inputs.build_version,
                journal_seq=inputs.journal_seq,
                tables={},
                summary=corpus.summary(self._unwritten["sources"], self._unwritten["chunks"]),
            )

    @property
    def tables(self) -> Frames:
        inputs = self._inputs
        return Tables(inputs.lake, self.manifest, self.in_memory | self._unwritten, inputs.comparisons.files)

    def has_run(self, stage: Stage) -> bool:
        return self.manifest.tables.keys() >= set(stage.writes.split())

    def add(self, stage: Stage, result: StageResult) -> None:
        if undeclared := result.tables.keys() - stage.writes.split():
            raise AssertionError(f"the stage {stage.name} writes {min(undeclared)}. Add that to its `writes`.")
        self._write(self._unwritten, self._touched)
        self._write(result.tables, result.touched)

    @property
    def delta(self) -> Delta | None:
        """From HEAD to the tables so far. None if a stage may take over nothing from HEAD, or would gain little."""
        inputs = self._inputs
        if inputs.head is None or not self._follows_head:
            return None
        self._write(self._unwritten, self._touched)  # A delta compares files.
        return Delta(inputs.lake, inputs.head, self.manifest, inputs.comparisons).if_small()

    @property
    def _follows_head(self) -> bool:
        """Whether HEAD was made with the same code and settings."""
        return self._inputs.head is not None and self._inputs.head.version == self._inputs.build_version

    def _write(self, frames: Frames, touched: Mapping[str, pl.Series]) -> None:
        if not frames:
            return
        frames = {name: STORED_TABLES[name].conform(frame) for name, frame in frames.items()}
        lake, head = self._inputs.lake, self._inputs.head
        files = {
            name: write_table(lake, STORED_TABLES[name], frame, head, touched.get(name))
            for name, frame in frames.items()
        }
        self.manifest = self.manifest.model_copy(update={"tables": self.manifest.tables | files})
        # A patched table is taken from its files, so that the audits judge what is stored, and not what was meant.
        self.in_memory = {name: rows for name, rows in (self.in_memory | frames).items() if name not in touched}
        self._unwritten = {}
        self._staging.save_draft(self.manifest)


class DeclaredTables(Frames):
    """Tables as a stage sees them: it must have declared each one that it asks for."""

    def __init__(self, tables: Frames, require_read: Callable[[str], None]) -> None:
        self._tables, self._require_read = tables, require_read

    def __getitem__(self, name: str) -> pl.DataFrame:
        self._require_read(name)
        return self._tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)
