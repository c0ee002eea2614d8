"""What the MCP tools share: the brain argument, error messages and progress reports."""

import inspect
from collections.abc import Callable
from datetime import date
from functools import partial, wraps
from itertools import count
from typing import Annotated, Any, TypeVar

import anyio.to_thread
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from brain_pipeline.core.errors import BrainError, UsageError, describe
from brain_pipeline.schema.server import Step
from brain_pipeline.server.jobs import Listener

Value = TypeVar("Value")

BrainPath = Annotated[
    str | None, Field(description="A registered brain's folder or name. Leave it out for the server's own brain.")
]
Limit = Annotated[int, Field(ge=1, le=200)]
Offset = Annotated[int, Field(ge=0, description="How many to skip, for a further page.")]
Since = Annotated[date | None, Field(description="Only what was stated from this day.")]
Until = Annotated[date | None, Field(description="Only what was stated up to this day.")]


class StrictServer(MCPServer):
    """The SDK drops an argument that it does not know, so a misspelt `dry_run` would start a real compile."""

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None) -> Any:
        known = next((each.input_schema["properties"] for each in await self.list_tools() if each.name == name), None)
        if known is not None and (unknown := [argument for argument in arguments if argument not in known]):
            raise ToolError(f"{name} has no argument `{unknown[0]}`. It takes {', '.join(known)}.")
        return await super().call_tool(name, arguments, context)


def tool(server: MCPServer, *, read_only: bool = False, destructive: bool = False) -> Callable[[Any], None]:
    """Register a function. An expected failure reaches the agent as an error with its remedy."""

    def register(function: Callable[..., Any]) -> None:
        @wraps(function)
        async def call(**arguments: Any) -> Any:
            try:
                if inspect.iscoroutinefunction(function):
                    return await function(**arguments)
                return await anyio.to_thread.run_sync(partial(function, **arguments))
            except (BrainError, OSError) as error:
                raise ToolError(describe(error)) from error

        hints = ToolAnnotations(read_only_hint=read_only, destructive_hint=destructive, open_world_hint=False)
        # Text would be sent a second time, wrapped in JSON.
        is_structured = function.__annotations__["return"] is not str
        server.add_tool(call, description=inspect.getdoc(function), annotations=hints, structured_output=is_structured)

    return register


def reporting_to(context: Context) -> Listener:
    """The protocol wants one number that only grows, and stages begin anew, so it counts the reports."""
    reports = count(1)

    async def report(step: Step) -> None:
        await context.report_progress(next(reports), message=str(step))

    return report


def earlier_of(until: date | None, as_of: date | None) -> date | None:
    return min(filter(None, (until, as_of)), default=None)


def needed(value: Value | None, name: str, action: str) -> Value:
    if value is None:
        raise UsageError(f"the action {action} needs `{name}`. Call it again with that.")
    return value
