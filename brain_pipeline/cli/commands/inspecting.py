"""`brain status`."""

import typer

from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import print_fields, print_json

app = typer.Typer()


@app.command()
def status(brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Show what is published, and what is left to do."""
    state = open_brain(brain).status()
    if as_json:
        print_json(state)
        return
    print(f"{state.name} ({state.domain}) in {state.path}")
    if state.published_at is None:
        print("  Not compiled yet. Run `brain compile`.")
        return
    behind = [name for name, is_current in state.projections.items() if not is_current]
    print_fields(
        {
            "Snapshot": f"{state.snapshot}, published {state.published_at:%Y-%m-%d %H:%M} UTC",
            "Tables": ", ".join(f"{state.rows[name]:,} {name}" for name in ("sources", "chunks", "nodes", "edges")),
            "Chunks": f"{state.pending_chunks:,} pending, {state.stale_chunks:,} stale",
            "Outputs": f"due at the next compile: {', '.join(behind)}" if behind else "up to date",
            "Wiki": state.wiki,
        }
    )
