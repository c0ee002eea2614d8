"""`brain ui`."""

import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer

from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import print_json

app = typer.Typer()


@app.command()
def ui(
    brain: BrainOption = ".",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port on 127.0.0.1.")] = 3000,
    verbose: Annotated[bool, typer.Option("--verbose", help="Also print what the daemon does, tick by tick.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Run Dagster's UI, and the daemon that keeps every brain fresh, until Ctrl-C."""
    from brain_pipeline import Brain
    from brain_pipeline.config.registry import brain_home
    from brain_pipeline.resources.services import serving

    if brain != "." or Brain.exists(brain):
        open_brain(brain).register()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # How a service manager says Ctrl-C.
    with suppress(KeyboardInterrupt), serving(brain_home(), port, "info" if verbose else "warning") as services:
        print_json({"url": services.url}) if as_json else print(f"Dagster is at {services.url}. Ctrl-C stops it.")
        sys.stdout.flush()
        services.wait()
