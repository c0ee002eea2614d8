"""The options of commands that list things by page and by time."""

from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brain_pipeline.core.errors import UsageError

if TYPE_CHECKING:
    from brain_pipeline.schema.memories import Page

Limit = Annotated[int, typer.Option(help="The most to show.")]
Offset = Annotated[int, typer.Option(help="How many to skip.")]
Since = Annotated[str | None, typer.Option(metavar="DAY_OR_TIME", help="From this day or time on.")]
Until = Annotated[str | None, typer.Option(metavar="DAY_OR_TIME", help="Up to this time, or through this day.")]


def parse_day(text: str | None) -> date | None:
    try:
        return None if text is None else date.fromisoformat(text)
    except ValueError:
        raise UsageError(f"{text!r} is no day. Write one such as 2026-03-02.") from None


def parse_when(text: str | None) -> date | None:
    try:
        return datetime.fromisoformat(text) if text and ":" in text else parse_day(text)
    except ValueError:
        raise UsageError(f"{text!r} is no time. Write one such as 2026-03-02T09:00:00Z.") from None


def print_rest(page: "Page[Any]", if_none: str) -> None:
    end = page.offset + len(page.items)
    if not page.items:
        print(f"The offset is past all {page.total:,}." if page.total else if_none)
    elif end < page.total:
        print(f"{page.offset + 1:,} to {end:,} of {page.total:,}; `--offset {end}` shows the next.")
