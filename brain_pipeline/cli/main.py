"""Gathers the commands, and turns failures into messages and exit statuses."""

import gc
import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from brain_pipeline.cli import commands
from brain_pipeline.cli.help import GroupedCommands
from brain_pipeline.cli.output import complain
from brain_pipeline.core.errors import BrainError, describe
from brain_pipeline.core.gc_tuning import tune_collector

INTERRUPTED = 130
LIBRARY_SETTINGS = {
    # No step uses its threads, which spin when NumPy is imported.
    "OPENBLAS_NUM_THREADS": "1",
    # Polars' allocator would keep a pool for each thread, and give freed memory back to the system within a second.
    # Getting it again costs a page fault for every 4 KB, so here one step takes over what the one before has freed.
    "_RJEM_MALLOC_CONF": "narenas:1,oversize_threshold:0,dirty_decay_ms:10000",
}


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"brain-pipeline {version('brain-pipeline')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """The options that come before a command."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Compile documents into a cited knowledge graph, an Obsidian wiki and a lint report.",
        no_args_is_help=True,
        cls=GroupedCommands,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    for module in iter_modules(commands.__path__):
        app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main() -> None:
    tune_collector()
    for name, value in LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)
    # Into a pipe or a file, Windows would write its legacy code page, which agents and editors misread.
    encoding = "utf-8" if os.name == "nt" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        # On Windows, Typer would replace a glob for --path, or a question with `*`, by the names of files.
        build_app()(prog_name="brain", windows_expand_args=False)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (BrainError, OSError) as error:
        complain("error", describe(error))
        sys.exit(error.exit_status if isinstance(error, BrainError) else 1)
    except SystemExit as end:
        if end.code == INTERRUPTED:  # Typer's answer to Ctrl-C.
            complain("stopped", "the next run picks up the finished work.")
        raise
    except KeyboardInterrupt:  # While the commands were being gathered.
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # Or Python walks them all once more on its way out.
