"""The tools for compiling and looking after a brain."""

from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from pydantic import Field

from brain_pipeline.schema.findings import Severity
from brain_pipeline.schema.maintenance import SnapshotInfo
from brain_pipeline.schema.reports import CompileReport
from brain_pipeline.schema.server import ServerStatus
from brain_pipeline.server.brains import BrainPool
from brain_pipeline.server.findings import Findings, page_of
from brain_pipeline.server.mcp.tool_support import BrainPath, Limit, Offset, reporting_to, tool


def add_tools(server: MCPServer, pool: BrainPool) -> None:
    @tool(server)
    async def second_brain_compile(
        context: Context,
        dry_run: Annotated[bool, Field(description="Only say what would be done, and what it would cost.")] = False,
        brain_path: BrainPath = None,
    ) -> CompileReport:
        """Read new and changed files, and bring the graph, search, the wiki and lint up to date.

        Call it after files have changed. It can take minutes, reports progress, and lets queries go on. If the brain
        uses an LLM, do a dry run first and show the user the cost. With `pending_chunks` above 0 or any
        `failed_projections` or `away`, work is left: read `warnings`.
        """
        return await pool.at(brain_path).jobs.compile(reporting_to(context), dry_run=dry_run)

    @tool(server, read_only=True)
    def second_brain_lint(
        kind: Annotated[str | None, Field(description="One kind, such as `contradiction` or `broken_link`.")] = None,
        severity: Severity | None = None,
        limit: Limit = 25,
        offset: Offset = 0,
        brain_path: BrainPath = None,
    ) -> Findings:
        """What is wrong in the user's notes as of the last compile: contradictions, broken links, duplicates and more.

        Each finding names its files and the remedy. `by_kind` counts all; `skipped` lists checks that did not run.
        """
        report = pool.at(brain_path).brain.lint()
        return page_of(report, [kind] if kind else [], [severity] if severity else [], limit, offset)

    @tool(server)
    def second_brain_snapshot(
        label: Annotated[str | None, Field(description="Such as `before-import`. By default, the time.")] = None,
        brain_path: BrainPath = None,
    ) -> SnapshotInfo:
        """Label the current state, so that it is kept and the user can return with `brain rollback --to LABEL`.

        Call it before a large import or a change of settings. It waits for a compile that is running.
        """
        return pool.at(brain_path).brain.snapshot(label)

    @tool(server, read_only=True)
    def second_brain_status(brain_path: BrainPath = None) -> ServerStatus:
        """Whether the brain is ready, busy, or has a warning or an error, with its snapshot and its tables' sizes.

        Call it when results look old or missing. `message` says what is running, or what to do.
        """
        return pool.at(brain_path).status()
