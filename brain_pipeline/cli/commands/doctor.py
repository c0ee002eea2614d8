"""`brain doctor`."""

from itertools import groupby
from typing import Annotated

import typer

from brain_pipeline.cli.options import JsonOption
from brain_pipeline.cli.output import print_json
from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.plurals import counted

app = typer.Typer()


@app.command()
def doctor(
    brain: Annotated[
        str | None,
        typer.Option("--brain", envvar="BRAIN_DIR", metavar="DIR_OR_NAME", help="By default, every known brain."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Check the installation, models, disks, locks and servers, and name each remedy.

    It changes no brain, downloads nothing and asks no model. The exit status is 1 if a check failed.
    """
    from brain_pipeline.doctor.report import diagnose

    report = diagnose(brain)
    if as_json:
        print_json(report)
    else:
        for folder, checks in groupby(report.checks, lambda check: check.brain):
            print(f"\n{folder}" if folder else f"brain-pipeline {report.version}")
            for check in checks:
                print(f"  {check.status:<8} {check.subject:<12} {check.message}")
    if failed := [check.subject for check in report.checks if check.status == "failed"]:
        raise BrainError(f"{counted(len(failed), 'check')} failed: {', '.join(dict.fromkeys(failed))}.")
