"""`brain status` and `brain list`."""

from typing import Annotated

import typer

from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import print_fields, print_json, print_table
from brain_pipeline.core.progress import time_left

app = typer.Typer()


@app.command()
def status(brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Show what is published, and what is left to do."""
    state = open_brain(brain).status()
    if as_json:
        print_json(state)
        return
    print(f"{state.name} ({state.domain}) in {state.path}")
    for job in state.sync:
        print(f"  Sync {job.name}: {job.summary}")
    for away in state.away:
        print(f"  {away.message}")
    if run := state.running:
        step = f"{run.step}: {run.done:,} of {run.total:,}" if run.total else run.step
        left = f", {time_left(run.seconds_left)}" if run.seconds_left is not None else ""
        print(f"  Running since {run.started_at:%H:%M} UTC{left}. {step}")
    if state.published_at is None:
        print("  Nothing is published yet." if run else "  Not compiled yet. Run `brain compile`.")
        return
    behind = [name for name, is_current in state.projections.items() if not is_current]
    print_fields(
        {
            "Snapshot": f"{state.snapshot}, published {state.published_at:%Y-%m-%d %H:%M} UTC",
            "Tables": ", ".join(f"{state.rows[name]:,} {name}" for name in ("sources", "chunks", "nodes", "edges")),
            "Chunks": f"{state.pending_chunks:,} pending, {state.stale_chunks:,} stale",
            "Relations": f"found by {state.relations_by}",
            "Statements": f"found by {state.statements_by}",
            "Outputs": f"due at the next compile: {', '.join(behind)}" if behind else "up to date",
            "Automation": "paused by a rollback, until the next `brain compile`" if state.paused else "not paused",
            "Wiki": state.wiki,
        }
    )


@app.command("list")
def list_brains(
    forget: Annotated[
        str | None, typer.Option(metavar="NAME", help="Take a brain off the list first. Its folder is not touched.")
    ] = None,
    brain: Annotated[str, typer.Option("--brain", hidden=True)] = ".",
    as_json: JsonOption = False,
) -> None:
    """List the brains that are known by name, and to Dagster."""
    from brain_pipeline import Brain

    if forget is not None:
        Brain.unregister(forget)
    brains = Brain.registered()
    if as_json:
        print_json(brains)
    elif not brains:
        print("No brains yet. Make one with `brain init DIR`.")
    else:
        rows = [
            (
                one.name,
                one.snapshot,
                one.published_at and f"{one.published_at:%Y-%m-%d %H:%M}",
                one.path,
                one.error or "paused" * one.paused,
            )
            for one in brains
        ]
        print_table(("Name", "Snapshot", "Published (UTC)", "Folder", "Note"), rows)
