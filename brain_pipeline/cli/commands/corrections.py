"""`brain retype`, `brain wrong` and `brain alias`."""

from typing import Annotated

import typer

from brain_pipeline.cli.commands.lint import Later, apply_decision
from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain

app = typer.Typer()
Node = Annotated[str, typer.Argument(help="A node's id or name.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take the correction back.")]


@app.command()
def retype(
    node: Node,
    node_type: Annotated[str | None, typer.Argument(metavar="[TYPE]", help="Such as Organization.")] = None,
    undo: Undo = False,
    later: Later = False,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Give a node another type, in this and every later build."""
    opened = open_brain(brain)
    apply_decision(opened, opened.retype(node, node_type, undo=undo), later, as_json)


@app.command()
def wrong(
    subject: Annotated[str, typer.Argument(help="A node's id or name, an edge's id, or an edge's start.")],
    edge_type: Annotated[str | None, typer.Argument(help="The edge's type, such as WORKS_FOR.")] = None,
    end: Annotated[str | None, typer.Argument(help="The edge's end: a node, or a source's path.")] = None,
    undo: Undo = False,
    later: Later = False,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Mark a node or an edge as wrong, which keeps it out of this and every later build."""
    opened = open_brain(brain)
    apply_decision(opened, opened.mark_wrong(subject, edge_type, end, undo=undo), later, as_json)


@app.command()
def alias(
    node: Node,
    name: Annotated[str, typer.Argument(help="Another name for it, as the sources write it.")],
    undo: Undo = False,
    later: Later = False,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Add another name of a node, so that every mention of that name counts for it."""
    opened = open_brain(brain)
    apply_decision(opened, opened.add_alias(node, name, undo=undo), later, as_json)
