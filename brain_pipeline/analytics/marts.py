"""Where the results of the dbt models lie, and which snapshot they show."""

import shutil
from pathlib import Path

from pydantic import ValidationError

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.lake.retention import RetainedSnapshots
from brain_pipeline.schema.analytics import SNAPSHOT_TABLE, AnalyticsReport


class Marts:
    def __init__(self, brain: BrainFolder) -> None:
        self.database = brain.graph / "marts.duckdb"
        self.folder = brain.graph / "marts"
        """The same tables as Parquet, a file each."""
        self.report_file = self.folder / "report.json"
        self.workspace = brain.state / "dbt"
        """Where dbt builds, and leaves its log."""

    def files(self) -> list[Path]:
        return sorted(self.folder.glob("*.parquet"))

    def report(self) -> AnalyticsReport | None:
        """The report of the last build, unless it was cut short."""
        try:
            return AnalyticsReport.model_validate_json(self.report_file.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def remove_database(self) -> list[str]:
        """A file that holds someone's own tables is set aside. Returns the warning that says so."""
        from brain_pipeline.analytics.dbt_models import mart_names
        from brain_pipeline.analytics.set_aside import set_aside_if_changed

        ours = {*mart_names(), *(path.stem for path in self.files()), SNAPSHOT_TABLE}
        warnings = set_aside_if_changed(self.database, ours)
        self.database.unlink(missing_ok=True)
        return warnings


def sweep(brain: BrainFolder, kept: RetainedSnapshots) -> list[str]:
    """The marts hold names and titles, so they go when their snapshot does."""
    marts = Marts(brain)
    # A build that was killed leaves its databases, and the log of one that failed may quote a row.
    if any(marts.workspace.glob("*.duckdb*")) or (kept.is_erasing and marts.workspace.exists()):
        shutil.rmtree(marts.workspace)
    if (report := marts.report()) and any(snapshot.id == report.snapshot for snapshot in kept.snapshots):
        return []
    warnings = marts.remove_database() if marts.database.exists() else []
    if marts.folder.exists():
        shutil.rmtree(marts.folder)
    return warnings
