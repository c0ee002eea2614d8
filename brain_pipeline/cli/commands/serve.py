"""`brain serve`, `brain mcp` and `brain hook`."""

import logging
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import complain, print_json
from brain_pipeline.core.errors import BrainError, UsageError, describe
from brain_pipeline.server import DASHBOARD, DEFAULT_PORT, TOKEN_VARIABLE

app = typer.Typer()


@app.command()
def serve(
    brain: BrainOption = ".",
    host: Annotated[str, typer.Option(help=f"The address. Any but loopback needs {TOKEN_VARIABLE}.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = DEFAULT_PORT,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that clients call this machine by.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Serve the HTTP API and the dashboard, until Ctrl-C."""
    from brain_pipeline.server.guard import Access

    access, opened = Access.for_address(host, allow_host or ()), open_brain(brain)

    from brain_pipeline.server.web_server import WebServer

    _prepare_to_serve()
    with suppress(KeyboardInterrupt):
        server = WebServer(opened, access, host, port)
        if as_json:
            print_json({"url": server.url, "dashboard": f"{server.url}{DASHBOARD}"})
        else:
            print(f"The dashboard of {opened.name} is at {server.url}{DASHBOARD}. Ctrl-C stops it.")
        sys.stdout.flush()
        server.run()


@app.command()
def mcp(brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Serve an agent over standard input and output, with the Model Context Protocol."""
    from brain_pipeline import Brain

    # A client starts it in any folder. Without a brain there, each call names one.
    opened = open_brain(brain) if brain != "." or Brain.exists(brain) else None

    from brain_pipeline.server.mcp import serve_agent

    _prepare_to_serve()
    with suppress(KeyboardInterrupt):
        serve_agent(opened)


class _NeverBlocking(TyperCommand):
    """To Claude Code, status 2 means to drop the prompt or refuse the tool. Status 1 only shows the error."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            if getattr(error, "exit_code", None) != UsageError.exit_status:
                raise
            # The user is shown only the first line, which would be the usage.
            reason = getattr(error, "format_message", error.__str__)()
            raise BrainError(f"brain hook: {reason} See `brain hook --help`.") from error


@app.command(cls=_NeverBlocking)
def hook(
    brain: Annotated[
        str | None,
        typer.Option("--brain", envvar="BRAIN_DIR", metavar="DIR_OR_NAME", help="By default, the server's own."),
    ] = None,
    url: Annotated[str, typer.Option(help="Where `brain serve` listens.")] = f"http://127.0.0.1:{DEFAULT_PORT}",
    budget: Annotated[int, typer.Option(help="The most tokens to add to a prompt.")] = 1500,
    activity: Annotated[list[str] | None, typer.Option(help="What the agent is doing, for choosing rules.")] = None,
    record: Annotated[bool, typer.Option(help="Keep prompts and replies as events.")] = True,
    timeout: Annotated[float, typer.Option(help="Seconds after which the agent goes on without.")] = 2.0,
    as_json: JsonOption = False,
) -> None:
    """Read a coding agent's hook input, and print the prompt bundle for it. It never blocks the agent."""
    from brain_pipeline.config.registry import brain_home
    from brain_pipeline.server.hook import Hook, Turn

    fetched: list[tuple[Hook, Turn, dict[str, Any]]] = []
    turns: list[Turn] = []
    warnings: list[str] = []  # The thread may be abandoned, and must not hold standard error when Python exits.

    def ask() -> None:
        try:
            with open(0, "rb", buffering=0, closefd=False) as given:
                turns.append(turn := Turn.read(given.read().decode(errors="replace")))
            is_folder = brain and Path(brain).expanduser().is_dir()
            client = Hook(url, open_brain(brain).name if brain and is_folder else brain, brain_home(), timeout)
            if record:
                client.note(turn)
            if bundle := client.fetch(turn, budget, activity or []):
                fetched.append((client, turn, bundle))
            client.deliver()
        except Exception as error:  # The agent goes on without.
            warnings.append(describe(error))

    # One deadline for all of it: a socket's own timeout begins anew with each byte.
    worker = threading.Thread(target=ask, daemon=True)
    worker.start()
    worker.join(timeout)
    if worker.is_alive():
        warnings.append(f"the brain took longer than {timeout:g} s, so the agent goes on. See --timeout.")
    output: dict[str, Any] = {}
    for client, turn, bundle in fetched[:1]:
        warnings.extend(bundle["warnings"])
        if bundle["text"]:
            output["hookSpecificOutput"] = {"hookEventName": turn.event, "additionalContext": bundle["text"]}
        try:
            client.mark_given(turn, bundle["ids"])
        except OSError as error:
            warnings.append(describe(error))
    for warning in warnings:
        complain("warning", warning)
    if warnings:
        # Claude Code shows its user this field, and never the standard error of a hook that succeeds.
        output["systemMessage"] = f"brain hook: {' '.join(warnings)}"
    if as_json or (warnings and any(turn.is_a_hooks_input for turn in turns)):
        print_json(output)
    elif "hookSpecificOutput" in output:
        print(output["hookSpecificOutput"]["additionalContext"])


def _prepare_to_serve() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s: %(message)s", stream=sys.stderr)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # How a service manager says Ctrl-C.
