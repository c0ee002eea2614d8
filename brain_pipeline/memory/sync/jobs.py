"""Running the declared jobs, and keeping each one's cursor and last result."""

from collections.abc import Sequence
from pkgutil import resolve_name

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.sections.memory import SyncJob
from brain_pipeline.core.errors import NotFoundError, UsageError, describe
from brain_pipeline.core.hashing import digest
from brain_pipeline.domains.spec import Domain
from brain_pipeline.memory import session as sessions
from brain_pipeline.memory.sync.run import Kind, SyncRun
from brain_pipeline.schema.sync import SyncResult

PLUGIN_GROUP = "brain_pipeline.sync"
BUILT_IN = {"git": "brain_pipeline.memory.sync.git:sync_git", "sql": "brain_pipeline.memory.sync.sql:sync_sql"}


def choose_jobs(brain: BrainFolder, names: Sequence[str] = ()) -> list[SyncJob]:
    """Those that are named, or all."""
    jobs = {job.name: job for job in brain.config.sync.jobs}
    if unknown := [name for name in names if name not in jobs]:
        known = f"The jobs are {', '.join(jobs)}" if jobs else "Declare it under [[sync.jobs]] in config.toml"
        raise NotFoundError(f"there is no sync job {unknown[0]}. {known}.")
    return [job for name, job in jobs.items() if name in (names or jobs)]


def last_results(brain: BrainFolder, names: Sequence[str] = ()) -> list[SyncResult]:
    return [_stored(brain, job)[0] for job in choose_jobs(brain, names)]


def due_jobs(brain: BrainFolder) -> list[str]:
    """A job is due an interval after its last run, good or bad, and at once when its options change."""
    now, due = sessions.clock(), []
    for job in brain.config.sync.jobs:
        result, is_current = _stored(brain, job)
        if not (is_current and result.ran_at and result.ran_at <= now < result.ran_at + job.interval):
            due.append(job.name)
    return due


def run_sync(brain: BrainFolder, domain: Domain, job: SyncJob, *, restart: bool = False) -> SyncResult:
    """A failure is the job's result, and leaves its cursor where it was."""
    last, is_current = _stored(brain, job)
    cursor = last.cursor if is_current and not restart else None
    result = SyncResult(name=job.name, kind=job.kind, outcome="ok", ran_at=sessions.clock(), cursor=cursor)
    try:
        reached = _kind(job.kind)(SyncRun(brain, domain, job, cursor, result))
        result.cursor = None if reached is None else str(reached)
    except Exception as error:  # Whatever a plugin does must cost no other job.
        result.outcome, result.error = "failed", describe(error).encode(errors="replace").decode()
    with sessions.writing(brain) as session:
        row = [job.name, _settings_id(brain, job), result.cursor, result.model_dump_json()]
        session.run("insert or replace into sync_jobs (name, settings_id, cursor, result) values (?, ?, ?, ?)", row)
    return result


def _stored(brain: BrainFolder, job: SyncJob) -> tuple[SyncResult, bool]:
    """The last result, and whether it came of the options as they are now."""
    with sessions.reading(brain) as session:
        for row in session.rows("select settings_id, result from sync_jobs where name = ?", [job.name]):
            return SyncResult.model_validate_json(row["result"]), row["settings_id"] == _settings_id(brain, job)
    return SyncResult(name=job.name, kind=job.kind), False


def _settings_id(brain: BrainFolder, job: SyncJob) -> str:
    return digest(job.model_dump(mode="json", exclude={"every"}), brain.config.brain.domain)


def _kind(name: str) -> Kind:
    from importlib.metadata import entry_points

    kinds = {point.name: point.value for point in entry_points(group=PLUGIN_GROUP)} | BUILT_IN
    if name not in kinds:
        raise UsageError(f"there is no kind {name!r}. Install its plugin, or use one of {', '.join(sorted(kinds))}.")
    kind: Kind = resolve_name(kinds[name])
    return kind
