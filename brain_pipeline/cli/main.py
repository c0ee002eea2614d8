"""Gathers the commands, and turns failures into messages and exit statuses."""

import gc
import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from brain_pipeline.cli import commands
from brain_pipeline.cli.output import complain
from brain_pipeline.core.errors import BrainError, describe
from brain_pipeline.core.gc_tuning import tune_collector

INTERRUPTED = 130


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Compile documents into a cited knowledge graph, an Obsidian wiki and a lint report.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in iter_modules(commands.__path__):
        app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main() -> None:
    tune_collector()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # No step uses its threads, which spin when NumPy is imported.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        build_app()(prog_name="brain")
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
