"""`brain sql`."""

import typer

from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import print_json, print_table

app = typer.Typer()


@app.command()
def sql(query: str, brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Run a read-only DuckDB query over the current snapshot."""
    rows = open_brain(brain).sql(query)
    if as_json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        print("No rows.")
