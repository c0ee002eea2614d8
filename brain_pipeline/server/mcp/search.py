"""The tools that search the text and the graph. They return JSON, and a budget covers its keys and ids too."""

from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from pydantic import BaseModel, Field

from brain_pipeline.core.budget import count_tokens
from brain_pipeline.schema.search import QueryResult
from brain_pipeline.schema.traversal import Spine
from brain_pipeline.server.brains import BrainPool
from brain_pipeline.server.mcp.tool_support import BrainPath, tool

DEFAULT_K, DEFAULT_PER_GROUP = 6, 10
UNSIZED_BUDGET = 5000
"""For a call that gives no size at all. It only shortens the list, so what stays is whole."""
TOKENS_A_CITATION = 350
"""What a budget is expected to pay for each citation. Its ids and keys take about half."""

Time = Annotated[str | None, Field(description="A day or an RFC 3339 time, instead of `window`.")]
PerGroup = Annotated[int | None, Field(description=f"Items shown for each role: {DEFAULT_PER_GROUP}, or up to 200.")]
OptionalBudget = Annotated[int | None, Field(ge=1, description="The most tokens to return. 2500 serves most needs.")]


class Passages(QueryResult):
    more: str | None = None
    """How to get more."""


class Linked(Spine):
    more: str | None = None
    """How to get more."""


def add_tools(server: MCPServer, pool: BrainPool) -> None:
    @tool(server, read_only=True)
    def second_brain_query(
        question: Annotated[str, Field(description="A whole question, or some words. Double quotes mark a phrase.")],
        mode: Literal["auto", "wiki", "graph", "vector", "keyword"] = "auto",
        k: Annotated[int | None, Field(ge=1, le=100, description="The most passages: 6, or all that fit.")] = None,
        budget: OptionalBudget = None,
        path: Annotated[str | None, Field(description="Only sources that match this glob, as `work/**`.")] = None,
        brain_path: BrainPath = None,
        as_of: Annotated[str | None, Field(description="A day, as 2026-03-02: answer as if it were then.")] = None,
        since: Annotated[str | None, Field(description="Only what was written from this day.")] = None,
        until: Annotated[str | None, Field(description="Only what was written up to this day.")] = None,
        exclude: Annotated[list[str] | None, Field(description="No passage with one of these words.")] = None,
    ) -> Passages:
        """Search the user's documents and memories. Start here for any question. Returns quotes, the best first.

        Give a `budget` to get just the lines that answer; `…` marks a cut, and second_brain_source reads around it.
        Say when in the question: "now", "last week", "in March". A citation has its day, and says if it is superseded.
        Keep the mode auto unless it fails you: keyword is for exact words and ids, vector for meaning, graph for
        questions that join several documents, and wiki for one named thing. No citations means that the brain holds
        nothing relevant; say so instead of guessing. `answer` is null unless the brain has an LLM of its own.
        """
        filters = {"paths": path or (), "as_of": as_of, "since": since, "until": until, "exclude": exclude or ()}
        most = k or (max(1, budget // TOKENS_A_CITATION) if budget else DEFAULT_K)
        for_text = budget and max(1, budget // 2)
        found = Passages(**dict(pool.at(brain_path).query(question, mode=mode, k=most, budget=for_text, **filters)))
        if found.citations:
            found.more = f"Raise {'budget' if budget else 'k'}, or give a chunk_id to second_brain_source."
        room = budget or (None if k else UNSIZED_BUDGET)
        found.tokens = room or found.tokens  # The count's own digits take room too.
        # A written answer cites passages by their place, so then all of them stay.
        while room and len(found.citations) > 1 and found.answer is None and _tokens(found) > room:
            found.citations.pop()
        found.tokens = _tokens(found)
        return found

    @tool(server, read_only=True)
    def graph_spine(
        entity: Annotated[str, Field(description="A name, or an id such as `venture:atlas`.")],
        depth: Annotated[int, Field(description="How many edges away, from 1 to 4.")] = 2,
        per_group: PerGroup = None,
        roles: Annotated[list[str] | None, Field(description="Only these node types, in lower case.")] = None,
        hubs: Annotated[list[str] | None, Field(description="The node types to walk through.")] = None,
        window: Annotated[str | None, Field(description="Recent time only: `24h`, `7d`, `2w` or `3m`.")] = None,
        since: Time = None,
        until: Time = None,
        time_roles: Annotated[list[str] | None, Field(description="The roles that the time binds, or `*`.")] = None,
        as_of: Annotated[str | None, Field(description="A day: only what was stated by then, and held then.")] = None,
        brain_path: BrainPath = None,
        budget: OptionalBudget = None,
    ) -> Linked:
        """List and count what is linked to one person, project or thing, grouped by role. It gives names, not text.

        Use it for "which repos, people or meetings belong to X?" and "how many?": a group's `total` is true even when
        its items are `capped`. To learn what was said of X, use second_brain_page. An unknown entity is an error that
        lists candidates. An item's `periods` say in which role and when a relation held; `has_ended` marks history.
        """
        times: dict[str, Any] = {"window": window, "since": since, "until": until, "time_roles": time_roles}
        if per_group is None:
            per_group, budget = DEFAULT_PER_GROUP, budget or UNSIZED_BUDGET
        spine = pool.at(brain_path).brain.spine(
            entity, depth=depth, per_group=per_group, roles=roles, hubs=hubs, as_of=as_of, **times
        )
        return _within(Linked(**dict(spine), more="Name a role in `roles`, and raise `per_group` or `budget`."), budget)


def _within(spine: Linked, budget: int | None) -> Linked:
    """The longest group loses its last item until all fits. The totals always stay."""
    excess = _tokens(spine) - budget if budget else 0
    while excess > 0 and any(group.items for group in spine.groups):
        longest = max(reversed(spine.groups), key=lambda group: len(group.items))
        excess -= _tokens(longest.items.pop())
        longest.shown, longest.capped = len(longest.items), True
    if not any(group.capped for group in spine.groups):
        spine.more = None
    return spine


def _tokens(result: BaseModel) -> int:
    return count_tokens(result.model_dump_json(by_alias=True))
