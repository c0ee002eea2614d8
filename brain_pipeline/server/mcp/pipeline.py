"""The tools for asking, compiling and looking after a brain."""

from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from pydantic import Field

from brain_pipeline.schema.findings import Severity
from brain_pipeline.schema.maintenance import SnapshotInfo
from brain_pipeline.schema.reports import CompileReport
from brain_pipeline.schema.search import QueryResult
from brain_pipeline.schema.server import ServerStatus
from brain_pipeline.schema.traversal import Spine
from brain_pipeline.server.brains import BrainPool
from brain_pipeline.server.findings import Findings, page_of
from brain_pipeline.server.mcp.tool_support import BrainPath, Limit, Offset, reporting_to, tool

Time = Annotated[str | None, Field(description="A day or an RFC 3339 time, instead of `window`.")]


def add_tools(server: MCPServer, pool: BrainPool) -> None:
    @tool(server, read_only=True)
    def second_brain_query(
        question: Annotated[str, Field(description="A whole question, or some words. Double quotes mark a phrase.")],
        mode: Literal["auto", "wiki", "graph", "vector", "keyword"] = "auto",
        k: Annotated[int | None, Field(ge=1, le=100, description="The most passages: 6, or all that fit.")] = None,
        budget: Annotated[int | None, Field(description="The most tokens to return.")] = None,
        path: Annotated[str | None, Field(description="Only sources that match this glob, as `work/**`.")] = None,
        brain_path: BrainPath = None,
        as_of: Annotated[str | None, Field(description="A day, as 2026-03-02: answer as if it were then.")] = None,
        since: Annotated[str | None, Field(description="Only what was written from this day.")] = None,
        until: Annotated[str | None, Field(description="Only what was written up to this day.")] = None,
        exclude: Annotated[list[str] | None, Field(description="No passage with one of these words.")] = None,
    ) -> QueryResult:
        """Search the user's documents and memories. Returns quoted passages with their paths, the best first.

        Say when in the question: "now", "last week", "in March". A citation has its day, and says if it is superseded.
        Keep the mode auto unless it fails you: keyword is for exact words and ids, vector for meaning, graph for
        questions that join several documents, and wiki for one named thing. No citations means that the brain holds
        nothing relevant; say so instead of guessing. `answer` is null unless the brain has an LLM of its own.
        """
        filters = {"paths": path or (), "as_of": as_of, "since": since, "until": until, "exclude": exclude or ()}
        return pool.at(brain_path).query(question, mode=mode, k=k or (None if budget else 6), budget=budget, **filters)

    @tool(server, read_only=True)
    def graph_spine(
        entity: Annotated[str, Field(description="A name, or an id such as `venture:atlas`.")],
        depth: Annotated[int, Field(description="How many edges away, from 1 to 4.")] = 2,
        per_group: Annotated[int, Field(description="Items shown for each role, up to 200.")] = 10,
        roles: Annotated[list[str] | None, Field(description="Only these node types, in lower case.")] = None,
        hubs: Annotated[list[str] | None, Field(description="The node types to walk through.")] = None,
        window: Annotated[str | None, Field(description="Recent time only: `24h`, `7d`, `2w` or `3m`.")] = None,
        since: Time = None,
        until: Time = None,
        time_roles: Annotated[list[str] | None, Field(description="The roles that the time binds, or `*`.")] = None,
        as_of: Annotated[str | None, Field(description="A day: only what was stated by then, and held then.")] = None,
        brain_path: BrainPath = None,
    ) -> Spine:
        """Everything linked to one person, project or thing, grouped by role, in one call.

        Use it for "what is going on with X?" and for counts: a group's `total` is true even when its items are
        `capped`. An unknown entity is an error that lists candidates; call again with one of their ids. An item's
        `periods` say in which role and when a relation held; one with `has_ended` is history.
        """
        times: dict[str, Any] = {"window": window, "since": since, "until": until, "time_roles": time_roles}
        return pool.at(brain_path).brain.spine(
            entity, depth=depth, per_group=per_group, roles=roles, hubs=hubs, as_of=as_of, **times
        )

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
