"""`brain lint`."""

from itertools import groupby
from typing import Annotated

import typer

from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import counted, print_json
from brain_pipeline.core.errors import BrainError

MAX_SHOWN_OF_A_KIND = 20

app = typer.Typer()


@app.command()
def lint(
    brain: BrainOption = ".",
    strict: Annotated[bool, typer.Option("--strict", help="Exit with status 1 on any error or warning.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List what needs attention in the current snapshot."""
    report = open_brain(brain).lint()
    if as_json:
        print_json(report)
    else:
        print(f"{counted(len(report.findings), 'finding')} in snapshot {report.snapshot}.")
        for (severity, kind), group in groupby(report.findings, key=lambda found: (found.severity, found.kind)):
            messages = [found.message for found in group]
            print(f"\n{kind} ({severity}, {len(messages):,})", *messages[:MAX_SHOWN_OF_A_KIND], sep="\n  ")
            if len(messages) > MAX_SHOWN_OF_A_KIND:
                print(f"  and {len(messages) - MAX_SHOWN_OF_A_KIND:,} more; --json gives them all.")
        for check in report.skipped:
            print(f"\n{check.kind} was not checked: {check.reason}")
    if strict and (serious := sum(found.severity != "info" for found in report.findings)):
        raise BrainError(f"lint has {counted(serious, 'finding')} above the level info. Mend them, or drop --strict.")
