"""`gc`: drops old snapshots, and then all that only they held, from every store."""

import shutil
import stat
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from pkgutil import resolve_name

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.database import open_database, transaction
from brain_pipeline.core.errors import BrainError, SourceFolderError, describe
from brain_pipeline.core.files import TEMPORARY_PREFIX, rename, size_of, temporary_beside
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.history import History
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.retention import TEXT_KEYS, RetainedSnapshots, choose, scrub
from brain_pipeline.lake.staging import discard_staging
from brain_pipeline.lake.store import Lake
from brain_pipeline.lake.tables import Frames
from brain_pipeline.maintenance.remnants import remnants
from brain_pipeline.models.results import MIGRATIONS
from brain_pipeline.pipeline.corpus import Corpus
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.schema.maintenance import GcReport
from brain_pipeline.sources.generated import erased_sources

SWEEPERS: tuple[str, ...] = (
    "brain_pipeline.maintenance.gc:sweep_sync_copies",
    "brain_pipeline.analytics.analyst_files:sweep",
    "brain_pipeline.analytics.marts:sweep",
    "brain_pipeline.memory.erasure:sweep",
)
"""For each store that is no `ResultStore`: a function of the brain and `RetainedSnapshots` that lists what stays."""

WAIT_FOR_READERS_S = 10.0


def collect(inputs: Inputs, progress: Progress, keep: int | None = None, *, dry_run: bool = False) -> GcReport:
    """Manifests go first, so a kill leaves only files that nothing names, and the next `gc` takes those."""
    lake, history = inputs.lake, History(inputs.lake)
    (snapshots, damaged), labels = history.readable(), history.labels()
    wanted = choose(snapshots, labels.values(), keep, datetime.now(UTC))
    wanted -= {old.id for old in snapshots if holds_forgotten(inputs, old)}
    wanted |= {*labels.values(), lake.head_id() or ""}
    doomed = [snapshot_id for snapshot_id in lake.ids() if snapshot_id not in wanted]
    if dry_run:
        return GcReport(dry_run=True, kept=[old for old in lake.ids() if old in wanted], removed=doomed)

    progress.start("Collecting garbage")
    size_before = size_of(*_own_folders(inputs.brain))
    lake.drop_unpublished()
    in_use = _drop(lake, doomed)
    notes = [f"snapshot {held} is being read. Run `brain gc` again when its reader has finished." for held in in_use]
    remaining = [old for old in snapshots if old.id in wanted or old.id in in_use]
    staged = _sweep_staging(inputs, notes)
    columns = [*TEXT_KEYS, ("sources", "source_id")] if staged else []
    values = {(table, column): set(staged[table][column].drop_nulls()) for table, column in columns}
    kept = RetainedSnapshots(lake, remaining, values, is_erasing=keep == 1)
    report = GcReport(kept=lake.ids(), removed=[old for old in doomed if old not in in_use])
    if unreadable := sorted(wanted & damaged.keys()):
        notes.append(f"no file was erased, since snapshot {unreadable[0]} is damaged. `brain check` names the repair.")
    else:
        report.files_removed = _sweep_files(inputs.brain, kept)
        # With no snapshot the lake may have been moved aside, and the results are what the next compile needs.
        if inputs.head or keep:
            report.results_removed = _sweep_stores(inputs.brain, kept, notes)
    with suppress(BrainError):  # `remnants` says so if the sources cannot be listed.
        inputs.scan.save()  # The last one may name removed files.
    report.not_erased = [*remnants(inputs, kept, labels), *notes]
    report.bytes_freed = max(0, size_before - size_of(*_own_folders(inputs.brain)))
    return report


def holds_forgotten(inputs: Inputs, snapshot: Manifest) -> bool:
    """Whether it has the text of a memory that was forgotten after it was built."""
    erased = erased_sources(inputs.journal, after=snapshot.journal_seq)
    return bool(erased and erased & RetainedSnapshots(inputs.lake, [snapshot]).source_ids)


def sweep_sync_copies(brain: BrainFolder, kept: RetainedSnapshots) -> list[str]:
    """A sync job's copy of a remote repository holds every file that was ever in it. The next sync fetches it again."""
    if kept.is_erasing and (copies := brain.state / "sync").exists():
        for path in copies.rglob("*"):  # Git's objects are read-only, and Windows deletes no such file.
            path.chmod(stat.S_IRWXU)
        rename(copies, doomed := temporary_beside(copies))  # Half of a copy would fail every sync.
        shutil.rmtree(doomed)
    return []


def _drop(lake: Lake, doomed: list[str]) -> list[str]:
    """Returns the snapshots that readers still hold after a short wait."""
    deadline = time.monotonic() + WAIT_FOR_READERS_S
    while (doomed := [old for old in doomed if not lake.drop(old)]) and time.monotonic() < deadline:
        time.sleep(0.1)
    return doomed


def _sweep_staging(inputs: Inputs, notes: list[str]) -> Frames:
    """Keep only the staged rows of live sources, and return them. A draft is made again from those."""
    corpus = Corpus(inputs)
    live = corpus.staging.versions()
    if not live.is_empty():
        try:
            live = live.join(corpus.live, on=["source_id", "version_id"], how="semi")
        except SourceFolderError as error:
            notes.append(f"work that is not published yet was kept whole: {error}")
    if live.is_empty():
        discard_staging(inputs.lake)
        return {}
    return corpus.staging.keep_only(live)


def _sweep_files(brain: BrainFolder, kept: RetainedSnapshots) -> int:
    lake = kept.lake
    named = {path for snapshot in kept.snapshots for table in snapshot.tables for path in lake.paths(snapshot, table)}
    unnamed = [path for path in lake.data.glob("*/*.parquet") if path not in named]
    leftovers = [path for folder in _own_folders(brain) for path in folder.rglob(f"{TEMPORARY_PREFIX}*")]
    # A folder's contents sort after it, and so go before it.
    for path in sorted({*unnamed, *leftovers, *brain.root.glob(f"{TEMPORARY_PREFIX}*")}, reverse=True):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    return len(unnamed)


def _sweep_stores(brain: BrainFolder, kept: RetainedSnapshots, notes: list[str]) -> int:
    """A store that cannot be swept is named, and keeps no other from it."""
    removed = 0
    for path in sorted(brain.cache.glob("*.sqlite")):
        try:
            removed += _sweep_results(path, kept)
        except BrainError as error:
            notes.append(f"{path} was not swept: {error}")
    for sweeper in SWEEPERS:
        try:
            notes += resolve_name(sweeper)(brain, kept)
        except (BrainError, OSError) as error:
            notes.append(f"a store was not swept: {describe(error)}")
    return removed


def _sweep_results(path: Path, kept: RetainedSnapshots) -> int:
    with open_database(path, MIGRATIONS) as connection:
        if not connection.execute("select 1 from sqlite_master where name = 'results'").fetchone():
            return 0
        rows = connection.execute("select rowid, input_key from results").fetchall()
        dead = [(rowid,) for rowid, key in rows if not kept.holds(key)]
        with transaction(connection):
            connection.executemany("delete from results where rowid = ?", dead)
        scrub(connection, shrink=bool(dead))
    return len(dead)


def _own_folders(brain: BrainFolder) -> list[Path]:
    return [brain.lake, brain.cache, brain.graph, brain.state]
