"""The options that every command takes."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from brain_pipeline import Brain


def brain_names() -> list[str]:
    """For the shell to complete."""
    from brain_pipeline.config.registry import Registry

    return list(Registry().brains())


BrainOption = Annotated[
    str,
    typer.Option(
        "--brain",
        envvar="BRAIN_DIR",
        metavar="DIR_OR_NAME",
        help="The brain's folder or its name.",
        autocompletion=brain_names,
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON value.")]


def open_brain(folder_or_name: str) -> "Brain":
    """`Brain` is imported here, so that `--help` does not wait for it."""
    from brain_pipeline import Brain

    return Brain(folder_or_name)
