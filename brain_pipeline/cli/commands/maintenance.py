"""`brain snapshot`, `snapshots`, `diff`, `rollback`, `gc` and `check`."""

from typing import Annotated

import typer

from brain_pipeline.cli.commands.compile import WORK_LEFT
from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import complain, print_fields, print_json, print_table
from brain_pipeline.cli.progress import showing_progress
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.plurals import counted

NAMES = "An id, a label, HEAD or HEAD~N."
SIGNS = {"added": "+", "removed": "-", "changed": "~"}
ROWS_TO_PRINT = 10

app = typer.Typer()


@app.command()
def snapshot(
    brain: BrainOption = ".",
    label: Annotated[str | None, typer.Option(help="The label. By default, the time.")] = None,
    of: Annotated[str, typer.Option(metavar="SNAPSHOT", help=f"The snapshot to label. {NAMES}")] = "HEAD",
    unlabel: Annotated[str | None, typer.Option(metavar="LABEL", help="Remove a label instead.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Label the current snapshot, so that it is kept until you say otherwise."""
    if label is not None and unlabel is not None:
        raise UsageError("--label and --unlabel cannot be given together. Run one, and then the other.")
    with showing_progress() as progress:
        if unlabel is None:
            info = open_brain(brain).snapshot(label, of=of, progress=progress)
            result: object = info
            message = f"Snapshot {info.id} is kept as {', '.join(info.labels)}."
        else:
            result = {"id": (snapshot_id := open_brain(brain).unlabel(unlabel, progress=progress))}
            message = f"Snapshot {snapshot_id} no longer has the label {unlabel}."
    print_json(result) if as_json else print(message)


@app.command()
def snapshots(brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """List the snapshots that are kept, newest first."""
    kept = open_brain(brain).snapshots()
    if as_json:
        print_json(kept)
    elif not kept:
        print("Not compiled yet. Run `brain compile`.")
    else:
        rows = []
        for one in kept:
            files = ", ".join(f"{count:,} {change}" for change in SIGNS if (count := getattr(one.files, change)))
            what = f"rollback to {one.restores}" if one.restores else files or "no file changed"
            when = f"{one.published_at:%Y-%m-%d %H:%M}"
            rows.append(
                (one.id + " *" * one.current, when, what, one.sources, one.nodes, one.edges, ", ".join(one.labels))
            )
        print_table(("Snapshot", "Published (UTC)", "Change", "Sources", "Nodes", "Edges", "Labels"), rows)


@app.command()
def diff(
    before: Annotated[str, typer.Argument(help=NAMES)] = "HEAD~1",
    after: Annotated[str, typer.Argument(help=NAMES)] = "HEAD",
    brain: BrainOption = ".",
    limit: Annotated[int | None, typer.Option(help="Rows to list for each kind of change: 10, or all in JSON.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show the sources, nodes and edges that differ between two snapshots."""
    found = open_brain(brain).diff(before, after, limit=ROWS_TO_PRINT if limit is None and not as_json else limit)
    if as_json:
        print_json(found)
        return
    print(f"From snapshot {found.before} to {found.after}")
    for name, table in (("Sources", found.sources), ("Nodes", found.nodes), ("Edges", found.edges)):
        print(f"\n{name}: {table.added:,} added, {table.removed:,} removed, {table.changed:,} changed")
        if table.by_type:
            print_fields(
                {
                    kind: " ".join(f"{SIGNS[change]}{count:,}" for change, count in counts.items() if count)
                    for kind, counts in table.by_type.items()
                }
            )
        for row in table.rows:
            print(f"  {SIGNS[row.change]} {row.id}" + (f" ({', '.join(row.columns)})" if row.columns else ""))
        if more := table.added + table.removed + table.changed - len(table.rows):
            print(f"  and {more:,} more; --limit or --json lists them")


@app.command()
def rollback(
    to: Annotated[str, typer.Option(metavar="SNAPSHOT", help=NAMES)],
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Bring back a snapshot: the tables, the wiki and every other output."""
    with showing_progress() as progress:
        report = open_brain(brain).rollback(to, progress=progress)
    failures = [
        f"{name} failed; `brain check --repair` tries again: {why}" for name, why in report.failed_projections.items()
    ]
    for warning in [*report.warnings, *failures]:
        complain("warning", warning)
    if as_json:
        print_json(report)
    else:
        print(f"Restored snapshot {report.restored}, as snapshot {report.snapshot}.")
        undo = {"To undo": f"brain rollback --to {report.replaced}"} if report.replaced else {}
        print_fields({"Automation": "paused until the next `brain compile`"} | undo)
    if failures:
        raise typer.Exit(WORK_LEFT)


@app.command()
def gc(
    brain: BrainOption = ".",
    keep: Annotated[int | None, typer.Option(help="Keep only this many snapshots, and the labelled ones.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say which snapshots would go, and erase nothing.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Drop old snapshots and runs, and erase all that only they held."""
    with showing_progress() as progress:
        report = open_brain(brain).gc(keep, dry_run=dry_run, progress=progress)
    for note in report.not_erased:
        complain("not erased", note)
    if as_json:
        print_json(report)
    elif dry_run:
        print_fields(
            {"Would keep": ", ".join(report.kept) or "none", "Would drop": ", ".join(report.removed) or "none"}
        )
    else:
        print(
            f"Kept {counted(len(report.kept), 'snapshot')} and dropped {len(report.removed):,}, with "
            f"{counted(report.files_removed, 'file')} and {counted(report.results_removed, 'model result')}: "
            f"{report.bytes_freed / 1e6:,.1f} MB."
        )
        if runs := report.runs_removed:
            print(f"Deleted {counted(runs, 'old run')} from Dagster: {report.history_bytes_freed / 1e6:,.1f} MB.")


@app.command()
def check(
    brain: BrainOption = ".",
    repair: Annotated[bool, typer.Option("--repair", help="Make faulty outputs again from the snapshot.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Verify checksums, keys, quotes and outputs. Each error names its repair."""
    with showing_progress() as progress:
        report = open_brain(brain).check(repair=repair, progress=progress)
    for problem in report.problems:
        complain(problem.severity, f"{problem.message}\n  {problem.repair}")
    for reason in report.skipped:
        complain("skipped", reason)
    if as_json:
        print_json(report)
    elif report.ok:
        print(f"No damage in {counted(report.files_checked, 'stored file')}, or in what is made from them.")
    if not report.ok:
        raise typer.Exit(1)
