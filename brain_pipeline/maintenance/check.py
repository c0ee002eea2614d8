"""`check`: verifies what is stored against what was written. It changes nothing, and each problem names its repair."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import BrainError, DamageError, describe
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.audits import run_audits
from brain_pipeline.lake.history import History
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.receipts import Receipt
from brain_pipeline.lake.store import START_AGAIN, Lake
from brain_pipeline.lake.tables import is_intact, read_files
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.stages import PROJECTIONS
from brain_pipeline.schema.maintenance import CheckReport, Problem
from brain_pipeline.schema.tables import TABLES

MAX_PROBLEMS_OF_A_PROJECTION = 20
REBUILD = "Run `brain check --repair`, which makes the outputs again from the snapshot."


def check(brain: BrainFolder, progress: Progress) -> CheckReport:
    lake = Lake(brain.lake)
    progress.start("Checking files")
    snapshots, unreadable = History(lake).readable()
    holders: dict[Path, list[str]] = {}
    for snapshot in snapshots:
        for path in {path for table in snapshot.tables for path in lake.paths(snapshot, table)}:
            holders.setdefault(path, []).append(snapshot.id)
    damaged = {path: ids for path, ids in sorted(holders.items()) if not is_intact(path)}
    broken = {*unreadable, *(snapshot_id for ids in damaged.values() for snapshot_id in ids)}
    whole = [snapshot for snapshot in snapshots if snapshot.id not in broken]
    databases = sorted([*brain.root.glob("*.sqlite"), *brain.cache.rglob("*.sqlite")])

    problems = [*_pointers(lake, whole), *_databases(brain, databases), *_staged(lake)]
    for snapshot_id in unreadable.keys() - {lake.head_id()}:
        message = f"the manifest {lake.snapshots / snapshot_id}.json is damaged."
        problems.append(Problem(check="manifests", message=message, repair=_repair(lake, [snapshot_id], whole)))
    for path, ids in damaged.items():
        fault = "does not match its checksum" if path.exists() else "is missing"
        message = f"{path} {fault}. Snapshots that need it: {', '.join(ids)}."
        problems.append(Problem(check="checksums", message=message, repair=_repair(lake, ids, whole)))

    skipped = []
    if lake.head_id() not in {snapshot.id for snapshot in whole}:
        reason = "the current snapshot is damaged" if problems else "nothing is compiled yet"
        skipped.append(f"keys, quotes and outputs: {reason}.")
    else:
        try:
            inputs = Inputs(brain, progress)
        except DamageError as error:
            skipped.append(f"keys, quotes and outputs: {error}")
        else:
            problems += [*_audits(inputs, whole, progress), *_projections(inputs, skipped, progress)]
    return CheckReport(
        snapshot=lake.head_id(),
        ok=not any(problem.severity == "error" for problem in problems),
        files_checked=len(holders) + len(snapshots) + len(unreadable) + len(databases),
        problems=problems,
        skipped=skipped,
    )


def _repair(lake: Lake, ids: list[str], whole: list[Manifest]) -> str:
    if lake.head_id() in ids:
        return f"Restore it from a backup, or {_way_back(whole)}."
    later = len([other for other in lake.ids() if int(other) > int(ids[-1])])
    labels = [label for label, labelled in History(lake).labels().items() if labelled in ids]
    commands = [*(f"`brain snapshot --unlabel '{label}'`" for label in labels), f"`brain gc --keep {max(later, 1)}`"]
    return f"The current snapshot is not affected. Restore it from a backup, or drop it: {', then '.join(commands)}."


def _way_back(whole: list[Manifest]) -> str:
    return f"run `brain rollback --to {whole[-1].id}` and then `brain compile`" if whole else START_AGAIN


def _pointers(lake: Lake, whole: list[Manifest]) -> Iterator[Problem]:
    try:
        lake.head()
    except DamageError:
        message = f"{lake.root / 'HEAD'}, or the manifest that it names in {lake.snapshots}, is missing or damaged."
        yield Problem(check="manifests", message=message, repair=f"Restore it from a backup, or {_way_back(whole)}.")
    for label, snapshot_id in History(lake).labels().items():
        if snapshot_id not in lake.ids():
            yield Problem(
                check="manifests",
                message=f"the label {label} names {lake.snapshots / snapshot_id}.json, which is missing.",
                repair=f"Restore it from a backup, or run `brain snapshot --unlabel '{label}'`.",
            )


def _databases(brain: BrainFolder, paths: list[Path]) -> Iterator[Problem]:
    for path in paths:
        try:
            with closing(sqlite3.connect(path, timeout=60)) as connection:
                verdict = connection.execute("pragma quick_check(1)").fetchone()[0]
        except sqlite3.DatabaseError as error:
            verdict = str(error)
        if verdict != "ok":
            otherwise = (
                "" if path.parent == brain.root else ", or delete it and have its results computed, or paid, again"
            )
            message = f"{path} is damaged: {' '.join(verdict.split())}."
            yield Problem(check="databases", message=message, repair=f"Restore it from a backup{otherwise}.")


def _staged(lake: Lake) -> Iterator[Problem]:
    """Work that is not published yet has no checksums, but a file that cannot be read would fail every compile."""
    for path in sorted(lake.staging.glob("[!.]*/[!.]*/*.parquet")):
        try:
            read_files(TABLES[path.stem], [path])
        except DamageError:
            repair = f"Delete {lake.staging}. The next compile does that work again, with the stored model results."
            yield Problem(check="staging", message=f"{path} is damaged.", repair=repair)


def _audits(inputs: Inputs, whole: list[Manifest], progress: Progress) -> Iterator[Problem]:
    progress.start("Checking keys and quotes")
    others = [snapshot for snapshot in whole if snapshot != inputs.head]
    for name, faults in run_audits(inputs.published).items():
        for fault in faults:
            yield Problem(
                check=name, message=f"{fault}.", repair=f"Run `brain compile`; failing that, {_way_back(others)}."
            )


def _projections(inputs: Inputs, skipped: list[str], progress: Progress) -> Iterator[Problem]:
    snapshot = inputs.snapshot
    for stage in PROJECTIONS:
        name, verify = stage.name, getattr(stage.module, "verify", None)
        progress.start(f"Checking {name}")
        receipt = Receipt(inputs.brain, name)
        shown, touched = receipt.snapshot_id(), receipt.touched_files()
        if shown not in (None, snapshot.manifest.id):
            faults = [f"{name} shows snapshot {shown}, not {snapshot.manifest.id}."]
        elif not (faults := [f"{path} is missing." for path in touched if not path.exists()]):
            if shown and receipt.stamp() != inputs.stamp(stage):
                skipped.append(f"{name}: another release, or other settings, made it. `brain compile` makes it again.")
                continue
            try:
                faults = list(verify(snapshot)) if verify else []
            except (BrainError, OSError) as error:
                faults = [f"{name} cannot be read: {describe(error)}"]
        if not faults and shown is None:
            message = f"{name} has no receipt: its last run did not finish, or {inputs.brain.state} was deleted."
            yield Problem(check=name, severity="warning", message=message, repair=REBUILD)
        elif not faults and touched and not verify:
            skipped.append(f"{name}: {touched[0]} was changed or copied since it was written, and is not compared.")
        if (more := len(faults) - MAX_PROBLEMS_OF_A_PROJECTION) > 0:
            faults[MAX_PROBLEMS_OF_A_PROJECTION:] = [f"and {more} more like these."]
        yield from (Problem(check=name, message=fault, repair=REBUILD) for fault in faults)
