"""`brain remember`, `brain memory` and `brain diary`."""

import re
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brain_pipeline.cli.consent import agrees, is_at_a_terminal
from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import print_fields, print_json, print_table
from brain_pipeline.cli.page_options import Limit, Offset, Since, Until, parse_day, parse_when, print_rest
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.plurals import counted

if TYPE_CHECKING:
    from brain_pipeline.schema.memories import Forgotten, Memory, Remembered

MAX_LISTED_CHARS = 100
DAYS_AGO = {"today": 0, "yesterday": 1}
DAY_SHAPE = re.compile(r"\d{4}-\d\d?-\d\d?")

app = typer.Typer()
memory_app = typer.Typer(help="List, show, search, archive, forget, promote and reject memories.")
app.add_typer(memory_app, name="memory")

MemoryId = Annotated[str, typer.Argument(metavar="ID")]
Kinds = Annotated[list[str] | None, typer.Option("--kind", help="fact, decision, rule, diary or rollup.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="A tag. Repeat it for several.")]
States = Annotated[list[str] | None, typer.Option("--state", help="A state, or `all`. By default, active.")]
Sources = Annotated[list[str] | None, typer.Option("--source", help="An event source, person, agent or pipeline.")]
Reason = Annotated[str, typer.Option(help="Why; it is kept with the change.")]


@app.command()
def remember(
    text: str,
    brain: BrainOption = ".",
    kind: Annotated[str | None, typer.Option(help="fact (the default), decision, rule, diary or rollup.")] = None,
    tag: Tags = None,
    entity: Annotated[list[str] | None, typer.Option(help="The id or name of a thing to link it to.")] = None,
    ref: Annotated[str | None, typer.Option(help="Its identity: it supersedes the memory with the same one.")] = None,
    updates: Annotated[str | None, typer.Option(metavar="ID", help="The memory that it supersedes.")] = None,
    confidence: Annotated[float | None, typer.Option(help="From 0 to 1.")] = None,
    valid_at: Annotated[str | None, typer.Option(metavar="DAY_OR_TIME", help="The time that it speaks of.")] = None,
    agent: Annotated[bool, typer.Option("--agent", help="An agent proposes it, so it waits for review.")] = False,
    severity: Annotated[str | None, typer.Option(help="For a rule: critical, high, normal or low.")] = None,
    trigger: Annotated[list[str] | None, typer.Option(help="For a rule: a word that calls it up.")] = None,
    activity: Annotated[list[str] | None, typer.Option(help="For a rule: an activity that calls it up.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Keep a text as a memory. Search finds it at once."""
    checked_later: dict[str, Any] = {"kind": kind, "severity": severity}
    reply = open_brain(brain).remember(
        text,
        tags=tag or (),
        entities=entity or (),
        source_ref=ref,
        updates=updates,
        confidence=confidence,
        valid_at=parse_when(valid_at),
        by_agent=agent,
        triggers=trigger or (),
        activities=activity or (),
        **checked_later,
    )
    _print_reply(reply, as_json)


@app.command()
def diary(
    text: Annotated[str | None, typer.Argument(help="What to add, or a day to show.")] = None,
    brain: BrainOption = ".",
    day: Annotated[
        str | None, typer.Option("--day", metavar="DAY", help="A date, yesterday or today (the default).")
    ] = None,
    tag: Tags = None,
    as_json: JsonOption = False,
) -> None:
    """Add to a day's diary, or show it."""
    opened = open_brain(brain)
    if text and not day and (text in DAYS_AGO or DAY_SHAPE.fullmatch(text)):
        text, day = None, text
    chosen = opened.diary().day - timedelta(days=DAYS_AGO[day]) if day and day in DAYS_AGO else parse_day(day)
    if text is not None:
        _print_reply(opened.add_to_diary(text, day=chosen, tags=tag or ()), as_json)
        return
    shown = opened.diary(chosen)
    if as_json:
        print_json(shown)
    else:
        print(shown.day, *(f"\n{entry.text}" for entry in shown.entries), sep="\n")
        if not shown.entries:
            print('Nothing yet. Add to it with `brain diary "..."`.')


@memory_app.callback(invoke_without_command=True)
def _memory(context: typer.Context, brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    if context.invoked_subcommand is None:
        list_memories(brain, as_json=as_json)
    else:
        context.default_map = {context.invoked_subcommand: {"brain": brain, "as_json": as_json}}


@memory_app.command("list")
def list_memories(
    brain: BrainOption = ".",
    state: States = None,
    kind: Kinds = None,
    tag: Tags = None,
    source: Sources = None,
    since: Since = None,
    until: Until = None,
    limit: Limit = 50,
    offset: Offset = 0,
    as_json: JsonOption = False,
) -> None:
    """List memories, the latest first. `--state draft` lists the candidates.

    The rollups and diary entries that learning writes are listed only if --kind or --source asks for them.
    """
    from brain_pipeline.memory.listings import TOLD_SOURCES

    filters = _filters(kind, tag, source if source or kind else list(TOLD_SOURCES), since, until)
    page = open_brain(brain).memories(states=_states(state), **filters, limit=limit, offset=offset)
    if as_json:
        print_json(page)
    else:
        _print_memories(page.items)
        print_rest(page, "No such memories.")


@memory_app.command()
def search(
    query: str,
    brain: BrainOption = ".",
    state: States = None,
    kind: Kinds = None,
    tag: Tags = None,
    source: Sources = None,
    since: Since = None,
    until: Until = None,
    limit: Limit = 20,
    offset: Offset = 0,
    as_json: JsonOption = False,
) -> None:
    """Find memories by their words."""
    filters = _filters(kind, tag, source, since, until)
    page = open_brain(brain).search_memories(query, states=_states(state), **filters, limit=limit, offset=offset)
    if as_json:
        print_json(page)
    else:
        _print_memories([hit.memory for hit in page.items])
        print_rest(page, "No memory has those words.")


@memory_app.command()
def recall(
    prompt: str,
    brain: BrainOption = ".",
    kind: Kinds = None,
    tag: Tags = None,
    source: Sources = None,
    since: Since = None,
    until: Until = None,
    limit: Limit = 8,
    budget: Annotated[int, typer.Option(metavar="TOKENS", help="The most tokens to give.")] = 1000,
    as_json: JsonOption = False,
) -> None:
    """Print the memories and recent events that a chat prompt should carry."""
    recalled = open_brain(brain).recall(prompt, limit=limit, budget=budget, **_filters(kind, tag, source, since, until))
    if as_json:
        print_json(recalled)
    else:
        print(recalled.text or "Nothing comes to mind.")


@memory_app.command()
def show(memory_id: MemoryId, brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Show a memory, why it exists, and how it changed."""
    memory = open_brain(brain).memory(memory_id)
    if as_json:
        print_json(memory)
        return
    print(memory.text, end="\n\n")
    fields = {
        "Id": memory.id,
        "Kind": f"{memory.kind} ({memory.severity})" if memory.severity else memory.kind,
        "State": f"{memory.state}. {memory.reason}",
        "Confidence": f"{memory.confidence:g}",
        "Valid at": f"{memory.valid_at:%Y-%m-%d %H:%M} UTC",
        "Source": ", ".join(filter(None, (memory.source, memory.source_ref))),
    } | {name.title(): ", ".join(getattr(memory, name)) for name in ("tags", "entities", "triggers", "activities")}
    print_fields({name: value for name, value in fields.items() if value})
    if memory.events:
        print(f"\nFrom {counted(memory.event_count, 'event')}")
        rows = (
            (f"{e.at:%Y-%m-%d %H:%M}", e.source, e.ref, "(erased)" if e.erased else _clipped(e.text))
            for e in memory.events
        )
        print_table(("UTC", "source", "ref", "text"), rows)
    print("\nRevisions")
    changes = ((f"{r.at:%Y-%m-%d %H:%M}", r.change, r.state, r.confidence, r.note) for r in memory.revisions)
    print_table(("UTC", "change", "state", "confidence", "note"), changes)


@memory_app.command()
def promote(memory_id: MemoryId, brain: BrainOption = ".", reason: Reason = "", as_json: JsonOption = False) -> None:
    """Make a candidate active, even a rejected one, or bring back an archived or reversed memory."""
    _print_state(open_brain(brain).promote_memory(memory_id, reason=reason), as_json)


@memory_app.command()
def reject(memory_id: MemoryId, brain: BrainOption = ".", reason: Reason = "", as_json: JsonOption = False) -> None:
    """Refuse a candidate. Only `promote` brings it back."""
    _print_state(open_brain(brain).reject_memory(memory_id, reason=reason), as_json)


@memory_app.command()
def archive(memory_id: MemoryId, brain: BrainOption = ".", reason: Reason = "", as_json: JsonOption = False) -> None:
    """Take a memory out of search and the graph, and keep it."""
    _print_state(open_brain(brain).archive_memory(memory_id, reason=reason), as_json)


@memory_app.command()
def outcome(
    memory_id: MemoryId,
    result: Annotated[str, typer.Argument(help="fixed, failed, workaround or observed.")],
    brain: BrainOption = ".",
    reason: Reason = "",
    as_json: JsonOption = False,
) -> None:
    """Say what came of using a memory, which moves its confidence."""
    checked_later: Any = result
    _print_state(open_brain(brain).record_outcome(memory_id, checked_later, note=reason), as_json)


@memory_app.command()
def forget(
    memory_id: MemoryId,
    brain: BrainOption = ".",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be erased, and erase nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask at a terminal.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Erase a memory, its earlier versions and the words of the events that it came from."""
    opened = open_brain(brain)
    if is_at_a_terminal() and not (yes or dry_run):
        listed = _to_erase(opened.forget_memory(memory_id, dry_run=True))
        if not agrees(f"{listed}\nErase them for good?"):
            raise UsageError("that was not confirmed, so nothing was erased.")
    gone = opened.forget_memory(memory_id, dry_run=dry_run)
    if as_json:
        print_json(gone)
    elif dry_run:
        print(f"{_to_erase(gone)}\nThis was a dry run, so nothing was erased.")
    else:
        print(f"Forgot {', '.join(gone.ids)}, and the words of {counted(gone.events, 'event')}.")
        print("Its wiki page goes at the next compile. Snapshots and caches lose it at the next `brain gc`.")


def _to_erase(gone: "Forgotten") -> str:
    lines = [f"  {each.state} {each.kind} {each.id}: {_clipped(each.text)}" for each in gone.memories]
    lines += (f"  {each.source} event of {each.at:%Y-%m-%d}: {_clipped(each.text)}" for each in gone.event_rows)
    return "\n".join(["Forgetting erases:", *lines])


def _states(states: list[str] | None) -> list[str]:
    return [] if states and "all" in states else states or ["active"]


def _filters(
    kinds: list[str] | None, tags: list[str] | None, sources: list[str] | None, since: str | None, until: str | None
) -> dict[str, Any]:
    times = {"since": parse_when(since), "until": parse_when(until)}
    return {"kinds": kinds or (), "tags": tags or (), "sources": sources or ()} | times


def _clipped(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= MAX_LISTED_CHARS else f"{line[: MAX_LISTED_CHARS - 1]}…"


def _print_memories(memories: "list[Memory]") -> None:
    if memories:
        rows = ((m.id, m.kind, m.state, f"{m.valid_at:%Y-%m-%d}", m.confidence, _clipped(m.text)) for m in memories)
        print_table(("id", "kind", "state", "valid", "confidence", "text"), rows)


def _print_state(memory: "Memory", as_json: bool) -> None:
    if as_json:
        print_json(memory)
    else:
        print(f"{memory.id} is {memory.state}, with confidence {memory.confidence:g}.")


def _print_reply(reply: "Remembered", as_json: bool) -> None:
    if as_json:
        print_json(reply)
    elif reply.decision == "superseded":
        print(f"Added {reply.id}, which supersedes {reply.replaces}.")
    else:
        print(f"{reply.decision.capitalize()}: {reply.id} ({reply.state}). {reply.reason}")
