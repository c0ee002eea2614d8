"""The tools for memories and for gated knowledge."""

from datetime import date
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from pydantic import BaseModel, Field

from brain_pipeline.core.errors import UsageError
from brain_pipeline.schema.memories import Kind, Outcome, Severity, State, Verdict
from brain_pipeline.server.brains import BrainPool
from brain_pipeline.server.mcp.tool_support import BrainPath, Limit, Offset, Since, Until, earlier_of, needed, tool

Id = Annotated[str | None, Field(description="An id from an earlier result.")]
Query = Annotated[str | None, Field(description="Words to look for.")]
Tags = Annotated[list[str] | None, Field(description="Tags to give it, or to filter by.")]
Entities = Annotated[list[str] | None, Field(description="Names or ids of what it is about.")]

IN_USE: tuple[State, ...] = ("draft", "reviewed", "active")


def add_tools(server: MCPServer, pool: BrainPool) -> None:
    @tool(server, destructive=True)
    def brain_memory(
        action: Literal["add", "search", "list", "forget", "diary"],
        text: Annotated[str | None, Field(description="One statement that makes sense on its own.")] = None,
        query: Query = None,
        id: Id = None,
        kind: Kind | None = None,
        tags: Tags = None,
        entities: Entities = None,
        source_ref: Annotated[str | None, Field(description="A key; a later text under it replaces this.")] = None,
        day: Annotated[date | None, Field(description="The diary's day. By default, today.")] = None,
        dry_run: Annotated[bool, Field(description="For forget: only show what would be erased.")] = False,
        limit: Limit = 10,
        offset: Offset = 0,
        brain_path: BrainPath = None,
        since: Since = None,
        until: Until = None,
        as_of: Until = None,
    ) -> dict[str, Any]:
        """Keep and find what the user has said. For what you concluded yourself, and for rules, use brain_knowledge.

        - add (text; kind, tags, entities, source_ref): in force at once. `decision` is added, duplicate or superseded.
        - search (query; kind, tags, since, until): the best matches first.
        - list (kind, tags, since, until): the latest first.
        - forget (id; dry_run): erases it and its events' words for good. Do so only when the user asks.
        - diary (day; text): shows a day, after adding the text if there is one.
        """
        brain = pool.at(brain_path).brain
        filters: dict[str, Any] = {"kinds": kind or (), "tags": tags or (), "limit": limit, "offset": offset}
        filters |= {"since": since, "until": earlier_of(until, as_of)}
        match action:
            case "add" if kind == "rule":
                raise UsageError("a rule reaches every later prompt, so it is reviewed. Add it with brain_knowledge.")
            case "add":
                statement = needed(text, "text", action)
                return _plain(
                    brain.remember(
                        statement, kind=kind, tags=tags or (), entities=entities or (), source_ref=source_ref
                    )
                )
            case "search":
                return _plain(brain.search_memories(needed(query, "query", action), **filters))
            case "list":
                return _plain(brain.memories(**filters))
            case "forget":
                return _plain(brain.forget_memory(needed(id, "id", action), dry_run=dry_run))
            case "diary":
                if text is not None:
                    brain.add_to_diary(text, day=day, tags=tags or ())
                return _plain(brain.diary(day))

    @tool(server)
    def brain_knowledge(
        action: Literal["add", "get", "outcome", "review", "search", "stats"],
        text: Annotated[str | None, Field(description="One lesson, fact or rule that makes sense on its own.")] = None,
        query: Query = None,
        id: Id = None,
        kind: Literal["fact", "decision", "rule"] | None = None,
        confidence: Annotated[float | None, Field(ge=0, le=1, description="How sure you are. By default, 0.5.")] = None,
        tags: Tags = None,
        entities: Entities = None,
        severity: Severity | None = None,
        triggers: Annotated[list[str] | None, Field(description="Words in a prompt that call up the rule.")] = None,
        activities: Annotated[list[str] | None, Field(description="Activities that call it up, as `commit`.")] = None,
        outcome: Outcome | None = None,
        verdict: Verdict | None = None,
        note: Annotated[str, Field(description="Why, for an outcome or a review.")] = "",
        state: State | None = None,
        limit: Limit = 10,
        offset: Offset = 0,
        brain_path: BrainPath = None,
        since: Since = None,
        until: Until = None,
        as_of: Until = None,
    ) -> dict[str, Any]:
        """Propose what you learned, such as the fix for an error or a rule, and say how it worked out later.

        A proposal is a draft. It reaches queries and prompts only after the verdicts reviewed and then accepted.

        - add (text; kind, confidence, tags, entities; for a rule severity, triggers, activities). With id it updates
          that entry, which needs a higher confidence than is stored: otherwise `decision` is gated and nothing changes.
        - get (id): the entry with all its revisions.
        - outcome (id, outcome; note): what came of using it, which moves its confidence.
        - review (id, verdict; note): one step on, or rejected, which only the user can undo. Accept only what
          the user agreed to.
        - search (query; state, kind, tags, since, until): drafts too, so search before you add.
        - stats: counts by state and kind.
        """
        brain = pool.at(brain_path).brain
        match action:
            case "add":
                proposed = brain.remember(
                    needed(text, "text", action),
                    by_agent=True,
                    updates=id,
                    kind=kind,
                    confidence=confidence,
                    tags=tags or (),
                    entities=entities or (),
                    severity=severity,
                    triggers=triggers or (),
                    activities=activities or (),
                )
                return _plain(proposed)
            case "get":
                return _plain(brain.memory(needed(id, "id", action)))
            case "outcome":
                happened: Outcome = needed(outcome, "outcome", action)
                return _plain(brain.record_outcome(needed(id, "id", action), happened, note=note))
            case "review":
                decided: Verdict = needed(verdict, "verdict", action)
                return _plain(brain.review_memory(needed(id, "id", action), decided, note=note))
            case "search":
                words, states = needed(query, "query", action), state or IN_USE
                filters: dict[str, Any] = {"kinds": kind or (), "tags": tags or (), "limit": limit, "offset": offset}
                filters |= {"since": since, "until": earlier_of(until, as_of)}
                return _plain(brain.search_memories(words, states=states, **filters))
            case "stats":
                return _plain(brain.memory_counts())


def _plain(result: BaseModel) -> dict[str, Any]:
    return result.model_dump(mode="json", exclude_none=True)
