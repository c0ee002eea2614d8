"""`Brain`'s methods for snapshots, rollback, gc and check."""

from datetime import UTC, date, datetime

from brain_pipeline.api.base import BrainBase, run_job
from brain_pipeline.config.registry import brain_home
from brain_pipeline.core.errors import BrainError, UsageError
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.history import History
from brain_pipeline.lake.store import Lake
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.schema.maintenance import CheckReport, GcReport, Problem, RollbackReport, SnapshotDiff, SnapshotInfo


class MaintenanceApi(BrainBase):
    """A snapshot is named by its id, a label, `HEAD`, or `HEAD~N` for the Nth kept one before the current one."""

    def snapshots(self) -> list[SnapshotInfo]:
        """The snapshots that are kept, newest first. `check` names any whose manifest is damaged."""
        history = History(Lake(self._folder().lake))
        return [history.describe(manifest) for manifest in reversed(history.readable()[0])]

    def snapshot(self, label: str | None = None, *, of: str = "HEAD", progress: Progress | None = None) -> SnapshotInfo:
        """Label a snapshot, so that `gc` keeps it. Without a label, the time serves as one."""
        with self._locked(progress) as folder:
            history = History(lake := Lake(folder.lake))
            manifest = lake.manifest(history.resolve(of))
            if label is not None or not history.describe(manifest).labels:
                history.label(f"kept-{datetime.now(UTC):%Y%m%dT%H%M%S}" if label is None else label, manifest.id)
            return history.describe(manifest)

    def unlabel(self, label: str, *, progress: Progress | None = None) -> str:
        """Remove a label. Returns the id of the snapshot that had it."""
        with self._locked(progress) as folder:
            return History(Lake(folder.lake)).unlabel(label)

    def diff(self, before: str = "HEAD~1", after: str = "HEAD", *, limit: int | None = None) -> SnapshotDiff:
        """The sources, nodes and edges that differ. `limit` caps the rows listed for each kind of change."""
        from brain_pipeline.lake.diff import diff_snapshots

        if limit is not None and limit < 0:
            raise UsageError(f"the limit cannot be {limit}. Use 0 or more.")
        history = History(lake := Lake(self._folder().lake))
        with lake.holding(history.resolve(before)) as old, lake.holding(history.resolve(after)) as new:
            return diff_snapshots(lake, old, new, limit)

    def rollback(self, to: str, *, progress: Progress | None = None) -> RollbackReport:
        """Bring back a snapshot with all its outputs, and pause automation until the next compile."""
        with self._locked(progress) as folder:
            lake = Lake(folder.lake)
            runner = Runner(folder, progress=progress)
            run_job(runner, "rollback", lead_rollback={"to": History(lake).resolve(to)})
            manifest = lake.require_head()
            return RollbackReport(
                snapshot=manifest.id,
                restored=manifest.restores or "",
                replaced=manifest.base if manifest.base in lake.ids() else None,
                paused=lake.is_paused(manifest),
                warnings=runner.warnings,
                failed_projections=runner.failed_projections,
            )

    def gc(self, keep: int | None = None, *, dry_run: bool = False, progress: Progress | None = None) -> GcReport:
        """Drop old snapshots, all that only they held, and old runs. `keep` keeps only so many, and labelled ones."""
        from brain_pipeline.maintenance.gc import collect, holds_forgotten

        if keep is not None and keep < 1:
            raise UsageError(f"gc cannot keep {keep} snapshots: the current one always stays. Use 1 or more.")
        # A compile that only drops a forgotten memory asks the model about no day.
        with self._writing(Options(unattended=True, last_day=date.min), progress) as runner:
            notes = []
            if (head := runner.inputs.head) and not dry_run and holds_forgotten(runner.inputs, head):
                try:
                    run_job(runner, "compile_brain")
                except BrainError as error:
                    notes.append(f"the current snapshot holds a forgotten memory, and the compile failed: {error}")
            report = collect(runner.inputs, runner.progress, keep, dry_run=dry_run)
            if not dry_run and (brain_home() / "dagster").exists():
                try:
                    report = report.model_copy(update=_prune_runs(runner.brain.config.brain.name, keep))
                except BrainError as error:
                    notes.append(f"Dagster's old runs were not deleted: {error}")
            report.not_erased += notes
            return report

    def check(self, *, repair: bool = False, progress: Progress | None = None) -> CheckReport:
        """Verify checksums, keys, quotes and outputs. `repair` makes the outputs again if one of them is at fault."""
        from brain_pipeline.maintenance.check import REBUILD, check

        with self._locked(progress) as folder:
            report = check(folder, progress or Progress())
            if not repair or not any(problem.repair == REBUILD for problem in report.problems):
                return report
            runner = Runner(folder, Options(reread=True), progress)
            run_job(runner, "refresh_outputs")
            report = check(folder, runner.progress)
            for name, why in runner.failed_projections.items():
                report.ok = False
                report.problems.append(Problem(check=name, message=f"{name} failed: {why}", repair=REBUILD))
            return report


def _prune_runs(brain: str, keep: int | None) -> dict[str, int]:
    from brain_pipeline.resources.instance import open_instance
    from brain_pipeline.resources.run_history import prune_runs

    with open_instance(brain_home()) as instance:
        return prune_runs(instance, brain, keep)
