"""`brain sql`, `export` and `analytics`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import complain, print_fields, print_json, print_table
from brain_pipeline.cli.progress import showing_progress
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.plurals import counted

app = typer.Typer()
Format = Literal["table", "csv", "parquet"]


@app.command()
def sql(
    query: str,
    format: Annotated[Format | None, typer.Option(help="By default a table, or as --output ends.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A file to write the result to.")] = None,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Run a read-only DuckDB query over the current snapshot."""
    opened, format = open_brain(brain), _format(format, output, as_json)
    if format == "table":
        print_rows(opened.sql(query), as_json)
    elif output is None:
        opened.sql_to(query, sys.stdout.buffer, format=format)
    else:
        rows = opened.sql_to(query, output, format=format)
        written = {"path": output.absolute(), "format": format, "rows": rows}
        print_json(written) if as_json else print(f"Wrote {counted(rows, 'row')} to {output}.")
    if "marts" in query.lower() and opened.marts_are_stale():
        complain("warning", "the marts are from an earlier snapshot. `brain analytics` builds them again.")


@app.command()
def export(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="By default export/ in the brain.")] = None,
    format: Annotated[Literal["parquet", "csv", "graphml"], typer.Option(help="GraphML holds the graph.")] = "parquet",
    tables: Annotated[str | None, typer.Option(metavar="A,B", help="Only these tables.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="DAY", help="The graph as it was known on this day.")] = None,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Write the tables with their data dictionary, or the graph, to a folder."""
    report = open_brain(brain).export(folder, format=format, tables=tables, as_of=as_of)
    if as_json:
        print_json(report)
    else:
        print(f"Exported snapshot {report.snapshot} as {counted(len(report.files), 'file')} in {report.path}.")
        print_fields({name: counted(rows, "row") for name, rows in report.rows.items()})


@app.command()
def analytics(brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Build and test the dbt models, which `brain sql` then shows in the schema marts."""
    opened = open_brain(brain)
    with showing_progress() as progress:
        report = opened.analytics(progress=progress)
    for warning in report.warnings:
        complain("warning", warning)
    if as_json:
        print_json(report)
    else:
        print(f"Built the marts of snapshot {report.snapshot}; {counted(report.tests_passed, 'test')} passed.")
        print_fields({f"marts.{name}": counted(rows, "row") for name, rows in report.marts.items()})
        print(f"\nQuery them with `brain sql`, or open {opened.path / report.path}")


def print_rows(rows: list[dict[str, object]], as_json: bool) -> None:
    if as_json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        print("No rows.")


def _format(asked: Format | None, output: Path | None, as_json: bool) -> Format:
    if output is not None:
        by_ending: dict[str, Format] = {".csv": "csv", ".parquet": "parquet"}
        if (format := asked or by_ending.get(output.suffix.lower(), "table")) == "table":
            raise UsageError(f"cannot tell how to write {output}. Add --format csv or --format parquet.")
        return format
    if asked in ("csv", "parquet") and as_json:
        raise UsageError(f"--json and --format {asked} both want standard output. Add --output FILE, or drop one.")
    if asked == "parquet" and sys.stdout.isatty():
        raise UsageError("Parquet is not for a terminal. Add --output FILE.")
    return asked or "table"
