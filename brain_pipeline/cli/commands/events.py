"""`brain events`, `brain sync`, `brain learn`, `brain tags` and `brain timeline`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from brain_pipeline.cli.commands.compile import WORK_LEFT, Yes
from brain_pipeline.cli.consent import with_consent
from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import complain, print_fields, print_json, print_table
from brain_pipeline.cli.page_options import Limit, Offset, Since, Until, parse_when, print_rest
from brain_pipeline.cli.progress import showing_progress
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.plurals import counted

if TYPE_CHECKING:
    from brain_pipeline.schema.memories import LearnReport, Tag

MAX_SHOWN_REJECTS = 20
MAX_LINE_CHARS = 100

app = typer.Typer()
events_app = typer.Typer(
    help="Add events: conversations, documents, todos, tasks, posts, commits.", no_args_is_help=True
)
tags_app = typer.Typer(help="List tags, or promote, demote or delete one.")
app.add_typer(events_app, name="events")
app.add_typer(tags_app, name="tags")


@events_app.command("add")
def add_events(
    file: Annotated[Path, typer.Argument(help="JSON Lines; - is standard input.", allow_dash=True)],
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Add a file of events. Adding it again changes nothing."""
    opened = open_brain(brain)
    try:
        lines = sys.stdin.buffer if str(file) == "-" else file.open("rb")
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}. Name a file of JSON Lines, or - for a pipe.") from None
    with lines:
        report = opened.add_events(lines)
    for rejected in report.rejected[:MAX_SHOWN_REJECTS]:
        complain("warning", f"line {rejected.line}: {rejected.reason}")
    if as_json:
        print_json(report)
    else:
        refused = f"{counted(report.duplicates, 'duplicate')}, {counted(len(report.rejected), 'line')} rejected"
        print(f"Added {counted(report.added, 'event')}; {refused}.")


@app.command()
def sync(
    jobs: Annotated[list[str] | None, typer.Argument(help="The jobs to run. By default, all.")] = None,
    brain: BrainOption = ".",
    restart: Annotated[bool, typer.Option("--restart", help="Read from the beginning again.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Run the sync jobs of config.toml now. One that fails stops no other."""
    with showing_progress() as progress:
        report = open_brain(brain).sync(jobs or (), restart=restart, progress=progress)
    for job in report.jobs:
        for warning in job.warnings:
            complain("warning", f"{job.name}: {warning}")
        if job.error:
            complain("error", f"{job.name}: {job.error}")
    if as_json:
        print_json(report)
    elif report.jobs:
        print_fields({job.name: job.summary for job in report.jobs})
    else:
        print("No sync jobs. Declare one under [[sync.jobs]] in config.toml.")
    if report.failed:
        raise typer.Exit(WORK_LEFT)


@app.command()
def learn(brain: BrainOption = ".", yes: Yes = False, as_json: JsonOption = False) -> None:
    """Turn pending events into memories, and refresh the diary, the tags and the rollups."""
    opened = open_brain(brain)

    def run(accepted: bool) -> "LearnReport":
        with showing_progress() as progress:
            return opened.learn(yes=accepted, progress=progress)

    report = with_consent(run, yes)
    for warning in report.warnings:
        complain("warning", warning)
    if as_json:
        print_json(report)
    else:
        learned = f"Learned from {counted(report.events, 'event')}"
        print(f"{learned}; the warning above says why others are left." if report.failure else f"{learned}.")
        waiting = f", {report.waiting:,} waiting (`brain memory list --state draft`)" if report.waiting else ""
        fields = {
            "Candidates": f"{report.promoted:,} promoted, {report.rejected:,} rejected{waiting}",
            "Diary": f"{counted(report.diary_days, 'day')} written",
            "Rollups": f"{report.rollups:,} written",
        }
        if report.superseded:
            fields["Reversed"] = f"{report.superseded:,} superseded (`brain memory list --state superseded`)"
        if report.pending_events:
            fields["Pending"] = f"{counted(report.pending_events, 'event')}; run this again to finish"
        print_fields(fields)
    if report.pending_events:
        raise typer.Exit(WORK_LEFT)


@app.command()
def timeline(
    brain: BrainOption = ".",
    source: Annotated[list[str] | None, typer.Option(help="Only events of this source.")] = None,
    since: Since = None,
    until: Until = None,
    per_day: Annotated[int, typer.Option(help="The most events to show of a day.")] = 10,
    limit: Annotated[int, typer.Option(help="The most days to show.")] = 14,
    offset: Offset = 0,
    as_json: JsonOption = False,
) -> None:
    """Show events and promotions by day."""
    opened, first, last = open_brain(brain), parse_when(since), parse_when(until)
    page = opened.timeline(sources=source or (), since=first, until=last, per_day=per_day, limit=limit, offset=offset)
    if as_json:
        print_json(page)
        return
    zone = ZoneInfo(opened.get_config("brain.timezone"))
    for day in page.items:
        counts = day.by_source | ({"promoted": day.promotion_count} if day.promotion_count else {})
        print(f"{day.day:%A %Y-%m-%d}:", ", ".join(f"{what} {count:,}" for what, count in counts.items()))
        lines = [(e.at, f"{e.source} {e.action}", "(erased)" if e.erased else e.text or e.ref) for e in day.events]
        lines += ((promotion.at, f"{promotion.kind} promoted", promotion.text) for promotion in day.promotions)
        for at, what, text in sorted(lines, key=lambda line: line[0], reverse=True):
            print(f"  {at.astimezone(zone):%H:%M}  {what:<22}  {text.splitlines()[0][:MAX_LINE_CHARS]}")
        if hidden := day.event_count + day.promotion_count - len(lines):
            print(f"  and {hidden:,} more")
    print_rest(page, "Nothing has happened yet. `brain events add` and `brain sync` bring events in.")


@tags_app.callback(invoke_without_command=True)
def _tags(context: typer.Context, brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    if context.invoked_subcommand is None:
        list_tags(brain, as_json=as_json)
    else:
        context.default_map = {context.invoked_subcommand: {"brain": brain, "as_json": as_json}}


@tags_app.command("list")
def list_tags(
    brain: BrainOption = ".",
    level: Annotated[str | None, typer.Option(help="important or secondary.")] = None,
    unused: Annotated[bool, typer.Option("--unused", help="Only those that are suggested for clean-up.")] = False,
    limit: Limit = 100,
    offset: Offset = 0,
    as_json: JsonOption = False,
) -> None:
    """List tags, the important ones first."""
    page = open_brain(brain).tags(levels=level or (), unused=unused or None, limit=limit, offset=offset)
    if as_json:
        print_json(page)
        return
    if page.items:
        notes = [", ".join(filter(None, (tag.choice, "unused; delete it?" * tag.unused))) for tag in page.items]
        rows = ((t.id, t.level, t.score, t.memories, t.events, note) for t, note in zip(page.items, notes, strict=True))
        print_table(("tag", "level", "score", "memories", "events", "note"), rows)
    print_rest(page, "No such tags.")


@tags_app.command()
def promote(tag: str, brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Make a tag important, whatever it scores."""
    _print_choice(open_brain(brain).promote_tag(tag), as_json)


@tags_app.command()
def demote(tag: str, brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Make a tag secondary, whatever it scores."""
    _print_choice(open_brain(brain).demote_tag(tag), as_json)


@tags_app.command()
def delete(tag: str, brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Take a tag off every memory, and keep it off."""
    _print_choice(open_brain(brain).delete_tag(tag), as_json)


def _print_choice(tag: "Tag", as_json: bool) -> None:
    if as_json:
        print_json(tag)
    else:
        print(f"The tag {tag.id} is {tag.choice}.")
