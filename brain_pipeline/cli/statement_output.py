"""Prints decisions, tasks and the brief for a person to read."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from brain_pipeline.cli.page_options import print_rest
from brain_pipeline.core.plurals import counted

if TYPE_CHECKING:
    from brain_pipeline.schema.memories import Page
    from brain_pipeline.schema.statements import Agenda, Brief, StatementItem

ID_CHARS = 8
MAX_WIDTH = 120
MAX_LABEL_CHARS = 30
MAY_BE_DOUBTFUL = ("Decided", "Opened", "Carried over")
"""The sections of the brief whose doubtful items are listed apart."""


def print_statements(page: "Page[StatementItem]", kind: str, status: str) -> None:
    noun = kind if status == "all" else f"{status} {kind}"
    if page.items:
        print(f"{counted(page.total, noun)}, the newest first.")
        _print_items(page.items)
    print_rest(page, f"No {noun}s." + " `--status all` also lists those that have ended." * (status != "all"))


def print_brief(brief: "Brief") -> None:
    about = f" about {brief.about}" if brief.about else ""
    print(f"Brief{about}, {brief.since} to {brief.until}, from {counted(len(brief.paths), 'dated source')}.")
    sections = {
        "Decided": brief.decided,
        "Changed": brief.changed,
        "Done": brief.done,
        "Overdue": brief.overdue,
        "Opened": brief.opened,
        "Carried over": brief.carried_over,
    }
    doubtful = [item for title in MAY_BE_DOUBTFUL for item in sections[title] if item.is_doubtful]
    for title, items in sections.items():
        if sure := [item for item in items if not (item.is_doubtful and title in MAY_BE_DOUBTFUL)]:
            _print_title(title, len(sure))
            _print_items(sure)
    if doubtful:
        _print_title("Doubtful", len(doubtful))
        print("These may be only remarks or proposals. Read the source before you rely on one.")
        _print_items(sorted(doubtful, key=lambda item: (item.stated_on, item.path)))
    if brief.roles:
        _print_title("Roles", len(brief.roles))
        print()
    for role in brief.roles:
        _print_wrapped(f"{role.change.title()}: {role.subject}, {role.relation} {role.object}", f"{role.day}  ")
        _print_wrapped(f'"{role.quote}" ({role.path})' if role.quote else "", " " * 12)
    if not (brief.roles or any(sections.values())):
        print("No decision, task or change of role was found in that time. --since and --until choose another.")
    if brief.discussed:
        _print_title("Discussed", sum(len(agenda.items) or 1 for agenda in brief.discussed))
    for agenda in brief.discussed:
        _print_agenda(agenda)


def _print_agenda(agenda: "Agenda") -> None:
    _print_wrapped(agenda.path, f"\n{agenda.day}  ")
    for gist in agenda.gists:
        if gist.quotes or gist.statement_ids:
            ids = ", ".join(each[:ID_CHARS] for each in gist.statement_ids)
            if gist.item or agenda.items:
                _print_wrapped((gist.item or "Under no item") + f" (see {ids})" * bool(ids), "  ")
            for quote in gist.quotes:
                _print_wrapped(quote, "    > ")
    _print_wrapped(" · ".join(agenda.bare_items), "  Only named: " if agenda.gists else "  ")


def _print_title(title: str, count: int) -> None:
    text = f"{title} ({count:,})"
    print(f"\n{text}\n{'=' * len(text)}")


def _print_items(items: Sequence["StatementItem"]) -> None:
    indent = " " * (ID_CHARS + 6)
    for (day, path), of_source in groupby(items, lambda item: (item.stated_on, item.path)):
        _print_wrapped(path, f"\n{day or 'Undated'}  ")
        for topic, of_topic in groupby(of_source, lambda item: item.topic):
            _print_wrapped(topic or "", "  ")
            for item in of_topic:
                lead = f"{'    ' if topic else '  '}{item.statement_id[:ID_CHARS]}".ljust(len(indent))
                _print_wrapped(_with_speaker(item), lead)
                for note in _notes(item):
                    _print_wrapped(note, f"{indent}> ")


def _with_speaker(item: "StatementItem") -> str:
    """The second sentence of a turn does not say whose "I" or "we" it is."""
    is_named = not item.speaker or item.speaker.split()[0].casefold() in item.quote.casefold()
    return item.quote if is_named or ": " in item.quote[:MAX_LABEL_CHARS] else f"{item.speaker}: {item.quote}"


def _notes(item: "StatementItem") -> Iterator[str]:
    if item.context:
        yield f'after: "{item.context}"'
    facts = [f"perhaps a {item.kind}"] if item.is_doubtful else []
    if item.kind == "task":
        facts.append(f"owner: {item.owner}" if item.owner else "no owner")
        facts += [f"due {item.due_on}{', overdue' * item.is_overdue}"] if item.due_on else []
    if item.first_stated_on != item.stated_on:
        facts.append(f"stated {item.times_stated} times since {item.first_stated_on}")
    if item.status == "open" and (days := item.days_since_stated or 0) > 0:
        facts.append(f"last mentioned {counted(days, 'day')} ago")
    if item.closed_by:
        ending = item.status + (f" on {item.closed_on}" if item.closed_on else "")
        if item.closed_quote is None:
            ending += ", as a person recorded"
        facts.append(f'{ending}: "{item.closed_quote}"' if item.closed_quote not in (None, item.quote) else ending)
    if facts:
        yield "; ".join(facts)


def _print_wrapped(text: str, lead: str) -> None:
    """A note's text is shown and never obeyed: a terminal would act on its control characters."""
    if text := " ".join("".join(char if char.isprintable() else " " for char in text).split()):
        width = min(shutil.get_terminal_size().columns, MAX_WIDTH) if sys.stdout.isatty() else MAX_WIDTH
        hanging = " " * len(lead.lstrip("\n"))
        print(
            textwrap.fill(
                text,
                width,
                initial_indent=lead,
                subsequent_indent=hanging,
                break_long_words=False,
                break_on_hyphens=False,
            )
        )
