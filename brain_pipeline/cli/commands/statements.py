"""`brain decisions`, `tasks` and `brief`, and the corrections: `close`, `reopen`, `reassign` and `reject`."""

from typing import Annotated

import typer

from brain_pipeline.cli.commands.lint import Later, apply_decision
from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import print_json
from brain_pipeline.cli.page_options import Limit, Offset
from brain_pipeline.cli.statement_output import print_brief, print_statements

app = typer.Typer()

About = Annotated[str | None, typer.Option(metavar="NODE", help="Only what concerns this topic, person or thing.")]
Since = Annotated[str | None, typer.Option(metavar="DAY", help="From this day on.")]
Until = Annotated[str | None, typer.Option(metavar="DAY", help="Through this day.")]
AsOf = Annotated[str | None, typer.Option(metavar="DAY", help="As it stood on this day.")]
Id = Annotated[str, typer.Argument(metavar="ID", help="As `brain decisions`, `tasks` or `brief` shows it.")]


@app.command()
def decisions(
    about: About = None,
    owner: Annotated[str | None, typer.Option(metavar="NODE", help="Only what this person stated.")] = None,
    status: Annotated[str, typer.Option(help="standing, superseded or all.")] = "standing",
    since: Since = None,
    until: Until = None,
    as_of: AsOf = None,
    limit: Limit = 100,
    offset: Offset = 0,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """List what was decided and still stands, the newest first."""
    page = open_brain(brain).decisions(
        about=about, owner=owner, status=status, since=since, until=until, as_of=as_of, limit=limit, offset=offset
    )
    print_json(page) if as_json else print_statements(page, "decision", status)


@app.command()
def tasks(
    about: About = None,
    owner: Annotated[str | None, typer.Option(metavar="NODE", help="Only what this person is to do.")] = None,
    status: Annotated[str, typer.Option(help="open, done, dropped or all.")] = "open",
    since: Since = None,
    until: Until = None,
    as_of: AsOf = None,
    limit: Limit = 100,
    offset: Offset = 0,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """List who is to do what, the newest first."""
    page = open_brain(brain).tasks(
        about=about, owner=owner, status=status, since=since, until=until, as_of=as_of, limit=limit, offset=offset
    )
    print_json(page) if as_json else print_statements(page, "task", status)


@app.command()
def brief(
    since: Annotated[
        str | None, typer.Option(metavar="DAY", help="By default, 30 days before the latest note.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DAY", help="By default, today.")] = None,
    about: About = None,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Catch up: what was decided, opened, done, overdue and changed."""
    result = open_brain(brain).brief(since=since, until=until, about=about)
    print_json(result) if as_json else print_brief(result)


@app.command()
def close(
    statement_id: Id,
    dropped: Annotated[bool, typer.Option("--dropped", help="The task was given up, and not done.")] = False,
    later: Later = False,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Mark a task as done, or a decision as no longer standing."""
    opened = open_brain(brain)
    apply_decision(opened, opened.close_statement(statement_id, dropped=dropped), later, as_json)


@app.command()
def reopen(statement_id: Id, later: Later = False, brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Say that a task is still open, or that a decision still stands."""
    opened = open_brain(brain)
    apply_decision(opened, opened.reopen_statement(statement_id), later, as_json)


@app.command()
def reassign(
    statement_id: Id,
    owner: Annotated[str, typer.Argument(help="The new owner's id or name.")],
    later: Later = False,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Give a task another owner."""
    opened = open_brain(brain)
    apply_decision(opened, opened.reassign_statement(statement_id, owner), later, as_json)


@app.command()
def reject(statement_id: Id, later: Later = False, brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Say that some words are no decision or task. `brain reopen` takes that back."""
    opened = open_brain(brain)
    apply_decision(opened, opened.reject_statement(statement_id), later, as_json)
