"""`Brain`'s methods for SQL, exports and the dbt marts."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from brain_pipeline.analytics.marts import Marts
from brain_pipeline.api.base import BrainBase, run_job
from brain_pipeline.core.errors import BrainError, UsageError, describe
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.store import Lake
from brain_pipeline.schema.analytics import AnalyticsReport, ExportFormat, ExportReport, TableFormat

if TYPE_CHECKING:
    from brain_pipeline.graph.arguments import Names
    from brain_pipeline.graph.window import Moment


class AnalyticsApi(BrainBase):
    def sql(self, query: str) -> list[dict[str, Any]]:
        """Run one read-only DuckDB query over the current snapshot, the journal's tables and the marts."""
        from brain_pipeline.analytics.sql import running
        from brain_pipeline.graph.connection import rows_of

        with running(self._folder(), query) as result:
            return rows_of(result)

    def sql_to(self, query: str, output: str | Path | BinaryIO, *, format: TableFormat) -> int:
        """Write a query's result to a path or a binary stream, and return its number of rows."""
        from brain_pipeline.analytics.export import refuse_own_files, writing_to
        from brain_pipeline.analytics.sql import running
        from brain_pipeline.analytics.table_files import write_result

        if format not in ("csv", "parquet"):
            raise UsageError(f"the format cannot be {format!r}. Allowed: csv, parquet.")
        with running(folder := self._folder(), query) as result:
            if not isinstance(output, str | Path):
                return write_result(result, format, output)
            refuse_own_files(folder, path := Path(output).expanduser())
            if path.exists() and not path.is_file():
                raise UsageError(f"{path} is no ordinary file. Name one, or leave it out to use standard output.")
            try:
                with writing_to(path.resolve()) as file:
                    return write_result(result, format, file)
            except OSError as error:
                raise BrainError(describe(error)) from error

    def export(
        self,
        folder: str | Path | None = None,
        *,
        format: ExportFormat = "parquet",
        tables: "Names" = None,
        as_of: "Moment" = None,
    ) -> ExportReport:
        """Write some tables, or all, with their data dictionary; or the graph. The default folder is `export/`."""
        from brain_pipeline.analytics.export import export
        from brain_pipeline.graph.window import day_of

        target = Path(folder).expanduser().absolute() if folder else self.path / "export"
        try:
            return export(self._snapshot(), target, format, tables, day_of(as_of))
        except OSError as error:
            raise BrainError(describe(error)) from error

    def analytics(self, *, progress: Progress | None = None) -> AnalyticsReport:
        """Build and test the dbt models on the current snapshot. If a test fails, the earlier marts stay."""
        with self._writing(progress=progress) as runner:
            runner.inputs.lake.require_head()
            run_job(runner, "analytics")
            if report := Marts(runner.brain).report():
                return report
            raise BrainError("the marts were removed while they were being built. Run `brain analytics` again.")

    def marts_are_stale(self) -> bool:
        """Whether the marts were built, and from another snapshot than the current one."""
        marts = Marts(folder := self._folder())
        report = marts.report()
        return bool(marts.files()) and (report is None or report.snapshot != Lake(folder.lake).head_id())
