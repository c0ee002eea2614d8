"""`brain lint`, and the decisions that answer it: `dismiss`, `merge` and `split`."""

from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from brain_pipeline.cli.commands.compile import WORK_LEFT
from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import complain, print_json
from brain_pipeline.cli.progress import showing_progress
from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.plurals import counted

if TYPE_CHECKING:
    from brain_pipeline import Brain
    from brain_pipeline.schema.findings import Decision, Finding, LintReport
    from brain_pipeline.schema.statements import StatementCorrection

MAX_SHOWN_OF_A_KIND = 10

app = typer.Typer()
Later = Annotated[bool, typer.Option("--no-compile", help="Only record it, and leave it to the next compile.")]


@app.command()
def lint(
    brain: BrainOption = ".",
    strict: Annotated[bool, typer.Option("--strict", help="Exit with status 1 on any error or warning.")] = False,
    show_all: Annotated[
        bool, typer.Option("--all", help="Print every finding, and not the first of each kind.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """List what needs attention, beginning with what is new and matters most."""
    report = open_brain(brain).lint()
    if as_json:
        print_json(report)
    else:
        _print_report(report, None if show_all else MAX_SHOWN_OF_A_KIND)
    if strict and (serious := sum(found.severity != "info" for found in report.findings)):
        raise BrainError(f"lint has {counted(serious, 'finding')} above the level info. Mend them, or drop --strict.")


@app.command()
def dismiss(
    finding_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="As `brain lint` shows them.")],
    undo: Annotated[bool, typer.Option("--undo", help="Bring dismissed findings back.")] = False,
    later: Later = False,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Hear no more of some findings."""
    opened = open_brain(brain)
    apply_decision(opened, opened.dismiss(*finding_ids, undo=undo), later, as_json)


@app.command()
def merge(
    keep: Annotated[str, typer.Argument(help="The id or name of the node that stays.")],
    other: Annotated[str, typer.Argument(help="The node that becomes a part of it.")],
    later: Later = False,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Make two nodes one, in this and every later build."""
    opened = open_brain(brain)
    apply_decision(opened, opened.merge(keep, other), later, as_json)


@app.command()
def split(
    node: Annotated[str, typer.Argument(help="An id or name. On its own, its merges are taken back.")],
    other: Annotated[str | None, typer.Argument(help="A node that is not the same thing.")] = None,
    source: Annotated[list[str] | None, typer.Option(metavar="PATH", help="A source that means another thing.")] = None,
    alias: Annotated[str | None, typer.Option(help="One of its aliases that is another thing's name.")] = None,
    name: Annotated[str | None, typer.Option(help="What to call the node that is split off.")] = None,
    later: Later = False,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Take a merge back, or make some mentions of a node a node of their own."""
    opened = open_brain(brain)
    apply_decision(opened, opened.split(node, other, sources=source or (), alias=alias, name=name), later, as_json)


def apply_decision(brain: "Brain", decision: "Decision | StatementCorrection", later: bool, as_json: bool) -> None:
    if not later:
        try:
            with showing_progress() as progress:
                decision.compiled = brain.compile(progress=progress)
        except BrainError:
            complain("note", "the decision is recorded, and the next compile that succeeds applies it.")
            raise
        for warning in decision.compiled.warnings:
            complain("warning", warning)
    if as_json:
        print_json(decision)
    else:
        print(decision.message + " The next compile applies it." * later)
    if decision.compiled and decision.compiled.work_left:
        raise typer.Exit(WORK_LEFT)


def _print_report(report: "LintReport", limit: int | None) -> None:
    new = sum(found.is_new for found in report.findings)
    print(f"{counted(len(report.findings), 'finding')} in snapshot {report.snapshot}{f', {new:,} new' if new else ''}.")
    for (is_new, severity, kind), group in groupby(report.findings, key=lambda found: found.group):
        findings = list(group)
        print(f"\n{'new ' * is_new}{kind} ({severity}, {len(findings):,})", *map(_lines, findings[:limit]), sep="\n  ")
        if limit and len(findings) > limit:
            print(f"  and {len(findings) - limit:,} more; --all prints them.")
    for check in report.skipped:
        print(f"\n{check.kind} was not fully checked: {check.reason}")
    if report.findings:
        print("\n`brain dismiss ID` silences a finding for good.")


def _lines(found: "Finding") -> str:
    heading = found.message.partition('": ')[0] + '"' if found.quotes else found.message
    return f"{found.finding_id}  {heading}" + "".join(f"\n      {quote.path}: {quote.text}" for quote in found.quotes)
