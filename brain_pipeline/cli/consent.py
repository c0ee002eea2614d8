"""Asks the person at a terminal to accept an estimate."""

import sys
from collections.abc import Callable
from typing import TypeVar

import typer

from brain_pipeline.core.errors import UsageError

Result = TypeVar("Result")


def with_consent(command: Callable[[bool], Result], yes: bool) -> Result:
    """Run `command(yes)`. If it needs consent and someone is there to give it, ask, and run it again."""
    from brain_pipeline.models.llm import ConsentNeeded

    try:
        return command(yes)
    except ConsentNeeded as needed:
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        typer.echo(f"{needed.question} Go ahead? [y/N] ", err=True, nl=False)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise UsageError("the estimate was not accepted, so nothing was sent.")
    return command(True)
