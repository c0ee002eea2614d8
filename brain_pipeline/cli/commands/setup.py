"""`brain init` and `brain config`."""

from pathlib import Path
from typing import Annotated

import typer

from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import cell_text, print_json, print_table

app = typer.Typer()
config = typer.Typer(help="Show or change the settings in config.toml.", no_args_is_help=True)
app.add_typer(config, name="config")


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the brain will live.")],
    source: Annotated[list[Path] | None, typer.Option(help="A folder to read. May be repeated.")] = None,
    name: Annotated[str | None, typer.Option(help="The brain's name, if not the folder's.")] = None,
    domain: Annotated[str, typer.Option(help="The set of node and edge types.")] = "general",
    language: Annotated[str, typer.Option(help="The sources' main language.")] = "en",
    vault: Annotated[Path | None, typer.Option(help="An Obsidian vault to put the wiki in.")] = None,
    backend: Annotated[str, typer.Option(help="The graph database.")] = "duckdb",
    no_models: Annotated[bool, typer.Option("--no-models", help="Use rules only, and download nothing.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a new brain."""
    from brain_pipeline import Brain

    brain = Brain.init(
        folder,
        sources=source or (),
        name=name,
        domain=domain,
        language=language,
        vault=vault,
        backend=backend,
        models=not no_models,
    )
    if as_json:
        print_json({"name": brain.name, "path": brain.path})
    else:
        print(f"Made the brain {brain.name} in {brain.path}.")
        print(f"{'Now' if source else 'Put files in its raw/inbox, and'} run: brain compile --brain {folder}")


@config.command("get")
def get_setting(
    key: Annotated[str | None, typer.Argument(help="Such as compiler.extractor. Without it, all are listed.")] = None,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Show a setting."""
    from brain_pipeline.config.settings import meaning_of

    opened = open_brain(brain)
    if key is not None:
        value = opened.get_config(key)
        print_json({"key": key, "value": value}) if as_json else print(cell_text(value))
    elif as_json:
        print_json([{"key": name, "value": value} for name, value in opened.settings().items()])
    else:
        rows = ((name, value, meaning_of(name)) for name, value in opened.settings().items())
        print_table(("key", "value", "meaning"), rows)


@config.command("set", context_settings={"ignore_unknown_options": True})
def set_setting(
    key: str,
    value: Annotated[str, typer.Argument(help="TOML, or else a plain string.")],
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Change a setting."""
    from brain_pipeline.config.toml_file import parse_value

    _change(brain, key, parse_value(key, value), as_json)


@config.command("unset")
def unset_setting(key: str, brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Give a setting its default again."""
    _change(brain, key, None, as_json)


def _change(brain: str, key: str, value: object, as_json: bool) -> None:
    opened = open_brain(brain)
    opened.set_config(key, value)
    stored = opened.get_config(key)
    if as_json:
        print_json({"key": key, "value": stored})
    else:
        print(f"{key} is not set." if stored is None else f"{key} = {cell_text(stored)}")
