"""Asks the person at a terminal to confirm. A script is never asked."""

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
        if not is_at_a_terminal():
            raise
        question = needed.question
    if not agrees(f"{question} Go ahead?"):
        raise UsageError("the estimate was not accepted, so nothing was sent.")
    return command(True)


def is_at_a_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def agrees(question: str) -> bool:
    typer.echo(f"{question} [y/N] ", err=True, nl=False)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
