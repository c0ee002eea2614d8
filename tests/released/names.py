"""Lists the public names of the installed product, one a line. docs/upgrading.md says how a release records them."""

import dataclasses
import inspect
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import typing
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name

from pydantic import BaseModel
from typer.main import get_command

import brain_pipeline
from brain_pipeline import Brain, plugins
from brain_pipeline.cli.main import build_app

PROGRAM = Path(sys.executable).with_name("brain")
DOCUMENTED_IMPORTS = (
    "brain_pipeline.assets.jobs:nightly",
    "brain_pipeline.definitions:defs",
    "brain_pipeline.resources.watchlist:ask_each_brain",
    "brain_pipeline.sources.generated:record_source",
)


def public_names(brain):
    """`brain` is any compiled brain. Its marts are built, to learn their columns."""
    kinds = (python_names(), command_names(), dagster_names(), route_names(brain), tool_names(), stored_names(brain))
    return sorted({name for names in kinds for name in names})


def python_names():
    paths = [f"{module.__name__}:{name}" for module in (brain_pipeline, plugins) for name in module.__all__]
    for path in (*paths, *DOCUMENTED_IMPORTS):
        value, name = resolve_name(path), path.partition(":")[2]
        yield f"import {path}"
        yield from _parameters(name, value)
        if inspect.isclass(value):
            yield from (f"attribute {name}.{member}" for member in _members(value))
            for member in _members(value):
                yield from _parameters(f"{name}.{member}", getattr(value, member, None))
    for name, method in inspect.getmembers(Brain, inspect.isroutine):
        if not name.startswith("_"):
            result = inspect.signature(method).return_annotation
            # A result that is named in quotes is imported late, and its fields cannot be listed.
            yield from (f"result Brain.{name} {field}" for field in _fields(result))


def _members(kind):
    """What the product's own classes define, without what they inherit from a library."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("brain_pipeline")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    return [name for name in names if not name.startswith(("_", "model_"))]


def _parameters(name, function):
    if inspect.isclass(function) and issubclass(function, Exception):
        return
    if inspect.isclass(function) or inspect.isfunction(function) or inspect.ismethod(function):
        parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
        for position, each in enumerate(parameters, 1):
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                yield f"parameter {name} {each.name}"
            if each.kind == each.POSITIONAL_OR_KEYWORD:
                yield f"position {name} {position} {each.name}"


def _fields(kind, within=()):
    """Dotted paths, so that a result's class may be renamed."""
    for argument in typing.get_args(kind):
        yield from _fields(argument, within)
    if not inspect.isclass(kind) or kind in within:
        return
    if issubclass(kind, BaseModel):
        fields = {name: field.annotation for name, field in kind.model_fields.items()}
    elif dataclasses.is_dataclass(kind):
        fields = {field.name: field.type for field in dataclasses.fields(kind)}
    else:
        return
    for name in _members(kind):
        yield name
        yield from (f"{name}.{inner}" for inner in _fields(fields.get(name), (*within, kind)))


def command_names(command=None, words="brain"):
    command = command or get_command(build_app())
    yield f"command {words}"
    for parameter in command.params:
        flags = [flag for flag in (*parameter.opts, *parameter.secondary_opts) if flag.startswith("-")]
        yield from (f"flag {words} {flag}" for flag in flags)
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_names(inner, f"{words} {name}")


def dagster_names():
    repository = resolve_name("brain_pipeline.definitions:defs").get_repository_def()
    graph = repository.asset_graph
    yield from (f"asset {key.to_user_string()}" for key in graph.get_all_asset_keys())
    yield from (f"check {key.asset_key.to_user_string()} {key.name}" for key in graph.asset_check_keys)
    yield from (f"job {name}" for name in repository.job_names if not name.startswith("_"))
    yield from (f"sensor {sensor.name}" for sensor in repository.sensor_defs)
    yield from (f"schedule {schedule.name}" for schedule in repository.schedule_defs)


def route_names(brain):
    with serving(brain) as get:
        api = get("/openapi.json")
    for path, methods in api["paths"].items():
        for method, route in methods.items():
            name = f"route {method.upper()} {path}"
            yield name
            yield from (f"{name} {each['in']} {each['name']}" for each in route.get("parameters", []))
            yield from (f"{name} body {key}" for key in _keys(route.get("requestBody"), api))
            replies = [reply for status, reply in route["responses"].items() if status.startswith("2")]
            yield from (f"{name} reply {key}" for key in _keys(replies, api))


def _keys(schema, api):
    """The outermost keys of the objects that a part of the OpenAPI document describes."""
    if isinstance(schema, dict) and "$ref" in schema:
        schema = api["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    if isinstance(schema, dict) and "properties" in schema:
        yield from schema["properties"]
    elif isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from _keys(part, api)


@contextmanager
def serving(brain):
    """Run `brain serve`, and yield a function from a path to the JSON there."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path):
        with opener.open(f"http://127.0.0.1:{port}{path}", timeout=120) as reply:
            return json.load(reply)

    with subprocess.Popen([PROGRAM, "serve", "--brain", brain.path, "--port", str(port)], stdout=2) as server:
        try:
            while not _is_listening(port):
                assert server.poll() is None, "the server did not start"
                time.sleep(0.1)
            yield get
        finally:
            server.terminate()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def tool_names():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "names", "version": "1"}}
    with subprocess.Popen([PROGRAM, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline()) if "id" in message else None

        send(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        tools = send(id=2, method="tools/list")["result"]["tools"]
    for tool in tools:
        yield f"tool {tool['name']}"
        for name, schema in tool["inputSchema"]["properties"].items():
            yield f"tool {tool['name']} {name}"
            yield from (f"tool {tool['name']} {name} {choice}" for choice in schema.get("enum", []))


def stored_names(brain):
    yield from (f"setting {key}" for key in brain.settings())
    brain.analytics()
    for row in brain.sql("select table_schema, table_name, column_name, data_type from information_schema.columns"):
        yield "column {table_schema}.{table_name}.{column_name} {data_type}".format(**row)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BRAIN_HOME"] = f"{folder}/home"
        sample = Brain.init(f"{folder}/brain", models=False)
        (sample.path / "raw/inbox/note.md").write_text("A letter came from Marta Okonedo.\n", encoding="utf-8")
        sample.compile()
        Path(sys.argv[1]).write_text("".join(f"{name}\n" for name in public_names(sample)), encoding="utf-8")
