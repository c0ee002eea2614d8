"""The tools that list decisions and tasks, and give the brief."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from pydantic import Field

from brain_pipeline import Brain, UnknownEntity
from brain_pipeline.core.plurals import counted
from brain_pipeline.prompt_bundle.statements import statement_line
from brain_pipeline.schema.statements import Agenda, Brief, Kind
from brain_pipeline.server.brains import BrainPool
from brain_pipeline.server.mcp.paging import DEFAULT_BUDGET, Budget, more, paged
from brain_pipeline.server.mcp.tool_support import BrainPath, Offset, Since, Until, earlier_of, tool

MAX_ITEMS = 200
NEAREST_PASSAGES = 5
FALLIBLE = "Some are missed, so ask second_brain_query before you say that there is none."

About = Annotated[
    str | None, Field(description="A topic's or thing's name or id, or one or two words that must all stand in it.")
]
AsOf = Annotated[date | None, Field(description="Answer as if it were this day, with the statuses of then.")]


def add_tools(server: MCPServer, pool: BrainPool) -> None:
    @tool(server, read_only=True)
    def second_brain_decisions(
        about: About = None,
        owner: Annotated[str | None, Field(description="Who stated it.")] = None,
        status: Literal["standing", "superseded", "all"] = "standing",
        since: Since = None,
        until: Until = None,
        as_of: AsOf = None,
        offset: Offset = 0,
        budget: Budget = DEFAULT_BUDGET,
        brain_path: BrainPath = None,
    ) -> str:
        """List what was decided, the newest first, each with its day, its quote and its passage's id.

        Use it for "what did we decide about X?" and "does that still hold?". With the status all, it also shows what
        was superseded, and by which words. For why something was decided, read its passage with second_brain_source.
        If none is about what you name, you get the nearest passages instead.
        """
        filters: dict[str, Any] = {"about": about, "owner": owner, "since": since, "until": until, "as_of": as_of}
        return listing_text(pool.at(brain_path).brain, "decision", status, filters, offset, budget)

    @tool(server, read_only=True)
    def second_brain_tasks(
        about: About = None,
        owner: Annotated[str | None, Field(description="Who is to do it: a name, a handle or an id.")] = None,
        status: Literal["open", "done", "dropped", "all"] = "open",
        since: Since = None,
        until: Until = None,
        as_of: AsOf = None,
        offset: Offset = 0,
        budget: Budget = DEFAULT_BUDGET,
        brain_path: BrainPath = None,
    ) -> str:
        """List who is to do what, the newest first, each with its owner, due day, quote and passage's id.

        Use it for "what is on X's plate?" and "what is still to do?". For "who took on Y?" and "was it done?", give the
        status all. Open means that no note says it was done, so mind the day on which it was last stated.
        """
        filters: dict[str, Any] = {"about": about, "owner": owner, "since": since, "until": until, "as_of": as_of}
        return listing_text(pool.at(brain_path).brain, "task", status, filters, offset, budget)

    @tool(server, read_only=True)
    def second_brain_brief(
        since: Annotated[date | None, Field(description="By default, 30 days before the latest note.")] = None,
        until: Annotated[date | None, Field(description="By default, today.")] = None,
        about: About = None,
        as_of: Annotated[date | None, Field(description="Answer as if it were this day.")] = None,
        offset: Offset = 0,
        budget: Budget = DEFAULT_BUDGET,
        brain_path: BrainPath = None,
    ) -> str:
        """Catch up on a period: what was decided, changed, done, overdue and newly taken on, and the notes it covers.

        Use it for "what did I miss?", "what happened in March?" and at the start of work. It also quotes how each item
        of the agenda ended. For more of what was discussed, ask second_brain_query with the same days.
        """
        last = earlier_of(until, as_of)
        return brief_text(pool.at(brain_path).brain.brief(since=since, until=last, about=about), offset, budget)


def listing_text(brain: Brain, kind: Kind, status: str, filters: dict[str, Any], offset: int, budget: int) -> str:
    noun, listed = kind if status == "all" else f"{status} {kind}", brain.tasks if kind == "task" else brain.decisions
    try:
        page = listed(**filters, status=status, limit=MAX_ITEMS, offset=offset)
    except UnknownEntity as unknown:
        if unknown.entity != filters["about"]:
            raise
        return _nearest_passages(brain, noun, filters, budget)
    if page.total:
        lines = list(map(statement_line, page.items))
        return paged(f"{counted(page.total, noun)}.", lines, budget, lambda shown: more(offset + shown, page.total))
    if filters["about"]:
        return _nearest_passages(brain, noun, filters, budget)
    return f"No {noun} was found. {FALLIBLE}"


def _nearest_passages(brain: Brain, noun: str, filters: dict[str, Any], budget: int) -> str:
    """The notes may hold it in other words, or in a sentence that was not taken for a decision or a task."""
    days = {name: filters[name] for name in ("since", "until", "as_of")}
    asked = " ".join(filter(None, [filters["owner"], filters["about"]]))
    found = brain.query(asked, budget=budget // 2, k=NEAREST_PASSAGES, answer=False, **days)
    head = f"No {noun} about “{filters['about']}” was found. "
    head += "These passages are the nearest in the notes:" if found.citations else "No passage fits either."
    lines = [f"\n[{each.path} {each.chunk_id}] {each.circumstances()}\n{each.text}" for each in found.citations]
    return paged(head, lines, budget, lambda _: "For more, use second_brain_query." if lines else "")


def brief_text(brief: Brief, offset: int, budget: int) -> str:
    sections = _sections(brief)
    counts = ", ".join(f"{len(lines)} {title}" for title, lines in sections.items() if lines)
    about = f" about {brief.about}" if brief.about else ""
    head = f"Brief{about}, {brief.since} to {brief.until}, from {counted(len(brief.paths), 'dated source')}"
    head += f": {counts}." if counts else f". No decision, task or change of role was found. {FALLIBLE}"
    sections["sources"] = [f"- {source_id}" for source_id in brief.source_ids]
    sections["discussed"] = [line for each in reversed(brief.discussed) for line in _agenda_lines(each)]
    lines = list(_under_titles(sections, offset))
    return paged(head, lines[offset:], budget, lambda shown: more(offset + shown, len(lines)))


def _agenda_lines(agenda: Agenda) -> Iterator[str]:
    quoted = [gist for gist in agenda.gists if gist.quotes]
    for gist in quoted:
        yield f"- {agenda.day}: {gist.item or 'under no item'}: " + " ".join(f"“{quote}”" for quote in gist.quotes)
    if rest := [item for item in agenda.items if all(item != gist.item for gist in quoted)]:
        yield f"- {agenda.day}: {'; '.join(rest)}"


def _sections(brief: Brief) -> dict[str, list[str]]:
    """What matters most comes first, and within a section the newest, since a budget cuts the end."""
    stated = {
        "decided": brief.decided,
        "changed": brief.changed,
        "overdue": brief.overdue,
        "done": brief.done,
        "opened": brief.opened,
        "carried over": brief.carried_over,
    }
    roles = [
        f"- {role.day}: {role.subject}, {role.relation} {role.object}, {role.change}"
        + (f": “{' '.join(role.quote.split())}” [{role.source_id}]" if role.quote else "")
        for role in reversed(brief.roles)
    ]
    return {title: [statement_line(item) for item in reversed(items)] for title, items in stated.items()} | {
        "changes of role": roles
    }


def _under_titles(sections: dict[str, list[str]], offset: int) -> Iterator[str]:
    """A title goes with its section's first line, and with the line at which a further call begins."""
    titled = ((title, place, line) for title, lines in sections.items() for place, line in enumerate(lines))
    for number, (title, place, line) in enumerate(titled):
        yield f"## {title.capitalize()}\n{line}" if place == 0 or number == offset else line
